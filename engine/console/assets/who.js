// A tap on the whole picture puts a box round something that was missed.
(() => {
  const whole = document.querySelector(".whole");
  if (!whole) return;
  const numbers = (text) => text.split(",").map(Number);
  const box = whole.dataset.box && numbers(whole.dataset.box);
  const size = box ? [box[2] - box[0], box[3] - box[1]] : numbers(whole.dataset.size);

  function ask(x, y, scale) {
    const [across, down] = size.map((side) => Math.max(0.01, (side * scale) / 2));
    const edges = [x - across, y - down, x + across, y + down].map((edge) => Math.min(1, Math.max(0, edge)).toFixed(3));
    location.replace(`${whole.dataset.here}&at=${edges}`);
  }

  whole.addEventListener("click", (event) => {
    const area = whole.getBoundingClientRect();
    ask((event.clientX - area.left) / area.width, (event.clientY - area.top) / area.height, 1);
  });
  for (const button of document.querySelectorAll("[data-grow]")) {
    button.addEventListener("click", () => ask((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, button.dataset.grow));
  }
})();
