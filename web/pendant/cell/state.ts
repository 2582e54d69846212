// The Cell tab's own state: the thing that is picked, its drag, and the touches that teach one.

import { computed, signal } from "@preact/signals";
import { cell, control, type Group, playback } from "../link/boards";
import { commandsOn } from "../link/commands";

export const { send, settled } = commandsOn(() => cell.value.revision);

export const part = signal<"Things" | "Signals">("Things");
export const selection = signal<{ group: Group; name: string } | null>(null);
export const selected = computed(() => {
  const { group, name } = selection.value ?? {};
  return cell.value.things.find((each) => each.group === group && each.name === name) ?? null;
});
/** The pose of the selected thing in its frame, from the start of a drag until that is answered. */
export const dragged = signal<number[] | null>(null);

/** The controller takes no other cell while the arm has a job. */
export const editable = computed(
  () => Boolean(control.value) && ["idle", "off"].includes(playback.value.phase),
);

export interface Teaching {
  what: "frame" | "tool";
  name: string;
  /** The joints at each. */
  touches: number[][];
  /** The name of the tool that made the first. */
  tool?: string;
}

export const teaching = signal<Teaching | null>(null);
