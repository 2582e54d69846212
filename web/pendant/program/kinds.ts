// The form of each kind of step, and how a new one begins.

import { named } from "../cell/fields";
import { type Field, list, valueAt } from "../controls/fields";
import type { Rule } from "../controls/number-field";
import { type Program, program, type Step, type Units } from "../link/boards";

const DAY = 24 * 3600;
const WHOLE: Rule = { range: [0, Infinity], whole: true };
const SECONDS: Rule = { range: [0, DAY], positive: true, optional: true };

const rounded = (value: number) => Number(value.toPrecision(3));
const namesOf = (things: { name: string }[]) => things.map(({ name }) => name);
const number = (key: string, label: string, rule: Rule, usual?: number): Field => ({
  ...{ key, label, rule, usual },
});
const text = (key: string, label: string, optional = false): Field => ({
  ...{ key, label, layout: "wide" },
  rule: { text: true, optional },
});
const argumentsOf = (routine: unknown) =>
  program.value.routines.find(({ name }) => name === routine)?.takes ?? [];

/** Where the program has names of its own, any number may be an expression. */
export function fieldsOf(step: Step, units: Units): Field[] {
  const formula = step.names.length > 0;
  return plainFields(step, units).map((field) =>
    "rule" in field ? { ...field, rule: { ...field.rule, formula } } : field,
  );
}

function plainFields({ kind, fields, names }: Step, { length, angle, metres }: Units): Field[] {
  const { points, patterns, routines, variables } = program.value;
  const places = [...new Set([...namesOf(points), ...names, "home"])];
  const point = (key: string, label: string): Field => ({ key, label, choices: places });
  const timed = (field: Field) => (fields.duration ? { ...field, usual: undefined } : field);
  const share = timed(number("speed", "Speed, %", { range: [0, 100], positive: true }, 100));
  const speed = (usual: number, words?: string[]) =>
    number("speed", `Speed, ${length}/s`, { positive: true, words }, rounded(usual / metres));
  const distance = (key: string, name: string, usual: number) =>
    number(key, `${name}, ${length}`, { range: [0, Infinity], optional: true }, usual / metres);
  const [pace, to] = [timed(speed(0.25, ["max"])), point("to", "To")];
  const timing = [number("duration", "or Duration, s", SECONDS), distance("blend", "Blend", 0)];
  const offset = list("offset", "Offset X|Offset Y|Offset Z", length, {}, 0);
  const signal = (direction: string): Field[] => {
    const choices = named("signals", direction);
    const also = (name: unknown) => ({ number: name ? null : 0 });
    return [
      ...(choices.length || fields.signal
        ? [{ key: "signal", label: "Signal", choices, none: "by number", also }]
        : []),
      ...(fields.signal ? [] : [number("number", "Line", WHOLE)]),
      { key: "value", label: "Level", choices: [true, false], usual: true },
    ];
  };
  const wayOut = (key: string, label: string): Field => ({
    ...{ key, label, none: "fail" },
    choices: ["go on"],
  });

  switch (kind) {
    case "move_joint":
      return [to, share, ...timing, ...offset];
    case "move_free": {
      const upright = number("upright", `Upright, ${angle}`, { positive: true, optional: true });
      return [to, share, ...timing, distance("clearance", "Clearance", 0.005), upright, ...offset];
    }
    case "move_line": {
      const choices = named("signals", "input");
      const also = (name: unknown) => (name ? {} : { keep: null, on_miss: null });
      const until = { key: "until", label: "Until", choices, none: "its end", also };
      const keep = { key: "keep", label: "Keep it as", rule: { text: true, optional: true } };
      const guard = fields.until ? [until, keep, wayOut("on_miss", "On a miss")] : [until];
      return [to, pace, ...timing, ...offset, ...(choices.length || fields.until ? guard : [])];
    }
    case "move_arc":
      return [point("via", "Via"), to, pace, ...timing, ...offset];
    case "move_via":
    case "replay":
      return [share, ...timing];
    case "move_circle":
      return [number("angle", `Angle, ${angle}`, {}), pace, ...timing];
    case "move_spline":
      return [pace, ...timing];
    case "follow":
      return [
        text("drawing", "Drawing"),
        { key: "frame", label: "Frame", choices: named("frames"), none: "the program's" },
        { key: "output", label: "Output", choices: named("signals", "output"), none: "none" },
        { key: "unit", label: "Unit", choices: ["mm", "cm", "m", "in"], none: "the file's" },
        speed(0.05),
        number("scale", "Scale", { positive: true }, 1),
        number("rotate", `Rotate, ${angle}`, {}, 0),
        ...offset,
        distance("lift", "Lift", 0.01),
        distance("tolerance", "Tolerance", 2e-5),
      ];
    case "gripper":
      return [{ key: "gripper", label: "Action", choices: ["open", "close"] }];
    case "wait":
      return [number("wait", "Seconds", { range: [0, DAY] })];
    case "set_output":
      return [
        ...signal("output"),
        number("distance", `On the path, ${length}`, { optional: true }),
        number("time", "or at, s", { optional: true }),
      ];
    case "wait_input":
      return [
        ...signal("input"),
        number("timeout", "Timeout, s", SECONDS),
        ...(fields.timeout ? [wayOut("on_timeout", "On timeout")] : []),
      ];
    case "payload":
      return [number("payload", "Kilograms", { range: [0, Infinity] })];
    case "repeat":
      return [number("times", "Times", WHOLE)];
    case "if":
    case "while":
      return [text("when", "When")];
    case "for_each":
      return [
        { key: "name", label: "Each", rule: { text: true } },
        { key: "in", label: "In", choices: namesOf(patterns) },
        { key: "index", label: "Counted by", rule: { text: true, optional: true } },
      ];
    case "set": {
      const all = new Set([...Object.keys(fields), ...namesOf(variables)]);
      return [...all].map((name) => text(name, `${name} becomes`, true));
    }
    case "call": {
      const also = (routine: unknown) => ({ with: callOf(routine).with });
      return [
        { key: "routine", label: "Routine", choices: namesOf(routines), also },
        ...argumentsOf(fields.routine).map((name) => text(`with.${name}`, `With ${name}`)),
      ];
    }
    case "leave":
      return [{ key: "leave", label: "Leave the", choices: ["loop", "routine", "program"] }];
    case "message":
    case "fail":
      return [text(kind, "Text, with any expressions in {braces}")];
    case "routine":
      return [text("takes", "Takes, with commas between", true)];
  }
  return [];
}

function callOf(routine: unknown) {
  const given = argumentsOf(routine).map((name) => [name, "home"]);
  return { routine, with: given.length ? Object.fromEntries(given) : null };
}

/** By kind, its label and its value. One that needs what the program lacks has none. */
export function freshSteps({ points, patterns, routines, variables }: Program, units: Units) {
  const [to, via] = [-1, -2].map((place) => points.at(place)?.name ?? "home");
  const [speed, variable] = [rounded(0.1 / units.metres), variables[0]?.name];
  const line = (direction: string) => {
    const [signal] = named("signals", direction);
    return { ...(signal ? { signal } : { number: 0 }), value: true };
  };
  const taken = new Set(program.value.steps.flatMap(({ fields }) => fields.name));
  const name = ["place", ...Array.from(taken, (_, i) => `place${i + 2}`)].find(
    (n) => !taken.has(n),
  );
  const when = named("signals", "input")[0] ?? "holding";
  const all: Record<string, [string, unknown]> = {
    move_joint: ["Joint move", { to, speed: 50 }],
    move_line: ["Line", { to, speed }],
    move_arc: ["Arc", { via, to, speed }],
    move_free: ["Free move", { to, speed: 50 }],
    follow: ["Follow a drawing…", {}],
    gripper: ["Gripper", "close"],
    wait: ["Wait", 1],
    set_output: ["Set output", line("output")],
    wait_input: ["Wait for input", { ...line("input"), timeout: 10 }],
    payload: ["Payload", 0],
    repeat: ["Repeat", { times: 2, steps: [] }],
    if: ["If", { when }],
    while: ["While", { when }],
    for_each: ["For each", patterns[0] && { name, in: patterns[0].name }],
    set: ["Set a variable", variable && { [variable]: variable }],
    call: ["Call a routine", routines[0] && callOf(routines[0].name)],
    leave: ["Leave", "program"],
    message: ["Message", "Hello"],
    fail: ["Fail", "It went wrong"],
  };
  return all;
}

/** How fast a move goes, and its blend; or what the steps inside another are for. */
export function manner(step: Step, units: Units): string {
  const { duration, blend, on_timeout, on_miss } = step.fields;
  if (on_timeout || on_miss) return on_timeout ? "on timeout:" : "on a miss:";
  if (!/^(move_|replay|follow)/.test(step.kind)) return "";
  const field = plainFields(step, units).find(({ key }) => key === "speed");
  const speed = valueAt(step.fields, "speed") ?? field?.usual;
  const pace = speed === "max" ? "top speed" : `${speed} ${field?.label.split(", ")[1]}`;
  return (duration ? `in ${duration} s` : pace) + (blend ? `, blend ${blend}` : "");
}
