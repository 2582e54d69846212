// The stretch of x that some charts show together, and the gestures that change it.

import type uPlot from "uplot";

export type Range = [number, number];

const LEAST_DRAG = 8; // pixels; less is a click
const MOST_ZOOM = 1e6;

export class Span {
  /** Null shows all the data. */
  range: Range | null = null;
  private readonly listeners = new Set<() => void>();

  listen(listener: () => void) {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  set(range: Range | null) {
    this.range = range;
    for (const listener of this.listeners) listener();
  }

  /** As near to `wanted` as lies within `whole`. */
  look([from, to]: Range, [first, last]: Range) {
    const width = Math.max(to - from, (last - first) / MOST_ZOOM, 0.004);
    const start = Math.min(Math.max(from, first), last - width);
    this.set(width >= last - first ? null : [start, start + width]);
  }
}

/** A drag selects, or with Shift pans. The wheel is left to the page, unless Ctrl is down. */
export function steer(plot: uPlot, span: Span, whole: () => Range) {
  const { over } = plot;
  const pixel = (event: MouseEvent) =>
    Math.min(Math.max(event.clientX - over.getBoundingClientRect().left, 0), over.clientWidth);
  const select = (left: number, width: number) =>
    plot.setSelect({ left, width, top: 0, height: over.clientHeight }, false);
  let drag: { from: number; panned: Range | null } | null = null;

  over.onpointerdown = (event) => {
    over.setPointerCapture(event.pointerId);
    drag = { from: pixel(event), panned: event.shiftKey ? span.range : null };
  };
  over.onpointermove = (event) => {
    if (!drag) return;
    const moved = pixel(event) - drag.from;
    if (!drag.panned) return select(Math.min(drag.from, drag.from + moved), Math.abs(moved));
    const [from, to] = drag.panned;
    const shift = (moved / over.clientWidth) * (to - from);
    span.look([from - shift, to - shift], whole());
  };
  over.onpointerup = (event) => {
    if (!drag || drag.panned || Math.abs(pixel(event) - drag.from) < LEAST_DRAG) return;
    const ends = [drag.from, pixel(event)].map((each) => plot.posToVal(each, "x"));
    span.look([Math.min(...ends), Math.max(...ends)], whole());
  };
  over.onlostpointercapture = () => {
    drag = null;
    select(0, 0);
  };
  over.ondblclick = () => span.set(null);
  over.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const [at, factor] = [plot.posToVal(pixel(event), "x"), 1.3 ** Math.sign(event.deltaY)];
    const [from, to] = span.range ?? whole();
    span.look([at + (from - at) * factor, at + (to - at) * factor], whole());
  };
}
