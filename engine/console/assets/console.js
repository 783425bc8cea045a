// Sends forms without leaving the page, so that nothing typed is lost, and keeps slow work in view.
(() => {
  const LOST = "The diary could not be reached. Tap again when you have a signal: nothing will be done twice.";

  function complain(form, words) {
    const note = form.querySelector(".trouble") || form.appendChild(document.createElement("p"));
    Object.assign(note, { className: "trouble", role: "alert", textContent: words });
    note.scrollIntoView({ block: "nearest" });
  }

  function go(to) {
    const target = new URL(to, location);
    if (target.pathname + target.search !== location.pathname + location.search) return location.assign(target);
    history.replaceState(null, "", target);
    history.scrollRestoration = "manual";
    location.reload();
  }

  async function send(event) {
    const form = event.target;
    if (form.method !== "post" || event.defaultPrevented) return;
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    form.querySelector(".trouble")?.remove();
    try {
      const address = event.submitter?.getAttribute("formaction") || form.getAttribute("action");
      const body = new URLSearchParams(new FormData(form, event.submitter));
      const options = { method: "POST", body, headers: { Accept: "application/json" }, signal: AbortSignal.timeout(90000) };
      const answer = await (await fetch(address, options)).json();
      if (answer.to) return go(answer.to + ("keepsAnchor" in form.dataset ? location.hash : ""));
      complain(form, answer.trouble);
    } catch {
      complain(form, LOST);
    }
    form.ariaBusy = null;
  }

  async function refresh() {
    const answer = await fetch(location.href, { headers: { "X-Live": "1" } });
    if (!answer.ok || answer.redirected) return;
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(part.id);
      const isInUse = part.querySelector("details[open], [aria-busy], :is(input, textarea):focus");
      if (next && !isInUse && next.innerHTML !== part.innerHTML) part.replaceChildren(...next.childNodes);
    }
    document.body.toggleAttribute("data-waiting", fresh.body.hasAttribute("data-waiting"));
  }

  async function keepFresh() {
    if (!document.hidden && document.querySelector("[data-waiting]")) await refresh().catch(() => {});
    setTimeout(keepFresh, 2000);
  }

  document.addEventListener("submit", send);
  document.addEventListener("visibilitychange", () => document.hidden || refresh().catch(() => {}));
  addEventListener("pageshow", () => document.querySelectorAll("[aria-busy]").forEach((form) => (form.ariaBusy = null)));
  setTimeout(keepFresh, 1000);
})();
