import { computed, signal } from "@preact/signals";
import { trouble } from "../link/boards";
import { lost } from "../link/socket";

export type Tab = "jog" | "kinematics" | "program" | "curves" | "runs";

export const tab = signal<Tab>("jog");

/** Whether what is shown of the arm may be out of date. */
export const stale = computed(() => lost.value || trouble.value !== null);
