import { signal } from "@preact/signals";

export const showFrames = signal(false);
export const showTrace = signal(true);
export const handleMode = signal<"translate" | "rotate">("translate");
/** Counts the presses of Reset view. */
export const resets = signal(0);
