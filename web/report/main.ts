// Draws the figures of a report, which arm_analysis/report/page.py has put in the same file.

import "../charts/charts.css";
import "./report.css";
import { Chart, type Curve, Group, type Timeline } from "../charts/chart";
import { type Box, drawPlane, type Picture } from "../charts/plane";

/** Numbers are float32 in base64. With `high`, each point spans from `y` up to it. */
interface Series {
  x?: string;
  clock?: number;
  y: string;
  high?: string | null;
  colour: number;
  dashed?: boolean;
  quiet?: boolean;
}

interface Figure {
  kind: "time" | "line" | "plane";
  title: string;
  names?: string[];
  series?: Series[];
  image?: { values: string; cells: number; box: Box };
}

interface Clocks extends Timeline {
  kind: "clocks";
  times: number[][];
}

const SHADES = [
  [52, 32, 110],
  [44, 114, 142],
  [52, 182, 121],
  [250, 230, 35],
];

function unpack(text: string) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}

/** From dark blue at 0 to yellow at 1; NaN is clear. */
function heatMap({ values, cells, box }: NonNullable<Figure["image"]>): Picture {
  const image = Object.assign(document.createElement("canvas"), { width: cells, height: cells });
  const pixels = new ImageData(cells, cells);
  unpack(values).forEach((value, i) => {
    if (Number.isNaN(value)) return;
    const at = Math.min(value, 0.999) * (SHADES.length - 1);
    const [from, to] = SHADES.slice(Math.floor(at));
    pixels.data.set([...from.map((level, c) => level + (to[c] - level) * (at % 1)), 255], 4 * i);
  });
  image.getContext("2d")?.putImageData(pixels, 0, 0);
  return { image, box };
}

const specs: (Figure | Clocks)[] = JSON.parse(
  document.getElementById("figures")?.textContent ?? "",
);
const clocks = specs.find((spec) => spec.kind === "clocks");
const halved = clocks?.times.map((times) =>
  times.flatMap((time, i) => [time, (time + (times[i + 1] ?? time + 1e-3)) / 2]),
);

/** One that spans goes up and down between its bounds, so no spike is lost. */
function curveOf({ x, clock = 0, y, high }: Series): Curve {
  const lows = unpack(y);
  if (!high) return { x: x === undefined ? (clocks?.times[clock] ?? []) : unpack(x), y: lows };
  const highs = unpack(high);
  const both = new Float32Array(2 * lows.length).map((_, i) => (i % 2 ? highs : lows)[i >> 1]);
  return { x: halved?.[clock] ?? [], y: both };
}

const [overTime, places] = [new Group(), document.querySelectorAll("figure")];
specs
  .filter((spec) => spec.kind !== "clocks")
  .forEach(({ kind, title, names = [], series = [], image }, i) => {
    const styles = series.map(({ colour, dashed, quiet }) => ({ key: colour, dashed, quiet }));
    const curves = series.map(curveOf);
    if (kind === "plane") {
      const paths = curves.map((curve, k) => ({ ...curve, ...styles[k] }));
      drawPlane(places[i], title, names, paths, image && heatMap(image));
    } else {
      const shared = kind === "time" ? { group: overTime, timeline: clocks, unit: " s" } : {};
      new Chart(places[i], { title, names, styles, ...shared }).show(curves);
    }
  });
document.body.dataset.drawn = "yes";
