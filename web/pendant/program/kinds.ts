// The form of each kind of step, and how a new one begins.

import type { Rule } from "../controls/number-field";
import type { Step, Units } from "../link/boards";

export type Field = { key: string; label: string } & (
  | { choices: "points" | (string | boolean)[]; usual?: string | boolean }
  | { rule: Rule; usual?: string }
);

interface Kind {
  label?: string;
  fields: Field[];
  /** Given the last two points. With none, the kind is not offered. */
  fresh?(to: string, via: string): unknown;
}

const DAY = 24 * 3600;
const rounded = (value: number) => Number(value.toPrecision(3));

export function kinds({ length, angle, metres }: Units): Record<string, Kind> {
  const point = (key: string, label: string): Field => ({ key, label, choices: "points" });
  const number = (key: string, label: string, rule: Rule, usual?: string): Field => ({
    key,
    label,
    rule,
    usual,
  });
  const seconds: Rule = { range: [0, DAY], positive: true, optional: true };
  const timing = [
    number("duration", "or Duration, s", seconds),
    number("blend", `Blend, ${length}`, { range: [0, Infinity], optional: true }, "0"),
  ];
  const share = number("speed", "Speed, %", { range: [0, 100], positive: true }, "100");
  const pace = number(
    "speed",
    `Speed, ${length}/s`,
    { positive: true, words: ["max"] },
    String(rounded(0.25 / metres)),
  );
  const [to, speed] = [point("to", "To"), rounded(0.1 / metres)];
  const signal: Field[] = [
    number("number", "Line", { range: [0, Infinity], whole: true }),
    { key: "value", label: "Level", choices: [true, false], usual: true },
  ];
  return {
    move_joint: {
      label: "Joint move",
      fields: [to, share, ...timing],
      fresh: (to) => ({ to, speed: 50 }),
    },
    move_line: { label: "Line", fields: [to, pace, ...timing], fresh: (to) => ({ to, speed }) },
    move_arc: {
      label: "Arc",
      fields: [point("via", "Via"), to, pace, ...timing],
      fresh: (to, via) => ({ via, to, speed }),
    },
    move_via: { fields: [share, ...timing] },
    move_circle: { fields: [number("angle", `Angle, ${angle}`, {}), pace, ...timing] },
    move_spline: { fields: [pace, ...timing] },
    replay: { fields: [share, ...timing] },
    gripper: {
      label: "Gripper",
      fields: [{ key: "gripper", label: "Action", choices: ["open", "close"] }],
      fresh: () => "close",
    },
    wait: {
      label: "Wait",
      fields: [number("wait", "Seconds", { range: [0, DAY] })],
      fresh: () => 1,
    },
    set_output: { label: "Set output", fields: signal, fresh: () => ({ number: 0, value: true }) },
    wait_input: {
      label: "Wait for input",
      fields: [...signal, number("timeout", "Timeout, s", seconds)],
      fresh: () => ({ number: 0, value: true, timeout: 10 }),
    },
    payload: {
      label: "Payload",
      fields: [number("payload", "Kilograms", { range: [0, Infinity] })],
      fresh: () => 0,
    },
    repeat: {
      label: "Repeat",
      fields: [number("times", "Times", { range: [0, Infinity], whole: true })],
      fresh: () => ({ times: 2, steps: [] }),
    },
  };
}

/** What a field holds. A key that is left out shows the value that then counts. */
export function valueIn({ fields }: Step, { key, usual }: Field) {
  return fields[key] ?? (key === "speed" && fields.duration ? undefined : usual);
}

/** How fast a move goes, and its blend. */
export function manner(step: Step, fields: Field[] = []): string {
  const field = fields.find(({ key }) => key === "speed");
  if (!field) return "";
  const [speed, { duration, blend }] = [valueIn(step, field), step.fields];
  const pace = speed === "max" ? "top speed" : `${speed} ${field.label.split(", ")[1]}`;
  return (duration ? `in ${duration} s` : pace) + (blend ? `, blend ${blend}` : "");
}
