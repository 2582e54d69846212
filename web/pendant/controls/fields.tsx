// The fields of a form on some entry of a file. Each change is sent when it is done.

import type { Signal } from "@preact/signals";
import { reason } from "../link/socket";
import { attempt } from "./button";
import { Choice } from "./choice";
import { NumberField, type Rule, read } from "./number-field";

/** By key. Null leaves one out. */
export type Values = Record<string, unknown>;

/** A key is a path, like `speed`, `sensor.radius` or `xyz.2`. */
export type Field = {
  key: string;
  label: string;
  /** What counts if it is left out. */
  usual?: unknown;
  /** It begins a row, or has one to itself. */
  layout?: "first" | "wide";
} & (
  | { rule: Rule }
  | {
      choices: unknown[];
      /** What leaving it out is called, if that is offered. */
      none?: string;
      /** What must change with it. */
      also?(chosen: unknown): Values;
    }
);

/** What is typed, by key, until the file has it. */
export type Entries = Signal<Record<string, { text: string; wrong: boolean; refusal?: string }>>;

export const valueAt = (data: unknown, key: string) =>
  key.split(".").reduce((outer, name) => (outer as Values | undefined)?.[name], data);

/** A field for each number of a list. `names` has a bar between two. */
export const list = (key: string, names: string, unit: string, rule: Rule = {}, usual?: number) =>
  names.split("|").map(
    (name, i): Field => ({
      ...{ key: `${key}.${i}`, label: unit ? `${name}, ${unit}` : name, rule, usual },
      layout: i ? undefined : "first",
    }),
  );

interface Props {
  data: unknown;
  entries: Entries;
  set(values: Values, then?: () => void): Promise<unknown>;
}

export function Fields({ fields, ...rest }: Props & { fields: Field[] }) {
  return (
    <>
      {fields.map((field) => (
        <div key={field.key} class={field.layout}>
          {"rule" in field ? <Entry field={field} {...rest} /> : <Pick field={field} {...rest} />}
        </div>
      ))}
    </>
  );
}

function word(value: unknown) {
  if (typeof value === "boolean") return value ? "on" : "off";
  return typeof value === "object" ? "as in the text" : String(value);
}

function Pick({ field, data, set }: Props & { field: Extract<Field, { choices: unknown }> }) {
  const { key, label, choices, none, usual, also } = field;
  const now = valueAt(data, key) ?? usual ?? null;
  const offered = [...(none ? [null] : []), ...choices];
  if (!offered.some((each) => String(each) === String(now))) offered.push(now);
  return (
    <div class="field">
      <small>{label}</small>
      <Choice<unknown>
        label={label}
        value={now}
        options={offered.map((each) => [each, each === null ? (none ?? "") : word(each)])}
        onChoose={(value) => attempt(() => set({ ...also?.(value), [key]: value }))}
      />
    </div>
  );
}

function Entry({ field, data, entries, set }: Props & { field: Extract<Field, { rule: Rule }> }) {
  const { key, label, usual } = field;
  const [entry, stated] = [entries.value[key], valueAt(data, key) ?? usual];
  const rule = { ...field.rule, optional: field.rule.optional || stated === undefined };
  if (typeof stated === "string" && "problem" in read(stated, rule)) rule.formula = true;

  function type(text: string) {
    entries.value = { ...entries.value, [key]: { text, wrong: "problem" in read(text, rule) } };
  }

  function finish() {
    const mine = entries.value[key];
    const reading = mine && read(mine.text, rule);
    if (!reading || !("value" in reading) || mine.refusal) return;
    const settle = (refusal?: string) => {
      const { [key]: now, ...others } = entries.value;
      if (now !== mine) return;
      entries.value = refusal ? { ...others, [key]: { ...mine, wrong: true, refusal } } : others;
    };
    set({ [key]: reading.value }, () => settle()).catch((error) =>
      settle(reason(error).split(": ").at(-1)),
    );
  }

  if (typeof stated === "object") return <small>{label}: as in the text</small>;
  return (
    <NumberField
      label={label}
      text={entry?.text ?? String(stated ?? "")}
      rule={rule}
      refusal={entry?.refusal}
      onText={type}
      onDone={finish}
    />
  );
}
