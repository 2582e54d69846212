// The Cell tab in the view: a click picks a thing, and the handle drags it.

import { computed, effect } from "@preact/signals";
import { Euler, type InstancedMesh, MathUtils, Matrix4, Raycaster, Vector2 } from "three";
import { dragged, editable, part, selected, selection, send } from "../cell/state";
import { attempt } from "../controls/button";
import type { Matrix } from "../link/boards";
import { tab } from "../shell/state";
import { Handle } from "./handle";
import type { Stage } from "./stage";
import { handleMode } from "./state";

const CLICK = 5; // pixels that a pointer may slip

export const picked = computed(() => (tab.value === "cell" ? selected.value : null));
export const matrixOf = (pose: Matrix) => new Matrix4().fromArray(pose);

function matrixFrom([x, y, z, ...angles]: number[]) {
  const [roll, pitch, yaw] = angles.map(MathUtils.degToRad);
  const turn = new Matrix4().makeRotationFromEuler(new Euler(roll, pitch, yaw, "ZYX"));
  return turn.setPosition(x / 1000, y / 1000, z / 1000);
}

/** What a drag has done so far to the picked thing, in the world. */
export const motion = computed(() => {
  const thing = picked.value;
  if (!thing?.pose || !dragged.value) return new Matrix4();
  const before = matrixOf(thing.frame).multiply(matrixFrom(thing.pose));
  return matrixOf(thing.frame).multiply(matrixFrom(dragged.value)).multiply(before.invert());
});

function showHandle(stage: Stage) {
  function drag(first: number, values: number[]) {
    const from = picked.value?.pose;
    if (!from) return;
    // Whole millimetres and degrees, but what the drag does not change stays as it is.
    const moved = values.map((value, i) =>
      Math.abs(value - from[first + i]) < 1e-3 ? from[first + i] : Math.round(value),
    );
    dragged.value = from.toSpliced(first, 3, ...moved);
  }
  async function drop() {
    const [thing, pose] = [picked.value, dragged.value];
    if (thing && pose) {
      await attempt(() =>
        send("place_thing", () => ({ group: thing.group, name: thing.name, pose })),
      );
    }
    if (dragged.value === pose) dragged.value = null;
  }
  const handle = new Handle(stage, stage.scene, drag, drop);
  effect(() => {
    const thing = editable.value ? picked.value : null;
    const mode = thing?.group === "signals" ? "translate" : handleMode.value;
    const pose = thing?.pose ? (dragged.value ?? thing.pose) : null;
    handle.show(pose, thing?.frame ?? new Matrix4().toArray(), mode);
  });
  return handle;
}

/** Each mesh has the `group` and the `names` of its instances in its `userData`, and `glass`. */
export function pickAndDrag(stage: Stage, meshes: () => InstancedMesh[]) {
  const handle = showHandle(stage);
  let down: Vector2 | null = null;
  stage.canvas.addEventListener("pointerdown", ({ button, offsetX, offsetY }) => {
    down = button || handle.held ? null : new Vector2(offsetX, offsetY);
  });
  stage.canvas.addEventListener("pointerup", ({ offsetX, offsetY }) => {
    if (tab.value !== "cell" || !down) return;
    if (down.distanceTo(new Vector2(offsetX, offsetY)) > CLICK) return;
    const [ray, { clientWidth, clientHeight }] = [new Raycaster(), stage.canvas];
    const at = new Vector2((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight);
    ray.setFromCamera(at, stage.camera);
    const hits = ray.intersectObjects(meshes(), false).filter((hit) => hit.object.userData.group);
    const hit = hits.find(({ object }) => !object.userData.glass) ?? hits.at(0);
    const { group, names } = hit?.object.userData ?? {};
    selection.value = hit ? { group, name: names[hit.instanceId ?? 0] } : null;
    if (hit) part.value = "Things";
  });
}
