// Lines that are some pixels wide.
//
// three.js's own make an instance of each segment, and a browser with no graphics card draws
// instances one by one. So these give its material a plain mesh, with four corners for each.

import { BufferAttribute, BufferGeometry, Mesh, type WebGLRenderer } from "three";
import { LineMaterial, type LineMaterialParameters } from "three/addons/lines/LineMaterial.js";
import type { Vector } from "../link/boards";

export type Segment = Vector[];

const TRIANGLES = [0, 1, 2, 2, 1, 3];

export const segmentsOf = (line: Vector[]): Segment[] =>
  line.slice(1).map((point, i) => [line[i], point]);

export class Stroke extends Mesh<BufferGeometry, LineMaterial> {
  constructor(color: number, linewidth: number, more: LineMaterialParameters = {}) {
    super(
      new BufferGeometry(),
      new LineMaterial({ color, linewidth, depthTest: false, transparent: true, ...more }),
    );
    Object.assign(this, { renderOrder: 10, visible: false, frustumCulled: false });
  }

  through(points: Vector[]) {
    return this.along(segmentsOf(points));
  }

  along(segments: Segment[]) {
    this.geometry.dispose();
    this.geometry = quadsOf(segments, this.material.dashed);
    this.visible = segments.length > 0;
    return this;
  }

  override onBeforeRender(renderer: WebGLRenderer) {
    renderer.getSize(this.material.resolution);
  }
}

/** Under the names that `LineMaterial` reads. */
function quadsOf(segments: Segment[], dashed: boolean) {
  const geometry = new BufferGeometry();
  function give(
    name: string,
    size: number,
    ofCorner: (segment: number, corner: number) => number[],
  ) {
    const values = new Float32Array(4 * size * segments.length);
    for (let i = 0; i < 4 * segments.length; i++) values.set(ofCorner(i >> 2, i & 3), size * i);
    geometry.setAttribute(name, new BufferAttribute(values, size));
  }

  // A segment is from 0 to 1. Beyond that it has square ends, which close its joints.
  const corners = (dashed ? [0, 1] : [-1, 2]).flatMap((along) => [-1, 1].map((x) => [x, along, 0]));
  give("position", 3, (_, corner) => corners[corner]);
  give("instanceStart", 3, (i) => segments[i][0]);
  give("instanceEnd", 3, (i) => segments[i][1]);
  if (dashed) {
    const travelled = [0];
    for (const [i, [from, to]] of segments.entries())
      travelled.push(travelled[i] + distance(from, to));
    give("instanceDistanceStart", 1, (i) => [travelled[i]]);
    give("instanceDistanceEnd", 1, (i) => [travelled[i + 1]]);
  }
  const index = new Uint32Array(6 * segments.length);
  for (let i = 0; i < index.length; i++) index[i] = 4 * Math.floor(i / 6) + TRIANGLES[i % 6];
  return geometry.setIndex(new BufferAttribute(index, 1));
}

export const distance = (from: Vector, to: Vector) =>
  Math.hypot(...to.map((value, i) => value - from[i]));
