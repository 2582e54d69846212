// The 3D view: solids below, lines and names on a canvas above them, and the pointer's gestures.

import { Camera } from "./camera.js";
import { $, toggle } from "./dom.js";
import { IDENTITY, add, column, distance, origin } from "./geometry.js";
import { AXIS_COLOURS, drawHandles, grasp } from "./handles.js";
import { now, on, tell } from "./link.js";
import { Solids } from "./solids.js";

const TRACE_POINTS = 4000, MOST_NAMES = 200, PAN = 30;

function sketchOn(pen, camera) {
  return {
    line(points, colour, width, dashes = []) {
      pen.beginPath();
      for (const point of points) pen.lineTo(...camera.project(point));
      Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin: "round", lineCap: "round" });
      pen.setLineDash(dashes);
      pen.stroke();
    },
    dot(point, colour, radius, name = "") {
      const [x, y] = camera.project(point);
      pen.beginPath();
      pen.arc(x, y, radius, 0, 7);
      pen.setLineDash([]);
      Object.assign(pen, { fillStyle: colour, strokeStyle: "#fff", lineWidth: 3, font: "600 12px system-ui, sans-serif" });
      pen.stroke();
      pen.fill();
      pen.strokeText(name, x + 8, y - 6);
      pen.fillText(name, x + 8, y - 6);
    },
    axes(pose, length, name) {
      AXIS_COLOURS.forEach((colour, i) => this.line([origin(pose), add(origin(pose), column(pose, i), length)], colour, 2.5));
      this.dot(origin(pose), "#1c2430", 2, name);
    },
  };
}

export function startView(scene) {
  const solid = $("solid"), overlay = $("overlay"), camera = new Camera(scene.bounds);
  const gl = solid.getContext("webgl2", { stencil: true });
  const solids = gl && new Solids(gl, scene, camera.size);
  const pen = overlay.getContext("2d"), sketch = sketchOn(pen, camera);
  let trace = [], frames = false, due = false, drawn = [];
  camera.aim(overlay.clientWidth, overlay.clientHeight);

  function draw() {
    due = false;
    if (!now.arm) return;
    const { links } = now.arm, { ghosts = [], handle } = now.posing ?? {};
    camera.aim(overlay.clientWidth, overlay.clientHeight);
    const [width, height] = [camera.width, camera.height].map((pixels) => Math.round(pixels * devicePixelRatio));
    for (const canvas of [solid, overlay]) if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, camera.width, camera.height);
    const bones = [...scene.joints.map((joint) => links[joint.link]), links[scene.tipLink]];
    if (solids) solids.draw(camera, links, ghosts, now.obstacles ?? []);
    else sketch.line([scene.floor, ...bones].map(origin), "#f2730f", 14);
    sketch.line(now.path ?? [], "#5b6575", 1.5, [5, 5]);
    sketch.line(trace, "#1f6fd6", 2.5);
    for (const { name, pose } of now.program?.points.slice(0, MOST_NAMES) ?? []) if (pose) sketch.dot(origin(pose), "#177a42", 4.5, name);
    if (frames) {
      const names = [scene.base, ...scene.joints.map((joint) => joint.name), scene.tip];
      [IDENTITY, ...bones].forEach((pose, i) => sketch.axes(pose, camera.size / 12, names[i]));
    }
    if (handle) drawHandles(sketch, handle, camera, !scene.positionOnly);
    Object.assign(overlay.dataset, { trace: trace.length, eye: camera.eye.map((value) => value.toFixed(3)), handle: handle ? camera.project(origin(handle)) : "" });
  }

  function redraw() {
    if (!due) requestAnimationFrame(draw);
    due = true;
  }

  on("arm", ({ links, tool }) => {
    const numbers = links.flat();
    if (numbers.every((value, i) => Math.abs(value - drawn[i]) < 2e-4)) return; // an encoder's jitter
    drawn = numbers;
    if (!trace.length || distance(trace.at(-1), tool) > 5e-4) trace = [...trace.slice(1 - TRACE_POINTS), tool];
    redraw();
  });
  let toolOffset;
  on("program", ({ tool }) => {
    if (toolOffset !== (toolOffset = String(tool))) trace = [];
  });
  for (const topic of ["program", "path", "obstacles", "posing"]) on(topic, redraw);
  new ResizeObserver(redraw).observe(overlay);
  toggle($("frames"), (pressed) => redraw((frames = pressed)));
  $("clear-trace").onclick = () => redraw((trace = []));
  $("reset-view").onclick = () => redraw(camera.reset());
  listen(overlay, camera, !scene.positionOnly, redraw);
}

function listen(canvas, camera, rings, redraw) {
  const pointers = new Map(), at = (event) => [event.offsetX, event.offsetY];
  const handleAt = (event) => now.posing?.handle && grasp(now.posing.handle, camera, rings, at(event));
  let drag = null;
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, at(event));
    drag = pointers.size === 1 && handleAt(event);
  };
  canvas.onlostpointercapture = (event) => pointers.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    const before = pointers.get(event.pointerId), here = at(event);
    if (!before) return (canvas.style.cursor = handleAt(event) ? "move" : "grab");
    const other = [...pointers.values()].find((each) => each !== before), moved = add(here, before, -1);
    pointers.set(event.pointerId, here);
    if (drag) return tell("dragged", drag(here));
    if (other) camera.zoom(distance(before, other) / (distance(here, other) || 1));
    if (other || event.buttons > 1) camera.pan(...moved.map((pixels) => pixels / pointers.size));
    else camera.orbit(...moved);
    redraw();
  };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    redraw(camera.zoom(1.1 ** Math.sign(event.deltaY)));
  }, { passive: false });
  addEventListener("keydown", (event) => {
    const shift = { ArrowLeft: [-PAN, 0], ArrowRight: [PAN, 0], ArrowUp: [0, -PAN], ArrowDown: [0, PAN] }[event.key];
    if (shift && !event.target.matches("input, select, textarea")) redraw(camera.pan(...shift));
  });
}
