
// Draws the figures of a report. It follows chart.js in the same script.

const unpack = (text) => text && new Float32Array(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);

// From dark blue at 0 to yellow at 1; NaN is clear.
function heatMap({ values, cells, box }) {
  const stops = [[52, 32, 110], [44, 114, 142], [52, 182, 121], [250, 230, 35]];
  const picture = Object.assign(document.createElement("canvas"), { width: cells, height: cells });
  const image = new ImageData(cells, cells);
  unpack(values).forEach((value, i) => {
    if (Number.isNaN(value)) return;
    const at = Math.min(value, 0.999) * 3, [from, to] = stops.slice(Math.floor(at));
    image.data.set([...from.map((level, c) => level + (to[c] - level) * (at % 1)), 255], 4 * i);
  });
  picture.getContext("2d").putImageData(image, 0, 0);
  return { picture, box };
}

const specs = JSON.parse(document.getElementById("figures").textContent);
const clocks = specs[0]?.kind === "clocks" ? specs.shift().times : [], overTime = [];
document.querySelectorAll("figure").forEach((figure, i) => {
  const { kind, title, names, series = [], image } = specs[i];
  const shared = kind === "time" ? { group: overTime, unit: " s" } : {};
  const chart = new Chart(figure, { title, names, plane: kind === "plane", image: image && heatMap(image), ...shared });
  chart.show(series.map((s) => ({ ...s, x: unpack(s.x) ?? clocks[s.clock], y: unpack(s.y), high: unpack(s.high) })));
});
document.body.dataset.drawn = "yes";
