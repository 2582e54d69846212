// Arrows and rings that drag a pose along and about the base's axes.

import { AXES, add, column, distance, dot, frame, origin, turn } from "./geometry.js";

export const AXIS_COLOURS = ["#e03131", "#1a9850", "#1f6fd6"];
const ARROW = 92, RING = 54, GRASP = 14; // pixels

// Each handle is a line of points in space.
function handles(pose, camera, rings) {
  const centre = origin(pose), pixel = camera.metresPerPixel(centre);
  const steps = (count) => Array.from({ length: count + 1 }, (_, k) => k / count);
  const arrows = AXES.map((axis, i) => ({ axis, i, points: steps(16).map((s) => add(centre, axis, (0.2 + 0.8 * s) * ARROW * pixel)) }));
  const circle = (axis, i) => steps(64).map((s) => add(centre, turn(AXES[(i + 1) % 3], axis, 2 * Math.PI * s), RING * pixel));
  return [...(rings ? AXES.map((axis, i) => ({ axis, i, ring: true, points: circle(axis, i) })) : []), ...arrows];
}

export function drawHandles(sketch, pose, camera, rings) {
  for (const { i, ring, points } of handles(pose, camera, rings)) {
    sketch.line(points, AXIS_COLOURS[i] + (ring ? "b0" : ""), ring ? 2.5 : 4);
    if (!ring) sketch.dot(points.at(-1), AXIS_COLOURS[i], 8);
  }
}

// If a handle is at `pixel`: a function from where the pointer is to the dragged pose.
export function grasp(pose, camera, rings, pixel) {
  let best = null;
  for (const handle of handles(pose, camera, rings)) {
    for (const point of handle.points) {
      const gap = distance(camera.project(point), pixel) + (handle.ring ? 3 : 0);
      if (gap < (best?.gap ?? GRASP)) best = { ...handle, point, gap };
    }
  }
  if (!best) return null;
  const { axis, ring, point } = best, centre = origin(pose), small = 1e-3;
  const nudged = ring ? add(centre, turn(add(point, centre, -1), axis, small)) : add(point, axis, small);
  const slope = add(camera.project(nudged), camera.project(point), -1).map((value) => value / small);
  // Seen end on, a handle would race away from the pointer.
  const least = (0.3 * (ring ? RING : 1 / camera.metresPerPixel(centre))) ** 2;
  return (pointer) => {
    const amount = dot(add(pointer, pixel, -1), slope) / Math.max(dot(slope, slope), least);
    const axes = [0, 1, 2].map((i) => turn(column(pose, i), axis, ring ? amount : 0));
    return frame(...axes, add(centre, axis, ring ? 0 : amount));
  };
}
