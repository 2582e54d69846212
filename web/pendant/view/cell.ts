// The cell on the stage. All of it is in the world.

import { computed, effect, signal } from "@preact/signals";
import {
  type BufferGeometry,
  Color,
  DoubleSide,
  Group,
  InstancedMesh,
  Matrix4,
  MeshLambertMaterial,
  type Object3D,
  type Vector3,
} from "three";
import * as boards from "../link/boards";
import { complain, reason } from "../link/socket";
import { tab } from "../shell/state";
import { axes } from "./marks";
import { matrixOf, motion, pickAndDrag, picked } from "./picking";
import { cornersOf, geometryOf } from "./solids";
import { place, type Stage } from "./stage";
import { showFrames } from "./state";

type Role = boards.Batch["role"] | "frame" | "sensor" | "sensor on" | "sensor held";
type Batch = Omit<boards.Batch, "role"> & { role: Role };

/** Its colour, its opacity, and the group of the cell's file that it comes from. */
const LOOKS: Record<Role, [number, number, boards.Group?]> = {
  obstacle: [0xb4c0d0, 1, "obstacles"],
  wall: [0x8fa6c4, 0.22, "obstacles"],
  door: [0x4aa3c4, 0.35, "obstacles"],
  belt: [0x4a5260, 1, "conveyors"],
  part: [0xd9a45b, 1, "parts"],
  held: [0xf0b84f, 1, "parts"],
  added: [0x8fc4a0, 0.6],
  "added held": [0x8fc4a0, 0.6],
  frame: [0x5b6575, 1, "frames"],
  sensor: [0xe03131, 0.5, "signals"],
  "sensor on": [0x1fc25b, 0.9, "signals"],
  "sensor held": [0xe03131, 0.5, "signals"],
};
const PICKED = new Color(0x5c9ded);
const MOST_NAMES = 100;

/** Returns what gives the corners of all that stands still. */
export function showCell(stage: Stage, base: Object3D): () => Vector3[] {
  const tip = new Group();
  base.add(tip);
  effect(() => void place(tip, boards.arm.value.links[boards.scene.value.tipLink]));
  const [fixtures, ...others] = [boards.fixtures, boards.parts, markers].map((board) =>
    showBatches(stage, tip, () => board.value),
  );
  showFrameAxes(stage);
  pickAndDrag(stage, () => [fixtures, ...others].flatMap((meshes) => meshes()));
  return () =>
    fixtures().flatMap((mesh) => {
      if (!mesh.boundingBox) mesh.computeBoundingBox();
      return mesh.boundingBox && mesh.parent !== tip ? cornersOf(mesh.boundingBox) : [];
    });
}

/** A ball for each sensor and, to pick it by, for each frame. */
const markers = computed(() => {
  const [{ sensors, frames }, least] = [boards.cell.value, boards.scene.value.reach / 100];
  const ball = (radius: number): boards.Form => ({
    kind: "sphere",
    size: Array(3).fill(2 * Math.max(radius, least)) as boards.Vector,
  });
  const batches = sensors.map(({ name, centre, radius, held }): Batch => {
    const on = boards.signals.value.some((each) => each.name === name && each.on);
    const pose = new Matrix4().setPosition(...centre).toArray();
    const role = held ? "sensor held" : on ? "sensor on" : "sensor";
    return { role, form: ball(radius), names: [name], poses: [pose] };
  });
  const [names, poses] = [frames.map(({ name }) => name), frames.map(({ pose }) => pose)];
  if (tab.value === "cell" && names.length)
    batches.push({ role: "frame", form: ball(0), names, poses });
  return batches;
});

const materials = new Map<Role, MeshLambertMaterial>();

function materialOf(role: Role) {
  const opacity = LOOKS[role][1];
  const look = { opacity, transparent: opacity < 1, depthWrite: opacity === 1, side: DoubleSide };
  // Glass of one colour looks the same whichever side is drawn first.
  if (!materials.has(role))
    materials.set(role, new MeshLambertMaterial({ ...look, forceSinglePass: true }));
  return materials.get(role);
}

function showBatches(stage: Stage, tip: Object3D, board: () => Batch[]) {
  const [known, arrivals] = [new Map<string, BufferGeometry | null>(), signal(0)];
  let meshes: InstancedMesh[] = [];

  async function load(key: string, form: boards.Form) {
    known.set(key, null);
    try {
      const geometry = await geometryOf(form);
      if (known.has(key)) known.set(key, geometry);
      arrivals.value++;
    } catch (error) {
      complain(`a mesh cannot be drawn: ${reason(error)}`);
    }
  }

  effect(() => {
    void arrivals.value;
    for (const mesh of meshes) mesh.removeFromParent().dispose();
    const unused = new Set(known.keys());
    meshes = board().flatMap((batch) => {
      const key = JSON.stringify(batch.form);
      unused.delete(key);
      if (!known.has(key)) load(key, batch.form);
      const geometry = known.get(key);
      if (!geometry) return [];
      const mesh = instances(batch, geometry);
      (batch.role.endsWith("held") ? tip : stage.scene).add(mesh);
      return [mesh];
    });
    for (const key of unused) {
      known.get(key)?.dispose();
      known.delete(key);
    }
    stage.redraw();
  });
  return () => meshes;
}

function instances({ role, names, poses }: Batch, geometry: BufferGeometry) {
  const mesh = new InstancedMesh(geometry, materialOf(role), names.length);
  const [[colour, , group], thing] = [LOOKS[role], picked.value];
  const usual = new Color(colour);
  names.forEach((name, i) => {
    const mine = thing !== null && thing.group === group && thing.name === name;
    const moved = mine && !role.endsWith("held");
    mesh.setMatrixAt(i, moved ? matrixOf(poses[i]).premultiply(motion.value) : matrixOf(poses[i]));
    mesh.setColorAt(i, mine ? PICKED : usual);
  });
  return Object.assign(mesh, {
    userData: { group, names, glass: role === "wall" || role === "door" },
  });
}

function showFrameAxes(stage: Stage) {
  const group = new Group();
  const listed = computed(() => JSON.stringify(boards.cell.value.frames.slice(0, MOST_NAMES)));
  const shown = computed(() => showFrames.value || tab.value === "cell");
  stage.scene.add(group);
  effect(() => {
    for (const each of group.children) each.clear(); // which takes its label off the page
    group.clear();
    for (const { name, pose } of shown.value ? JSON.parse(listed.value) : [])
      group.add(place(axes(name, boards.scene.value.reach / 12), pose));
    stage.redraw();
  });
}
