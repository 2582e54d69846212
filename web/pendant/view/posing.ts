// The Kinematics tab in the view: a ghost for each branch, and the handle.

import { effect } from "@preact/signals";
import { MeshLambertMaterial, type Object3D } from "three";
import { read } from "../controls/number-field";
import { brief } from "../controls/words";
import { shown, textsOf, type } from "../kinematics/state";
import { frames, scene } from "../link/boards";
import { tab } from "../shell/state";
import { Figure } from "./figure";
import { Handle } from "./handle";
import { originOf } from "./marks";
import type { Solid } from "./solids";
import type { Stage } from "./stage";
import { handleMode } from "./state";
import { Stroke } from "./stroke";

const [ALLOWED, EXCLUDED] = [0x2980f2, 0xe64040];
const MOST_BRANCHES = 16; // as the server sends

export function showHandle(stage: Stage, base: Object3D) {
  const handle = new Handle(stage, base, (first, values) => {
    // The fields that the drag does not change stay as they were typed.
    type("pose", textsOf("pose").toSpliced(first, 3, ...values.map((value) => brief(value, 1))));
  });
  effect(() => {
    const readings =
      tab.value === "kinematics" ? textsOf("pose").map((text) => read(text, {})) : [];
    const pose = readings.flatMap((each) => ("value" in each ? [Number(each.value)] : []));
    handle.show(pose.length === 6 ? pose : null, frames.value.frame, handleMode.value);
  });
}

/** The chosen branch is a whole arm. The others are lines, which hide less and cost less. */
export function showGhosts(stage: Stage, base: Object3D, solids: Solid[]) {
  const { links, joints } = scene.value;
  const glass = new MeshLambertMaterial({ transparent: true, opacity: 0.5, flatShading: true });
  Object.assign(glass, { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 4 });
  const ghost = new Figure(links, solids, glass);
  const sticks = Array.from(
    { length: MOST_BRANCHES },
    () => new Stroke(ALLOWED, 5, { opacity: 0.35, depthTest: true }),
  );
  base.add(ghost, ...sticks);
  effect(() => {
    const answer = tab.value === "kinematics" ? shown.value : null;
    ghost.visible = false;
    for (const stick of sticks) stick.visible = false;
    answer?.branches.forEach((branch, i) => {
      const colour = branch.excluded ? EXCLUDED : ALLOWED;
      if (i === answer.chosen) {
        ghost.visible = true;
        ghost.pose(branch.links);
        glass.color.set(colour);
        return;
      }
      sticks[i].material.color.set(colour);
      sticks[i].through(
        [...joints.map(({ link }) => branch.links[link]), branch.tool].map(originOf),
      );
    });
    stage.redraw();
  });
}
