// The fields and buttons of the selected step.

import { attempt, Button } from "../controls/button";
import { Choice } from "../controls/choice";
import { NumberField, type Rule, read } from "../controls/number-field";
import { playback, program, type Step } from "../link/boards";
import { reason } from "../link/socket";
import { editable, send } from "./document";
import { type Field, valueIn } from "./kinds";
import { canPress, run } from "./playback";
import { entries, select, selection } from "./state";

const PATHS = [
  ["move_joint", "joint"],
  ["move_line", "line"],
] as const;

const word = (value: unknown) =>
  typeof value === "boolean"
    ? value
      ? "on"
      : "off"
    : typeof value === "object"
      ? "a given place"
      : String(value);

export function Form({ step, fields }: { step: Step; fields: Field[] }) {
  const { number, kind } = step;
  const move = (by: number) =>
    send<string>("move_step", () => ({ number: selection.value, by }), select);
  return (
    <div class="form">
      <fieldset class="fields" disabled={!editable.value}>
        {PATHS.some(([path]) => path === kind) && (
          <div class="field">
            <small>Path</small>
            <Choice<string>
              label="Path"
              value={kind}
              options={[...PATHS]}
              onChoose={(kind) =>
                attempt(() => send("set_path", () => ({ number, kind }), forgetEntries))
              }
            />
          </div>
        )}
        {fields.map((field) =>
          "rule" in field ? (
            <Entry key={field.key} step={step} field={field} />
          ) : (
            <Selection key={field.key} step={step} field={field} />
          ),
        )}
      </fieldset>
      <div class="row even">
        <Button
          class="small"
          label="Up"
          repeats
          disabled={!editable.value}
          onPress={() => move(-1)}
        >
          ↑ Up
        </Button>
        <Button
          class="small"
          label="Down"
          repeats
          disabled={!editable.value}
          onPress={() => move(1)}
        >
          ↓ Down
        </Button>
        <Button
          class="small"
          disabled={!canPress("run_from")}
          onPress={() => run({ first: number })}
        >
          {playback.value.own ? "Restart here" : "Run from here"}
        </Button>
        <Button
          class="small"
          disabled={!editable.value}
          onPress={() =>
            send(
              "delete_step",
              () => ({ number }),
              () => select(null),
            )
          }
        >
          Delete
        </Button>
      </div>
    </div>
  );
}

function forgetEntries() {
  entries.value = {};
}

function Selection({ step, field }: { step: Step; field: Extract<Field, { choices: unknown }> }) {
  const { key, label, choices } = field;
  const now = valueIn(step, field);
  const offered =
    choices === "points" ? [...program.value.points.map(({ name }) => name), "home"] : choices;
  const set = (value: unknown) => send("set_field", () => ({ number: step.number, key, value }));
  return (
    <div class="field">
      <small>{label}</small>
      <Choice<unknown>
        label={label}
        value={now}
        options={[...new Set([...offered, now])].map((each) => [each, word(each)])}
        onChoose={(value) => attempt(() => set(value))}
      />
    </div>
  );
}

function Entry({ step, field }: { step: Step; field: Extract<Field, { rule: Rule }> }) {
  const { key, label } = field;
  const [entry, stated] = [entries.value[key], valueIn(step, field)];
  const rule = { ...field.rule, optional: field.rule.optional || stated === undefined };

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
    send(
      "set_field",
      () => ({ number: step.number, key, value: reading.value }),
      () => settle(),
    ).catch((error) => settle(reason(error).split(": ").at(-1)));
  }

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
