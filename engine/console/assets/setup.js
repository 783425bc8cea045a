// Draws an area on a camera's picture, and offers what the browser knows of the place.
(() => {
  const find = (selector) => document.querySelector(selector);
  const EDGES = ["left", "top", "right", "bottom"];
  const LEAST = 2; // per cent; anything smaller was a tap

  function draw(canvas, form) {
    let start, corner;
    const show = ([left, top, right, bottom]) =>
      canvas.style.setProperty("--draft", `${top}% ${100 - right}% ${100 - bottom}% ${left}%`);
    const between = ([x, y], [u, v]) => [Math.min(x, u), Math.min(y, v), Math.max(x, u), Math.max(y, v)];
    const isArea = ([left, top, right, bottom]) => right - left >= LEAST && bottom - top >= LEAST;

    // A finger cannot quite reach an edge, and a mask must leave no strip there.
    function pointOf(event) {
      const { x, y, width, height } = find(".canvas").getBoundingClientRect();
      const shares = [(event.clientX - x) / width, (event.clientY - y) / height];
      return shares.map((share) => (share < 0.04 ? 0 : share > 0.96 ? 100 : Math.round(share * 1000) / 10));
    }

    canvas.addEventListener("pointerdown", (event) => {
      if (!event.target.matches(".canvas")) return;
      canvas.setPointerCapture(event.pointerId);
      start = pointOf(event);
    });
    canvas.addEventListener("pointermove", (event) => start && show(between(start, pointOf(event))));
    canvas.addEventListener("pointercancel", () => (start = null));
    canvas.addEventListener("pointerup", (event) => {
      if (!start) return;
      const end = pointOf(event);
      const box = [start, corner || end].map((from) => between(from, end)).find(isArea);
      [start, corner] = [null, box ? null : end];
      show(box || between(end, end));
      EDGES.forEach((edge, at) => (form.elements[edge].value = box ? box[at] : ""));
    });
    form.addEventListener("input", () => show(EDGES.map((edge) => parseFloat(form.elements[edge].value))));
  }

  function offer(button, words, act) {
    Object.assign(button, { hidden: false, textContent: words, onclick: act });
  }

  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const [zoneField, ownZone, locate] = ["[name=timezone]", "#own-zone", "#locate"].map(find);
  if (zoneField?.type === "hidden") zoneField.value = zone;
  if (ownZone && zoneField.value !== zone) {
    offer(ownZone, `Use this device’s zone, ${zone}`, () => ([zoneField.value, ownZone.hidden] = [zone, true]));
  }
  if (locate && isSecureContext) {
    const found = ({ coords }) => (find("[name=position]").value = `${coords.latitude.toFixed(3)}, ${coords.longitude.toFixed(3)}`);
    const refused = () => (locate.textContent = "This device would not say where it is");
    offer(locate, locate.textContent, () => navigator.geolocation.getCurrentPosition(found, refused, { timeout: 15000 }));
  }
  if (find("#canvas")) draw(find("#canvas"), find("#drawing"));
})();
