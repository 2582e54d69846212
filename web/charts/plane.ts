// Paths or a picture in a plane, with one scale on both axes.

import uPlot from "uplot";
import { axis, colourOf, element, fill, labels } from "./axes";
import { Caption } from "./caption";
import type { Curve, Style } from "./chart";

export interface Box {
  x0: number;
  x1: number;
  y0: number;
  y1: number;
}

export interface Picture {
  image: CanvasImageSource;
  box: Box;
}

const MOST_ZOOM = 1e5;

function bounds(paths: Curve[]): Box {
  const box = { x0: Infinity, x1: -Infinity, y0: Infinity, y1: -Infinity };
  for (const { x, y } of paths) {
    for (let i = 0; i < x.length; i++) {
      [box.x0, box.x1] = [Math.min(box.x0, x[i]), Math.max(box.x1, x[i])];
      [box.y0, box.y1] = [Math.min(box.y0, y[i]), Math.max(box.y1, y[i])];
    }
  }
  return box.x0 <= box.x1 ? box : { x0: 0, x1: 1, y0: 0, y1: 1 };
}

/** Ctrl and the wheel zoom, a drag pans, and a double click shows all. */
export function drawPlane(
  figure: HTMLElement,
  title: string,
  names: string[],
  paths: (Curve & Style)[],
  picture?: Picture,
) {
  const hidden = new Set<number>();
  const caption = new Caption(figure, title, names, (key) => {
    if (!hidden.delete(key)) hidden.add(key);
    caption.dim(key, hidden.has(key));
    plot.redraw();
  });
  const all = picture?.box ?? bounds(paths);
  const whole = { x: (all.x0 + all.x1) / 2, y: (all.y0 + all.y1) / 2, zoom: 1 };
  let view = whole;

  function draw({ ctx, bbox }: uPlot) {
    const at = (x: number, y: number) =>
      [plot.valToPos(x, "x", true), plot.valToPos(y, "y", true)] as const;
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    if (picture) {
      const [[left, top], [right, bottom]] = [at(all.x0, all.y1), at(all.x1, all.y0)];
      ctx.imageSmoothingEnabled = false;
      ctx.drawImage(picture.image, left, top, right - left, bottom - top);
    }
    for (const { x, y, key, dashed } of paths.filter((path) => !hidden.has(path.key))) {
      ctx.beginPath();
      for (let i = 0; i < x.length; i++) ctx.lineTo(...at(x[i], y[i]));
      Object.assign(ctx, { strokeStyle: colourOf(key), lineWidth: 1.4 * uPlot.pxRatio });
      ctx.setLineDash(dashed ? [6, 4] : []);
      ctx.stroke();
    }
    ctx.restore();
  }

  const size = () => [plot.bbox.width, plot.bbox.height].map((each) => each / uPlot.pxRatio);
  const perPixel = () => {
    const [width, height] = size();
    return (
      (1.08 * Math.max((all.x1 - all.x0) / width, (all.y1 - all.y0) / height, 1e-4)) / view.zoom
    );
  };

  function look(x: number, y: number, zoom: number) {
    const within = (value: number, low: number, high: number) =>
      Math.min(Math.max(value, low), high);
    view = zoom > 1 ? { x: within(x, all.x0, all.x1), y: within(y, all.y0, all.y1), zoom } : whole;
    const [across, up] = size().map((pixels) => (pixels * perPixel()) / 2);
    plot.batch(() => {
      plot.setScale("x", { min: view.x - across, max: view.x + across });
      plot.setScale("y", { min: view.y - up, max: view.y + up });
    });
  }

  const box = element("div", figure, "plot");
  const values = (_: uPlot, ticks: number[]) => labels(ticks);
  const plot: uPlot = new uPlot(
    {
      width: box.clientWidth,
      height: box.clientHeight,
      padding: [8, 16, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: { time: false }, y: { auto: false, range: (_, low, high) => [low, high] } },
      axes: [axis({ size: 20, space: 70, values }), axis({ size: 56, space: 40, values })],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: {
        draw: [draw],
        setSize: [() => queueMicrotask(() => look(view.x, view.y, view.zoom))],
      },
    },
    [
      [all.x0, all.x1],
      [all.y0, all.y1],
    ],
    box,
  );
  fill(plot, box);
  plot.over.ondblclick = () => look(0, 0, 1);
  plot.over.onpointermove = ({ buttons, movementX, movementY }) => {
    if (buttons) look(view.x - movementX * perPixel(), view.y + movementY * perPixel(), view.zoom);
  };
  plot.over.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const zoom = Math.min(view.zoom / 1.3 ** Math.sign(event.deltaY), MOST_ZOOM);
    const [x, y] = [plot.posToVal(event.offsetX, "x"), plot.posToVal(event.offsetY, "y")];
    look(x + ((view.x - x) * view.zoom) / zoom, y + ((view.y - y) * view.zoom) / zoom, zoom);
  };
}
