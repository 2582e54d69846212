// Hold-to-move keys. The arm brakes by itself 0.2 s after the last command.

import { computed, effect, signal } from "@preact/signals";
import { attempt } from "../controls/button";
import { control, controller, frames } from "../link/boards";
import { ask, complain, lost } from "../link/socket";

export type Axes = "joints" | "base" | "frame" | "tool";

export interface Key {
  axes: Axes;
  axis: number;
  sense: -1 | 1;
}

const REPEAT = 50; // ms

export const speed = signal(40);
/** In millimetres or degrees. With 0, a key moves the arm for as long as it is held. */
export const step = signal(0);
export const chosenAxes = signal<Axes>("frame");
export const toolAxes = computed(() =>
  chosenAxes.value === "base" && !frames.value.ownFrame ? "frame" : chosenAxes.value,
);
export const held = signal<{ name: string; timer: number } | null>(null);

export function release() {
  if (!held.peek()) return;
  clearInterval(held.peek()?.timer);
  held.value = null;
  ask("release").catch(() => {}); // it brakes anyway
}

/** The repeats come from this thread, so they end if it can no longer see the key let go. */
export function push(name: string, key: Key) {
  release();
  const command = { ...key, press: String(Math.random()), step: step.value || null };
  const send = () =>
    ask("jog", { ...command, speed: speed.value / 100 }).catch((error) => {
      release();
      complain(error);
    });
  attempt(send);
  if (!command.step) held.value = { name, timer: setInterval(send, REPEAT) };
}

for (const event of ["blur", "pagehide", "visibilitychange", "pointerup"]) {
  addEventListener(event, release);
}
effect(() => {
  if (!control.value || (lost.value && controller.peek().hardware !== "fake")) release();
});
