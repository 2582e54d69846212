// The form of each kind of thing. Its numbers are in the file's units.

import { type Field, list, valueAt } from "../controls/fields";
import type { Rule } from "../controls/number-field";
import { cell, type Group, scene, type Thing } from "../link/boards";

/** The names of the cell's things of a group, or of those that have a key. */
export const named = (group: Group, having?: string) =>
  cell.value.things
    .filter((each) => each.group === group && (!having || having in each.data))
    .map(({ name }) => name);

export function fieldsOf({ group, data, pose: placed }: Thing): Field[] {
  const { length, angle, metres } = cell.value.units;
  const [positive, whole]: Rule[] = [{ positive: true }, { range: [0, Infinity], whole: true }];
  const point = (key: string, name = "") =>
    list(key, ["X", "Y", "Z"].map((axis) => `${name} ${axis}`.trim()).join("|"), length, {}, 0);
  const size = (key: string, name: string) => ({
    key,
    label: `${name}, ${length}`,
    rule: positive,
  });
  const amount = (key: string, label: string): Field => ({
    ...{ key, label, usual: 0 },
    rule: { range: [0, Infinity] },
  });
  const choice = (key: string, label: string, choices: string[], none = "nothing") => ({
    ...{ key, label, choices, none },
  });
  const given = (...fields: Field[]) =>
    fields.filter(({ key }) => valueAt(data, key) !== undefined);

  const pose = [...point("xyz"), ...list("rpy", "Roll|Pitch|Yaw", angle, {}, 0)];
  const shape = given(
    ...list("box", "Length|Width|Height", length, positive),
    ...list("cylinder", "Radius|Length", length, positive),
    size("sphere", "Radius"),
  );
  if ("mesh" in data) shape.push({ key: "scale", label: "Scale", rule: positive, usual: 1 });
  const outputs = named("signals", "output");

  switch (group) {
    case "tools":
      return [
        ...pose,
        {
          ...choice("grips", "Grips by", ["vacuum", "fingers"]),
          also: (grips) => (grips ? {} : { output: null }),
        },
        {
          ...choice("output", "Output", outputs, "the usual"),
          also: () => ({ grips: data.grips ?? "vacuum" }),
        },
      ];
    case "frames":
      return "origin" in data
        ? [...point("origin", "Origin"), ...point("x", "On x:"), ...point("y", "On y:")]
        : pose;
    case "obstacles": {
      const by = valueAt(data, "opens.by") ?? [0, 0, Number((0.2 / metres).toPrecision(3))];
      const also = (when: unknown) => ({ "opens.by": when && by });
      const door = { ...choice("opens.when", "Opens on", named("signals")), also };
      return [...pose, ...shape, ...given(...point("opens.by", "Opens by")), door];
    }
    case "parts":
      return [
        ...(placed ? pose : []),
        ...shape,
        ...given(...list("grid", "Along x|Along y|Along z", "", whole), ...point("pitch", "Pitch")),
        amount("mass", "Mass, kg"),
      ];
    case "conveyors":
      return [
        ...point("from", "From"),
        ...point("to", "To"),
        { key: "speed", label: `Speed, ${length}/s`, rule: positive },
        amount("every", "Every, s"),
        amount("gap", `Gap, ${length}`),
        { key: "count", label: "Count", rule: { ...whole, optional: true } },
        choice("feeds", "Feeds", named("parts")),
        choice("runs", "Runs on", outputs, "always"),
      ];
  }
  const line = given(
    { key: "input", label: "Input", rule: whole },
    { key: "output", label: "Output", rule: whole },
  );
  if ("output" in data) return line;
  if ("sensor" in data) return [...point("sensor.xyz"), size("sensor.radius", "Radius"), ...line];
  const holders = [...named("tools", "grips"), ...(scene.value.gripper ? ["gripper"] : [])];
  const alone = (follows: unknown) => ({
    ...{ follows: null, holds: null, value: null },
    ...(!follows && { after: null }),
  });
  return [
    ...line,
    { ...choice("follows", "Follows", outputs), also: alone },
    { ...choice("holds", "On while held by", holders), also: () => alone(null) },
    ...("follows" in data ? [amount("after", "After, s")] : []),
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
