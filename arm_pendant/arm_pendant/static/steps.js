// How each kind of step is worded, begun and edited.

import { make, option } from "./dom.js";

const TO = ["to", "To", "point"], SHARE = ["speed", "Speed, %"], PACE = ["speed", "Speed, mm/s"], BLEND = ["blend", "Blend, mm"];
const LINE = ["number", "Line"], LEVEL = ["value", "Level", [true, false]];

// A field is [key, label, choices]. With no key it is the step's whole value; with no choices, a number.
const KINDS = {
  move_joint: { label: "Joint move", fields: [TO, SHARE, BLEND], fresh: (to) => ({ to, speed: 50 }) },
  move_line: { label: "Line", fields: [TO, PACE, BLEND], fresh: (to) => ({ to }) },
  move_arc: { label: "Arc", fields: [["via", "Via", "point"], TO, PACE, BLEND], fresh: (to, via) => ({ via, to }) },
  move_via: { label: "Via move", fields: [SHARE, BLEND] },
  move_circle: { label: "Circle", fields: [["angle", "Angle"], PACE, BLEND] },
  move_spline: { label: "Spline", fields: [PACE, BLEND] },
  replay: { label: "Replay", fields: [SHARE, BLEND] },
  gripper: { label: "Gripper", fields: [[null, "Action", ["open", "close"]]], fresh: () => "close" },
  wait: { label: "Wait", unit: " s", fields: [[null, "Seconds"]], fresh: () => 1 },
  set_output: { label: "Set output", fields: [LINE, LEVEL], fresh: () => ({ number: 0, value: true }) },
  wait_input: { label: "Wait for input", fields: [LINE, LEVEL, ["timeout", "Timeout, s"]], fresh: () => ({ number: 0, value: true, timeout: 10 }) },
  payload: { label: "Payload", unit: " kg", fields: [[null, "Kilograms"]], fresh: () => 0 },
  repeat: { label: "Repeat", fields: [["times", "Times"]], fresh: () => ({ times: 2, steps: [] }) },
};

export const addable = () => Object.entries(KINDS).filter(([, kind]) => kind.fresh).map(([name, kind]) => option(name, kind.label));

export function freshStep(kind, points) {
  return { [kind]: KINDS[kind].fresh(points.at(-1) ?? "home", points.at(-2) ?? "home") };
}

const word = (value) => (typeof value === "boolean" ? (value ? "on" : "off") : typeof value === "object" ? "a given place" : String(value));

// What it does, and how.
export function describe({ kind, value }, unit) {
  const { label, fields } = KINDS[kind];
  if (typeof value !== "object") return [`${label} ${value}${KINDS[kind].unit ?? ""}`, ""];
  const phrases = { via: "via #", to: "to #", times: "# times", number: "#", value: "#" };
  const what = Object.entries(phrases).filter(([key]) => key in value).map(([key, phrase]) => phrase.replace("#", () => word(value[key])));
  const speed = value.speed === "max" ? "top speed" : value.speed && `${value.speed} ${fields.includes(SHARE) ? "%" : `${unit}/s`}`;
  const how = [speed, value.duration && `${value.duration} s`, value.blend && `blend ${value.blend}`];
  return [[label, ...what].join(" "), how.filter(Boolean).join(", ")];
}

// `onChange` gets the whole new step. What has no field here stays as it is.
export function fields({ kind, value }, unit, points, onChange) {
  const inputs = KINDS[kind].fields.map(([key, label, choices]) => {
    const old = key ? value[key] : value;
    const offered = choices && [...new Set([...(choices === "point" ? [...points, "home"] : choices), old].filter((each) => each !== undefined))];
    const input = offered
      ? make("select", {}, ...offered.map((each) => Object.assign(option(word(each)), { selected: each === old })))
      : make("input", { value: old ?? "", inputMode: "decimal" });
    input.onchange = () => {
      const typed = input.value.trim() || undefined;
      const entered = offered ? offered[input.selectedIndex] : Number.isFinite(Number(typed)) ? Number(typed) : typed;
      onChange({ [kind]: key ? { ...value, [key]: entered } : entered });
    };
    return make("label", {}, make("small", {}, label.replace("mm", unit)), Object.assign(input, { name: key ?? kind }));
  });
  if (!["move_joint", "move_line"].includes(kind)) return inputs;
  const path = make("select", { name: "path" }, option("move_joint", "joint"), option("move_line", "line"));
  // A joint move's speed is a share, and a line's is a length per second.
  const shared = { ...value, speed: undefined, profile: undefined, angular_speed: undefined };
  Object.assign(path, { value: kind, onchange: () => onChange({ [path.value]: shared }) });
  return [make("label", {}, make("small", {}, "Path"), path), ...inputs];
}
