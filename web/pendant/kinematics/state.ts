// What is typed is the truth: either the joints or the pose. The other row is worked out from it.

import { computed, effect, signal } from "@preact/signals";
import { inside, type Rule, read } from "../controls/number-field";
import { angle, brief } from "../controls/words";
import { arm, fixtures, frames, obstacles, type Posture, scene } from "../link/boards";
import { ask, reason } from "../link/socket";
import { tab } from "../shell/state";

export type Row = "joints" | "pose";
export type Branch = Posture & {
  name: string;
  cost: number;
  excluded: string;
  /** By how many millimetres and degrees, where the pose has no exact answer. */
  miss: [number, number] | null;
};

interface Typed {
  row: Row;
  texts: string[];
  /** The joints that a pose's branch is to be near. */
  near: number[];
  /** Whether that branch was picked, and so stays even where it is excluded. */
  picked: boolean;
}

interface Solution {
  branches: Branch[];
  chosen: number | null;
  problem: string;
}

export const typed = signal<Typed | null>(null);
/** Whether only the tool's direction counts, and not how it is turned about that. */
export const pointing = signal(false);
const last = signal<(Solution & { of: object }) | null>(null);

export const rules = (row: Row): Rule[] =>
  row === "joints"
    ? scene.value.joints.map(({ range }) => ({ range }))
    : Array(scene.value.positionOnly ? 3 : 6).fill({});

/** The request for what is typed, unless a field has no number. */
const wanted = computed(() => {
  if (!typed.value) return null;
  const { row, texts, near, picked } = typed.value;
  const readings = rules(row).map((rule, i) => read(texts[i], rule));
  const numbers = readings.flatMap((each) => ("value" in each ? [Number(each.value)] : []));
  if (numbers.length < readings.length) return null;
  const among = [frames.value, obstacles.value, fixtures.value]; // with others, it is another question
  if (row === "joints") return { name: "forward", args: { joints: numbers }, among };
  const pose = [...numbers, 0, 0, 0].slice(0, 6);
  return { name: "inverse", args: { pose, near, keep: picked, pointing: pointing.value }, among };
});

/** Of just what the fields say now, or else null. */
export const solution = computed(() => (last.value?.of === wanted.value ? last.value : null));
export const solving = computed(() => wanted.value !== null && solution.value === null);
/** While a new answer is awaited the last stays, so that nothing flickers. */
export const shown = computed(() => (wanted.value ? last.value : null));
export const chosenOf = (of: Solution | null) => of?.branches[of.chosen ?? -1];

const jointTexts = (joints: number[]) =>
  joints.map((value, i) => inside(value, scene.value.joints[i].range));
const poseTexts = (pose: number[]) =>
  pose.map((value, i) => (i < 3 ? brief(value) : brief(Number(angle(value, 3)))));

/** The row that is not typed: from the last answer that had one. */
const derived = signal<Record<Row, string[]>>({ joints: [], pose: [] });

export const textsOf = (row: Row) =>
  typed.value?.row === row ? typed.value.texts : derived.value[row];

export function type(row: Row, texts: string[]) {
  const before = typed.value;
  if (!before) return;
  derived.value = { ...derived.value, [row]: texts };
  // A pose that comes after joints goes on from their branch.
  const near = before.row === "joints" ? chosenOf(last.value)?.joints : null;
  typed.value = { row, texts, near: near ?? before.near, picked: before.picked && row === "pose" };
}

export function copyFromArm() {
  const { command, pose } = arm.value;
  derived.value = { joints: jointTexts(command), pose: poseTexts(pose) };
  typed.value = { row: "joints", texts: derived.value.joints, near: command, picked: false };
}

export function pick({ joints }: Branch) {
  if (!typed.value) return;
  const texts = typed.value.row === "joints" ? jointTexts(joints) : typed.value.texts;
  typed.value = { ...typed.value, texts, near: joints, picked: true };
}

let asking = false;

/** One request at a time, and then one for whatever is typed by then. */
async function solve() {
  if (asking) return;
  asking = true;
  for (let of = wanted.peek(); of && of !== last.peek()?.of; of = wanted.peek()) {
    const answer = await ask<Solution>(of.name, of.args).catch((error) => ({
      branches: [],
      chosen: null,
      problem: reason(error),
    }));
    const branch = chosenOf(answer);
    if (branch) derived.value = { joints: jointTexts(branch.joints), pose: poseTexts(branch.pose) };
    last.value = { ...answer, of };
  }
  asking = false;
}

effect(() => {
  if (tab.value !== "kinematics") return;
  if (!typed.value) copyFromArm();
  else if (solving.value && wanted.value) queueMicrotask(solve);
});
