// The form of each kind of thing. Its numbers are in the file's units.

import type { Rule } from "../controls/number-field";
import { type Cell, type Group, scene, type Thing } from "../link/boards";

export type Values = Record<string, unknown>;

/** A key is like `box` or `sensor.radius`. With several labels, its value is a list. */
export type Field = { key: string } & (
  | { labels: string[]; rule: Rule; usual?: number }
  | { label: string; none: string; choices: string[]; also?(chosen: string | null): Values }
);

export const valueAt = ({ data }: Thing, key: string) =>
  key.split(".").reduce<unknown>((outer, name) => (outer as Values | undefined)?.[name], data);

export function fieldsOf(thing: Thing, { units, things }: Cell): Field[] {
  const [{ length, angle, metres }, { group, data }] = [units, thing];
  const named = (of: Group, having?: string) =>
    things
      .filter((each) => each.group === of && (!having || having in each.data))
      .map(({ name }) => name);
  const numbers = (key: string, names: string, unit: string, rule: Rule = {}, usual?: number) => ({
    key,
    labels: names.split("|").map((name) => (unit ? `${name}, ${unit}` : name)),
    rule,
    usual,
  });
  const point = (key: string, name = "") =>
    numbers(key, ["X", "Y", "Z"].map((axis) => `${name} ${axis}`.trim()).join("|"), length, {}, 0);
  const size = (key: string, names: string) => numbers(key, names, length, { positive: true });
  const amount = (key: string, name: string, unit: string) =>
    numbers(key, name, unit, { range: [0, Infinity] }, 0);
  const whole: Rule = { range: [0, Infinity], whole: true };
  const choice = (key: string, label: string, choices: string[], none = "nothing") => ({
    ...{ key, label, choices, none },
  });
  const given = (...fields: Field[]) =>
    fields.filter(({ key }) => valueAt(thing, key) !== undefined);

  const pose = [point("xyz"), numbers("rpy", "Roll|Pitch|Yaw", angle, {}, 0)];
  const shape = given(
    size("box", "Length|Width|Height"),
    size("cylinder", "Radius|Length"),
    size("sphere", "Radius"),
  );
  if ("mesh" in data) shape.push(numbers("scale", "Scale", "", { positive: true }, 1));
  const outputs = named("signals", "output");

  switch (group) {
    case "tools":
      return [
        ...pose,
        choice("grips", "Grips by", ["vacuum", "fingers"]),
        choice("output", "Output", outputs, "the usual"),
      ];
    case "frames":
      return "origin" in data
        ? [point("origin", "Origin"), point("x", "On x:"), point("y", "On y:")]
        : pose;
    case "obstacles": {
      const by = valueAt(thing, "opens.by") ?? [0, 0, Number((0.2 / metres).toPrecision(3))];
      const also = (when: string | null) => ({ "opens.by": when && by });
      const door = { ...choice("opens.when", "Opens on", named("signals")), also };
      return [...pose, ...shape, ...given(point("opens.by", "Opens by")), door];
    }
    case "parts":
      return [
        ...(thing.pose ? pose : []),
        ...shape,
        ...given(numbers("grid", "Along x|Along y|Along z", "", whole), point("pitch", "Pitch")),
        amount("mass", "Mass", "kg"),
      ];
    case "conveyors":
      return [
        point("from", "From"),
        point("to", "To"),
        numbers("speed", "Speed", `${length}/s`, { positive: true }),
        amount("every", "Every", "s"),
        amount("gap", "Gap", length),
        numbers("count", "Count", "", { ...whole, optional: true }),
        choice("feeds", "Feeds", named("parts")),
        choice("runs", "Runs on", outputs, "always"),
      ];
  }
  const line = given(numbers("input", "Input", "", whole), numbers("output", "Output", "", whole));
  if ("output" in data) return line;
  if ("sensor" in data) return [point("sensor.xyz"), size("sensor.radius", "Radius"), ...line];
  const holders = [...named("tools", "grips"), ...(scene.value.gripper ? ["gripper"] : [])];
  const alone = (chosen: string | null) => ({
    ...{ follows: null, holds: null, value: null },
    ...(!chosen && { after: null }),
  });
  return [
    ...line,
    { ...choice("follows", "Follows", outputs), also: alone },
    { ...choice("holds", "On while held by", holders), also: () => alone(null) },
    ...("follows" in data ? [amount("after", "After", "s")] : []),
  ];
}

/** What a thing is, in a word or two. */
export function summary({ group, data }: Thing): string {
  const shape = ["box", "cylinder", "sphere"].find((key) => key in data) ?? data.mesh;
  const line = "output" in data ? `output ${data.output}` : `input ${data.input}`;
  const what = {
    tools: "tool",
    frames: "frame",
    obstacles: "opens" in data ? "door" : String(shape),
    parts: "part",
    conveyors: "conveyor",
    signals: "sensor" in data ? `sensor, ${line}` : line,
  }[group];
  return data.frame ? `${what} in ${data.frame}` : what;
}
