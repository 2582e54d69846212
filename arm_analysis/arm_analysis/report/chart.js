// A canvas chart with zoom and pan. The pendant's live curves use it too.

export const COLOURS = ["#1f6fd6", "#e8710a", "#1a9850", "#d6336c", "#7b4fd6", "#0f9aa8", "#8c6d1f"];
const MARGIN = { left: 54, right: 12, top: 8, bottom: 22 };

function ticks(low, high, count) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((m) => m * power >= rough);
  const digits = Math.min(Math.max(0, -Math.floor(Math.log10(step))), 12), result = [];
  for (let k = Math.ceil(low / step); k * step <= high; k++) result.push([k * step, (k * step).toFixed(digits)]);
  return result;
}

function firstAtOrAfter(xs, x) {
  let low = 0, high = xs.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (xs[middle] < x) low = middle + 1; else high = middle;
  }
  return low;
}

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// A series is {x, y, high, colour, dashed, quiet}: with `high`, each point spans from y to high.
// In a `plane` the axes have one scale. Otherwise x rises, and y fits what is in view.
export class Chart {
  constructor(figure, { title, names = [], plane = false, group = [], image = null, unit = "" }) {
    Object.assign(this, { plane, group, image, unit, series: [], hidden: new Set(), view: null });
    group.push(this);
    const caption = element("figcaption", figure);
    this.title = element("b", caption, { textContent: title });
    this.keys = names.map((name, colour) => {
      const key = element("button", caption, { className: "key", textContent: name });
      key.style.setProperty("--colour", COLOURS[colour % COLOURS.length]);
      key.onclick = () => this.group.filter((c) => c.keys[colour]?.name === name).forEach((c) => c.toggle(colour));
      return { name, key, value: element("span", key) };
    });
    this.canvas = element("canvas", figure);
    this.listen();
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  show(series) {
    this.series = series;
    this.draw();
  }

  toggle(colour) {
    this.hidden.delete(colour) || this.hidden.add(colour);
    this.keys[colour].key.classList.toggle("off");
    this.draw();
  }

  get visible() {
    return this.series.filter((s) => s.x.length && !this.hidden.has(s.colour));
  }

  listen() {
    const { canvas } = this, pointers = new Map();
    const look = (view) => this.group.forEach((chart) => { chart.view = view; chart.draw(); });
    const zoom = (factor, px, py) => {
      const [x, y] = this.fromPixels(px, py), { x0, x1, y0, y1 } = this.frame;
      if (factor < 1 && x1 - x0 < 0.004) return;
      look({ x0: x + (x0 - x) * factor, x1: x + (x1 - x) * factor, y0: y + (y0 - y) * factor, y1: y + (y1 - y) * factor });
    };
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      zoom(event.deltaY > 0 ? 1.3 : 1 / 1.3, event.offsetX, event.offsetY);
    }, { passive: false });
    canvas.ondblclick = () => look(null);
    canvas.onpointerdown = (event) => { canvas.setPointerCapture(event.pointerId); pointers.set(event.pointerId, event); };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointerleave = () => this.keys.forEach(({ value }) => (value.textContent = ""));
    canvas.onpointermove = (event) => {
      const before = pointers.get(event.pointerId);
      if (!before) return this.readOut(this.fromPixels(event.offsetX, 0)[0]);
      pointers.set(event.pointerId, event);
      const other = [...pointers.values()].find((each) => each !== event);
      const apart = (each) => Math.hypot(each.clientX - other.clientX, each.clientY - other.clientY) || 1;
      if (other) return zoom(apart(before) / apart(event), other.offsetX, other.offsetY);
      const [xa, ya] = this.fromPixels(before.clientX, before.clientY), [xb, yb] = this.fromPixels(event.clientX, event.clientY);
      const { x0, x1, y0, y1 } = this.frame;
      look({ x0: x0 + xa - xb, x1: x1 + xa - xb, y0: y0 + ya - yb, y1: y1 + ya - yb });
    };
  }

  readOut(x) {
    if (this.plane) return;
    this.keys.forEach(({ value }, colour) => {
      const here = this.visible.filter((s) => s.colour === colour && !s.quiet);
      value.textContent = here.map((s) => " " + (s.y[firstAtOrAfter(s.x, x)]?.toPrecision(4) ?? "")).join(" /");
    });
  }

  fromPixels(px, py) {
    const { x0, x1, y0, y1, width, height } = this.frame;
    return [x0 + ((px - MARGIN.left) / width) * (x1 - x0), y1 - ((py - MARGIN.top) / height) * (y1 - y0)];
  }

  span(s, x0, x1) {
    if (this.plane) return [0, s.x.length];
    return [Math.max(firstAtOrAfter(s.x, x0) - 1, 0), Math.min(firstAtOrAfter(s.x, x1) + 1, s.x.length)];
  }

  fit(width, height) {
    const box = { x0: Infinity, x1: -Infinity, y0: Infinity, y1: -Infinity, ...this.image?.box };
    for (const s of this.visible) {
      const [first, last] = this.span(s, this.view?.x0 ?? -Infinity, this.view?.x1 ?? Infinity);
      for (let i = first; i < last; i++) {
        box.x0 = Math.min(box.x0, s.x[i]); box.x1 = Math.max(box.x1, s.x[i]);
        box.y0 = Math.min(box.y0, s.y[i]); box.y1 = Math.max(box.y1, (s.high ?? s.y)[i]);
      }
    }
    let { x0, x1, y0, y1 } = box.x0 <= box.x1 ? box : { x0: 0, x1: 1, y0: 0, y1: 0 };
    if (this.plane) {
      if (this.view) ({ x0, x1, y0, y1 } = this.view);
      const scale = Math.max((x1 - x0) / width, (y1 - y0) / height, 1e-6) * (this.view ? 0.5 : 0.54);
      const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
      return { x0: x - scale * width, x1: x + scale * width, y0: y - scale * height, y1: y + scale * height };
    }
    const pad = 0.06 * (y1 - y0) || 0.01;
    return { x0: this.view?.x0 ?? x0, x1: this.view?.x1 ?? Math.max(x1, x0 + 1e-3), y0: y0 - pad, y1: y1 + pad };
  }

  draw() {
    const { canvas } = this, pen = canvas.getContext("2d");
    const width = canvas.clientWidth - MARGIN.left - MARGIN.right, height = canvas.clientHeight - MARGIN.top - MARGIN.bottom;
    if (width <= 0 || height <= 0) return;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const { x0, x1, y0, y1 } = (this.frame = { ...this.fit(width, height), width, height });
    Object.assign(canvas.dataset, { x0, x1, y0, y1 });
    const px = (x) => MARGIN.left + ((x - x0) / (x1 - x0)) * width, py = (y) => MARGIN.top + ((y1 - y) / (y1 - y0)) * height;

    Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });
    const rule = (label, align, tx, ty, ...line) => {
      pen.fillStyle = "#e6e9ee"; pen.fillRect(...line);
      pen.fillStyle = "#5b6575"; pen.textAlign = align; pen.fillText(label, tx, ty);
    };
    for (const [y, label] of ticks(y0, y1, Math.max(height / 40, 2))) rule(label, "right", MARGIN.left - 6, py(y), MARGIN.left, py(y), width, 1);
    for (const [x, label] of ticks(x0, x1, Math.max(width / 80, 2))) rule(label + this.unit, "center", px(x), MARGIN.top + height + 12, px(x), MARGIN.top, 1, height);
    pen.rect(MARGIN.left, MARGIN.top, width, height);
    pen.clip();

    if (this.image) {
      const { box, picture } = this.image;
      pen.imageSmoothingEnabled = false;
      pen.drawImage(picture, px(box.x0), py(box.y1), px(box.x1) - px(box.x0), py(box.y0) - py(box.y1));
    }
    for (const s of this.visible) {
      const [first, last] = this.span(s, x0, x1);
      pen.beginPath();
      // Points that share a column of pixels become one stroke from their least to their most.
      for (let i = first, crowded = !this.plane && last - first > 2 * width; i < last; ) {
        const x = px(s.x[i]);
        let low = s.y[i], high = (s.high ?? s.y)[i];
        for (i++; crowded && i < last && px(s.x[i]) < x + 1; i++) {
          low = Math.min(low, s.y[i]); high = Math.max(high, (s.high ?? s.y)[i]);
        }
        pen.lineTo(x, py(low));
        if (high > low) pen.lineTo(x, py(high));
      }
      Object.assign(pen, { strokeStyle: COLOURS[s.colour % COLOURS.length], lineWidth: 1.4, globalAlpha: s.dashed && !this.plane ? 0.6 : 1 });
      pen.setLineDash(s.dashed ? [6, 4] : []);
      pen.stroke();
    }
  }
}
