// The Program tab's own state: which part is shown, the selected step, and what is typed in its form.

import { computed, effect, signal } from "@preact/signals";
import type { Entries } from "../controls/fields";
import { choose } from "../controls/question";
import { program, verdict } from "../link/boards";
import { ask } from "../link/socket";
import { send, settled, typing } from "./document";

export const part = signal<"Steps" | "Points" | "Data" | "Text">(typing.value ? "Text" : "Steps");
export const selection = signal<string | null>(null);
export const selected = computed(
  () => program.value.steps.find(({ number }) => number === selection.value) ?? null,
);
/** The step to bring into view. */
export const wanted = signal<{ step: string } | null>(null);
/** The variable or pattern whose form is open: its group, and its name. */
export const datum = signal<string | null>(null);
export const pointName = signal("");

/** By key, until the program has them. Nothing runs while one of them is `wrong`. */
export const entries: Entries = signal({});
export const formIsRight = computed(() => !Object.values(entries.value).some(({ wrong }) => wrong));

effect(() => {
  void [selection.value, part.value, datum.value];
  entries.value = {};
});

/** What is wrong with this very text, or else what its last check or run had to say. */
export const remarks = computed(() => {
  const { problem, revision } = program.value;
  if (problem) return [problem];
  return verdict.value?.revision === revision ? verdict.value.remarks : [];
});

export function select(step: string | null) {
  selection.value = step;
  wanted.value = step ? { step } : null;
}

/** It goes after the selected step. The selection moves on, so that several keep their order. */
export function insert(request: string, args: object) {
  return send<string | null>(
    request,
    () => ({ ...args, after: selected.value?.number }),
    (step) => {
      if (step && selected.value) select(step);
      else if (step) wanted.value = { step };
    },
  );
}

/** False if that is called off. */
export async function teach(typed: string) {
  const joints = await ask<number[]>("where");
  await settled();
  const [name, { points, steps }] = [typed.trim(), program.value];
  const used = steps.some(({ fields }) => [fields.to, fields.via, fields.centre].includes(name));
  const replace = used || points.some((point) => point.name === name);
  const text = `The name ${name} is in use. Every step that goes there would come here instead.`;
  if (replace && !(await choose("Move that point?", text, "Move it here"))) return false;
  await insert("teach", { name, joints, replace });
  return true;
}
