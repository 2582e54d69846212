// Numbers and messages as people read and type them.

import type { Posture } from "../link/boards";

export const POSE_NAMES = ["X", "Y", "Z", "Roll", "Pitch", "Yaw"];

/** A zero has no sign: there it would flicker. */
export const fixed = (value: number, digits = 1) =>
  value.toFixed(digits).replace(/^-(?=0\.?0*$)/, "");

/** Nor has a half turn. */
export const angle = (degrees: number, digits = 1) =>
  fixed(degrees, digits).replace(/^-(?=180\.?0*$)/, "");

/** With no trailing zeros. */
export const brief = (value: number, digits = 3) => String(Number(value.toFixed(digits)));

/** A name keeps its letter case, even at the start. */
export const sentence = (text: string) =>
  (/^(the|a|an|it|its|there|that|this|no|another|only|add|mend|reset) /.test(text)
    ? text[0].toUpperCase() + text.slice(1)
    : text) + (/[.?]$/.test(text) ? "" : ".");

export const singularityText = ({ kind, distance, near }: Posture["singularity"]) =>
  `${near ? "Near" : "Clear of"} ${kind === "arm" ? "a" : kind} singularity: ${fixed(100 * distance, 0)} %`;
