// Lines, names and axes, which are drawn over the solids.

import { Group, type Object3D } from "three";
import { LineMaterial, type LineMaterialParameters } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import type { Matrix, Vector } from "../link/boards";

const AXIS_COLOURS = [0xe03131, 0x1a9850, 0x1f6fd6];

export const originOf = (pose: Matrix) => pose.slice(12, 15) as Vector;

export class Stroke extends LineSegments2 {
  constructor(color: number, linewidth: number, more: LineMaterialParameters = {}) {
    super(
      new LineSegmentsGeometry(),
      new LineMaterial({ color, linewidth, depthTest: false, transparent: true, ...more }),
    );
    Object.assign(this, { renderOrder: 10, visible: false });
  }

  through(points: Vector[]) {
    return this.along(points.slice(1).map((point, i) => [points[i], point]));
  }

  along(segments: Vector[][]) {
    this.geometry.dispose();
    this.geometry = new LineSegmentsGeometry();
    this.visible = segments.length > 0;
    if (this.visible) this.geometry.setPositions(segments.flat(2));
    if (this.visible && this.material.dashed) this.computeLineDistances();
    return this;
  }
}

export function label(text: string, kind: "point" | "frame"): Object3D {
  const element = Object.assign(document.createElement("div"), { className: `label ${kind}` });
  element.append(Object.assign(document.createElement("span"), { textContent: text }));
  return new CSS2DObject(element);
}

export function axes(name: string, length: number): Object3D {
  const strokes = AXIS_COLOURS.map((colour, i) =>
    new Stroke(colour, 2.5).through([[0, 0, 0], [0, 0, 0].with(i, length) as Vector]),
  );
  return new Group().add(...strokes, label(name, "frame"));
}
