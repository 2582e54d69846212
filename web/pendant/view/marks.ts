// Names and axes, which are drawn over the solids.

import { Group, type Object3D } from "three";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import type { Matrix, Vector } from "../link/boards";
import { Stroke } from "./stroke";

const AXIS_COLOURS = [0xe03131, 0x1a9850, 0x1f6fd6];

export const originOf = (pose: Matrix) => pose.slice(12, 15) as Vector;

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
