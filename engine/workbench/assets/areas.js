const KINDS = { ignore: "Ignore change", masks: "Privacy mask" };
const SMALLEST = 0.01; // of the picture; anything less was a click

function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function place(element, [left, top, right, bottom]) {
  const sides = { left, top, width: right - left, height: bottom - top };
  for (const [side, share] of Object.entries(sides)) element.style[side] = `${share * 100}%`;
}

function render({ model, el }) {
  let kind = "ignore";
  const tools = add(el, "div", "area-tools");
  const stage = add(el, "div", "area-stage");
  const picture = Object.assign(add(stage, "img", ""), { alt: "The camera's view", draggable: false });
  const drawn = add(stage, "div", "");

  function save(name, boxes) {
    model.set(name, boxes);
    model.save_changes();
    show();
  }

  function show() {
    picture.src = model.get("picture");
    tools.replaceChildren();
    drawn.replaceChildren();
    for (const [name, label] of Object.entries(KINDS)) {
      const tool = add(tools, "button", name, label);
      tool.ariaPressed = String(name === kind);
      tool.onclick = () => { kind = name; show(); };
      model.get(name).forEach((box, index, boxes) => {
        const area = add(drawn, "div", `area ${name}`);
        place(area, box);
        const remove = Object.assign(add(area, "button", "", "×"), { ariaLabel: "Remove this area" });
        remove.onpointerdown = (event) => event.stopPropagation();
        remove.onclick = () => save(name, boxes.filter((_, other) => other !== index));
      });
    }
    add(tools, "span", "", "Drag on the picture to draw.");
  }

  function pointOf(event) {
    const { left, top, width, height } = stage.getBoundingClientRect();
    const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
    return shares.map((share) => Math.round(Math.min(1, Math.max(0, share)) * 1000) / 1000);
  }

  stage.onpointerdown = (down) => {
    const [x, y] = pointOf(down);
    const area = add(drawn, "div", `area ${kind}`);
    const boxTo = (event) => {
      const [toX, toY] = pointOf(event);
      return [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)];
    };
    place(area, boxTo(down));
    stage.setPointerCapture(down.pointerId);
    stage.onpointermove = (event) => place(area, boxTo(event));
    stage.onpointerup = stage.onpointercancel = (event) => {
      stage.onpointermove = stage.onpointerup = stage.onpointercancel = null;
      const box = boxTo(event);
      const counts = event.type === "pointerup" && Math.min(box[2] - box[0], box[3] - box[1]) >= SMALLEST;
      if (counts) save(kind, [...model.get(kind), box]);
      else show();
    };
  };
  for (const name of ["picture", ...Object.keys(KINDS)]) model.on(`change:${name}`, show);
  show();
}

export default { render };
