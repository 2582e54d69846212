// An arm in one posture: the real one, its shadow, or a ghost. They share their geometry.

import { DoubleSide, Group, type Material, Mesh, MeshPhongMaterial, type Vector3 } from "three";
import type { Matrix } from "../link/boards";
import { cornersOf, type Solid } from "./solids";
import { place } from "./stage";

export class Figure extends Group {
  private readonly links: Group[];

  /** With no `material`, each solid has its own colour. A mesh's parent is named for its link. */
  constructor(names: string[], solids: Solid[], material?: Material, order = 0) {
    super();
    this.links = names.map((name) => Object.assign(new Group(), { name }));
    this.add(...this.links);
    for (const { link, geometry, colour: color } of solids) {
      const flatShading = !geometry.hasAttribute("normal");
      const paint =
        material ?? new MeshPhongMaterial({ color, flatShading, side: DoubleSide, shininess: 40 });
      this.links[link].add(Object.assign(new Mesh(geometry, paint), { renderOrder: order }));
    }
  }

  pose(poses: Matrix[]) {
    for (const [i, link] of this.links.entries()) place(link, poses[i]);
  }

  /** Points in the scene between which all its solids lie. */
  corners(): Vector3[] {
    this.updateWorldMatrix(true, true);
    return this.links.flatMap((link) => {
      const boxes = link.children.flatMap((mesh) => (mesh as Mesh).geometry.boundingBox ?? []);
      return boxes.flatMap(cornersOf).map((point) => point.applyMatrix4(link.matrixWorld));
    });
  }
}
