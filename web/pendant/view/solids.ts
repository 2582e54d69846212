// The shapes of links and obstacles, as geometry.

import {
  type Box3,
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  Color,
  CylinderGeometry,
  MathUtils,
  Matrix4,
  SphereGeometry,
  SRGBColorSpace,
  Vector3,
} from "three";
import { toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";
import type { Form, Shape, Vector } from "../link/boards";

export interface Solid {
  link: number;
  /** In its link's frame. With no normals, it is shaded flat. */
  geometry: BufferGeometry;
  colour: Color;
}

const CREASE = MathUtils.degToRad(35); // a sharper edge is drawn as one
const FINE = 100_000; // triangles, from which on they are too small to need smoothing
const HEAD = 20; // bytes before each part of a mesh

export const triangles = ({ index, attributes }: BufferGeometry) =>
  (index ?? attributes.position).count / 3;

export const cornersOf = ({ min, max }: Box3) =>
  [0, 1, 2, 3, 4, 5, 6, 7].map(
    (i) => new Vector3((i & 1 ? max : min).x, (i & 2 ? max : min).y, (i & 4 ? max : min).z),
  );

export async function solidsOf(shape: Shape): Promise<Solid[]> {
  const parts =
    shape.kind === "mesh"
      ? await fetchMesh(shape.number)
      : [{ geometry: primitive(shape.kind, shape.size), colour: null }];
  return parts.map(({ geometry, colour }) => {
    geometry.applyMatrix4(new Matrix4().fromArray(shape.pose)).computeBoundingBox();
    return {
      link: shape.link,
      geometry,
      colour: new Color().setRGB(...(colour ?? shape.colour), SRGBColorSpace),
    };
  });
}

/** Of a body in the cell, whose mesh has one part. */
export async function geometryOf(form: Form): Promise<BufferGeometry> {
  if (form.kind !== "mesh") return primitive(form.kind, form.size);
  const [{ geometry }] = await fetchMesh(form.number);
  if (!geometry.hasAttribute("normal")) geometry.computeVertexNormals();
  return geometry;
}

function primitive(kind: string, [x, y, z]: Vector): BufferGeometry {
  if (kind === "box") return new BoxGeometry(x, y, z);
  if (kind === "sphere") return new SphereGeometry(x / 2, 20, 12);
  return new CylinderGeometry(x / 2, x / 2, z, 32).rotateX(Math.PI / 2);
}

async function fetchMesh(number: number) {
  const answer = await fetch(`/meshes/${number}`);
  if (!answer.ok) throw new Error(await answer.text());
  const [bytes, parts] = [await answer.arrayBuffer(), []] as [
    ArrayBuffer,
    { geometry: BufferGeometry; colour: Vector | null }[],
  ];
  for (let at = 0; at < bytes.byteLength; ) {
    const [vertices, faces] = new Uint32Array(bytes, at, 2);
    const [red, green, blue] = new Float32Array(bytes, at + 8, 3);
    const geometry = new BufferGeometry()
      .setAttribute(
        "position",
        new BufferAttribute(new Float32Array(bytes, at + HEAD, 3 * vertices), 3),
      )
      .setIndex(
        new BufferAttribute(new Uint32Array(bytes, at + HEAD + 12 * vertices, 3 * faces), 1),
      );
    parts.push({
      geometry: faces < FINE ? toCreasedNormals(geometry, CREASE) : geometry,
      // As in RViz, a mesh's own material comes before the URDF's.
      colour: Number.isNaN(red) ? null : [red, green, blue],
    });
    at += HEAD + 12 * (vertices + faces);
  }
  return parts;
}
