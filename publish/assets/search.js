// Searches the entries' text, newest first, and loads only as much of it as the results need.
(() => {
  const AT_ONCE = 20;
  const SPACED = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]/u;
  const NO_ENDINGS = /^(new|her|our|its|the|doe|len|thi|mean|good|even)$/;
  const IRREGULAR = new Map(Object.entries({
    man: "men", woman: "women", child: "children", person: "people", mouse: "mice", goose: "geese", foot: "feet",
  }));
  const form = document.querySelector("form.search");
  const [status, list, more] = ["[role=status]", ".results", ".more"].map((part) => document.querySelector(part));
  const files = new Map();
  const arrived = new Map();
  let latest = 0;

  // Spaces and hyphens are those of events/folding.py.
  const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").normalize("NFC").toLowerCase()
    .replace(/[‘’]/g, "'").replace(/\p{Zs}/gu, " ").replace(/[\u2010-\u2012\u2212\ufe63\uff0d]/g, "-");

  window.watchbookEntries = (name, entries) => arrived.set(name, entries.reverse().map(([path, title, day, text]) => (
    { path, title: title || day, day, text, folded: fold(`${title}\n${text}`) }
  )));

  function load(number) {
    if (!files.has(number)) {
      files.set(number, new Promise((resolve, reject) => {
        const script = Object.assign(document.createElement("script"), { src: `${number}.js` });
        script.onload = () => resolve(arrived.get(`search/${number}.js`));
        script.onerror = () => reject(files.delete(number));
        document.head.append(script);
      }));
    }
    return files.get(number);
  }

  function pluralsOf(word) {
    if (IRREGULAR.has(word)) return [IRREGULAR.get(word)];
    if (!/^[a-z]{3,}$/.test(word) || NO_ENDINGS.test(word)) return [];
    if (/(s|x|z|ch|sh)$/.test(word)) return [`${word}es`];
    if (/[^aeiou]y$/.test(word)) return [`${word.slice(0, -1)}ies`];
    if (/(lf|[eo]af|arf|oof|ief|ife)$/.test(word)) return [`${word}s`, word.replace(/fe?$/, "ves")];
    return /(at|ch|er|it)o$/.test(word) ? [`${word}s`, `${word}es`] : [`${word}s`];
  }

  // Not for short words: "car" would find "caring".
  function tensesOf(word) {
    if (!/^[a-z]{4,}$/.test(word) || NO_ENDINGS.test(word)) return [];
    const stem = word.replace(/^[^aeiou]+[aeiou]([bdgmnprt])$/, "$&$1").replace(/([^e])e$/, "$1");
    return [`${stem.replace(/([^aeiou])y$/, "$1i")}ed`, `${stem}ing`];
  }

  function formsOf(word) {
    const endings = [[/s$/, ""], [/es$/, ""], [/ies$/, "y"], [/ves$/, "f"], [/ves$/, "fe"]];
    const singulars = [...endings.map(([ending, other]) => word.replace(ending, other)), ...IRREGULAR.keys()];
    const singular = singulars.filter((each) => pluralsOf(each).includes(word));
    return [word, ...singular, ...pluralsOf(word), ...tensesOf(word)];
  }

  // A word finds itself and its plain forms, "begin*" any ending, and a quoted phrase only itself.
  // Scripts that put no spaces between words match anywhere.
  function patternsOf(query) {
    const terms = fold(query).matchAll(/["“”„]([^"“”„]+)["“”]?|([\p{L}\p{N}]+(?:(?:['-]|[:.](?=\d))[\p{L}\p{N}]+)*)(\*)?/gu);
    return [...terms].flatMap(([, phrase, word, open]) => {
      const term = phrase?.trim() ?? word.replace(/'s$/, "");
      if (!term) return [];
      const [, lead, last] = term.match(/^(.*-|)(.*)$/s);
      const forms = phrase || open ? [term] : formsOf(last).map((form) => lead + form);
      const any = forms.map((form) => form.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&").replace(/(?<=.)[ -]+/g, "[ -]+"));
      const start = SPACED.test(term[0]) ? "(?<![\\p{L}\\p{N}])" : "";
      const end = open ? "[\\p{L}\\p{N}]*" : SPACED.test(term.at(-1)) ? "(?![\\p{L}\\p{N}]|'t\\b)" : "";
      return new RegExp(`${start}(?:${any.join("|")})${end}`, "u");
    });
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function excerpt(text, patterns) {
    // Folded a character at a time, so that a place in it is the same place in the text.
    const folded = text.replace(/[^ -@]/g, (character) => fold(character)[0] ?? character);
    const any = new RegExp(patterns.map((pattern) => pattern.source).join("|"), "gu");
    const first = Math.max(0, folded.search(any));
    let at = first > 70 ? Math.max(first - 70, text.lastIndexOf(" ", first - 50) + 1) : 0;
    const end = Math.max(at + 200, text.slice(0, at + 220).indexOf(" ", at + 200));
    const parts = [at ? "…" : ""];
    for (const { 0: found, index } of folded.slice(0, end).matchAll(any)) {
      parts.push(text.slice(at, index), element("mark", {}, text.slice(index, index + found.length)));
      at = index + found.length;
    }
    return [...parts, text.slice(at, end), end < text.length ? "…" : ""];
  }

  function result(entry, patterns) {
    return element("li", {},
      element("p", { className: "dateline" }, entry.day),
      element("h2", {}, element("a", { href: `../${entry.path}` }, entry.title)),
      element("p", { className: "excerpt" }, ...excerpt(entry.text, patterns)));
  }

  async function search(wanted) {
    const [turn, patterns, found] = [++latest, patternsOf(form.q.value), []];
    if (patterns.length) status.textContent = "Searching…";
    try {
      for (let file = form.dataset.files - 1; patterns.length && file >= 0 && found.length <= wanted; file--) {
        found.push(...(await load(file)).filter(({ folded }) => patterns.every((each) => each.test(folded))));
        if (turn !== latest) return;
      }
    } catch {
      status.textContent = "The entries could not be loaded. Check your connection, and try again.";
      return;
    }
    const shown = found.slice(0, wanted);
    list.replaceChildren(...shown.map((entry) => result(entry, patterns)));
    more.hidden = found.length <= wanted;
    const count = shown.length === 1 ? "1 entry" : `${shown.length || "No"} entries`;
    status.textContent = !patterns.length ? "" : more.hidden ? `${count} found.` : `The latest ${count} that match.`;
  }

  // The address holds the words, and the history how far the reader had got, so that Back finds both.
  function keepPlace() {
    history.replaceState({ wanted: Math.max(list.children.length, AT_ONCE), top: scrollY }, "");
  }

  async function resume() {
    const place = history.state;
    form.q.value = new URLSearchParams(location.search).get("q") ?? "";
    if (!form.q.value) form.q.focus();
    await search(place?.wanted ?? AT_ONCE);
    if (place) scrollTo({ top: place.top, behavior: "instant" });
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    search(AT_ONCE);
    history.replaceState(null, "", `?q=${encodeURIComponent(form.q.value)}`);
  });
  more.addEventListener("click", () => search(list.children.length + AT_ONCE).then(keepPlace));
  document.addEventListener("click", (event) => event.target.closest("a") && keepPlace());
  // Any sooner, and the browser would empty the box again as it restores the form.
  addEventListener("pageshow", () => setTimeout(resume));
})();
