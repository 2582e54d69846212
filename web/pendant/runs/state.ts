// Past runs. Any process may record one, so the list is asked for anew while it is in view.

import { computed, effect, signal } from "@preact/signals";
import { ask, reason } from "../link/socket";
import { tab } from "../shell/state";

export interface Run {
  id: number;
  name: string | null;
  title: string;
  started: string;
  duration: number;
  loops: string[];
  outcome: string | null;
}

const PERIOD = 1000; // ms

export const runs = signal<Run[] | null>(null);
export const problem = signal("");
/** Until one is ticked, the newest counts as that. */
export const ticks = signal<number[] | null>(null);
export const ticked = computed(() =>
  (runs.value ?? []).filter(({ id }, i) => ticks.value?.includes(id) ?? i === 0).reverse(),
);
export const reported = signal<number[]>([]);

export async function refresh() {
  try {
    const listed = await ask<Run[]>("runs");
    if (JSON.stringify(listed) !== JSON.stringify(runs.value)) runs.value = listed;
    problem.value = "";
  } catch (error) {
    problem.value = reason(error);
  }
}

effect(() => {
  if (tab.value !== "runs") return;
  let open = true;
  const poll = () => open && refresh().then(() => setTimeout(poll, PERIOD));
  poll();
  return () => {
    open = false;
    reported.value = [];
  };
});
