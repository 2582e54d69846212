// The Servo tab's state. The draft is this page's own until it is applied to the arm.

import { batch, computed, effect, type Signal, signal } from "@preact/signals";
import type { Entries } from "../controls/fields";
import { sentence } from "../controls/words";
import { jointIndex } from "../curves/joint";
import { ask, reason } from "../link/socket";

export interface FuzzySet {
  name: string;
  shape: string;
  parameters: number[];
}

export interface Variable {
  name: string;
  low: number;
  high: number;
  sets: FuzzySet[];
}

/** Sets are numbered from 1. Zero leaves a variable out, and a negative number means "not". */
export interface Rule {
  inputs: number[];
  outputs: number[];
  weight: number;
  either: boolean;
}

export interface System {
  inputs: Variable[];
  outputs: Variable[];
  rules: Rule[];
}

export interface Draft {
  loop: string;
  gains: Record<string, number[] | number[][] | number>;
  /** One for each joint, or none. */
  systems: System[];
  /** `shaping` is in Hz, and 0 for none. */
  switches: Record<"velocity" | "inertia" | "gravity" | "friction", boolean> & { shaping: number };
}

export interface Sheet {
  title: string;
  figures: Record<string, string>;
  /** The first is the time or the frequency. */
  columns: Record<string, number[]>;
  plots: { title: string; curves: Record<string, string> }[];
}

export interface Surface {
  error: number[];
  rate: number[];
  outputs: Record<string, number[][]>;
}

export type Trial = "step" | "ramp" | "load" | "bode";

const UNDOS = 100;

export const draft = signal() as Signal<Draft>;
export const past = signal<Draft[]>([]);
export const entries: Entries = signal({});
export const part = signal<"Rules" | "Sets" | "Gains" | "Switches">("Rules");
export const everyJoint = signal(true);
export const chosenOutput = signal(0);
export const trial = signal<Trial>("step");
export const sizes = signal<Record<Trial, number>>({ step: 1, ramp: 25, load: 50, bode: 0.5 });
/** Counts the times that the trial is wanted anew, though nothing here has changed. */
export const reruns = signal(0);

export const system = computed((): System | undefined => draft.value.systems[jointIndex.value]);

/** Which of the system's outputs the rules and the surface are of. */
export const output = computed(() =>
  Math.min(chosenOutput.value, (system.value?.outputs.length ?? 1) - 1),
);

// A wrong entry keeps Apply off, so it must not outlast its field.
effect(() => {
  void [part.value, jointIndex.value];
  entries.value = {};
});

export function revise(next: Draft) {
  batch(() => {
    if (draft.value) past.value = [...past.value, draft.value].slice(-UNDOS);
    draft.value = next;
  });
}

export function undo() {
  batch(() => {
    draft.value = past.value.at(-1) ?? draft.value;
    past.value = past.value.slice(0, -1);
    entries.value = {};
  });
}

export function reviseSystem(next: System) {
  const mine = (j: number) => everyJoint.value || j === jointIndex.value;
  revise({ ...draft.value, systems: draft.value.systems.map((old, j) => (mine(j) ? next : old)) });
}

/** Joints that have systems of their own keep them through the next edit. */
export function adopt(next: Draft) {
  batch(() => {
    revise(next);
    entries.value = {};
    if (new Set(next.systems.map((each) => JSON.stringify(each))).size > 1)
      everyJoint.value = false;
  });
}

/** What the arm runs; or a loop's gains, beside which the draft's switches stay. */
export async function fetchDraft(args: { loop?: string; defaults?: boolean } = {}) {
  const sent = await ask<Draft>("servo_draft", args);
  adopt(args.loop ? { ...sent, switches: draft.value.switches } : sent);
}

export interface Answer<Value> {
  /** The last that came, which stays in view beside a `problem`. */
  value?: Value;
  problem?: string;
  busy: boolean;
}

/** Keeps `answer` up with the signals that `args` reads, one request at a time. Returns its end. */
export function keepAsking<Value>(name: string, args: () => object, answer: Signal<Answer<Value>>) {
  let [wanted, running]: [object | null, boolean] = [null, false];

  async function work() {
    running = true;
    while (wanted) {
      const asked = wanted;
      wanted = null;
      answer.value = { ...answer.peek(), busy: true };
      const result = await ask<Value>(name, asked).then(
        (value) => ({ value }),
        (error) => ({ value: answer.peek().value, problem: sentence(reason(error)) }),
      );
      if (!wanted) answer.value = { ...result, busy: false };
    }
    running = false;
  }

  return effect(() => {
    wanted = args();
    if (!running) work();
  });
}
