// The fields and buttons of the selected thing.

import { useSignal } from "@preact/signals";
import { attempt, Button } from "../controls/button";
import { Choice } from "../controls/choice";
import { NumberField, read } from "../controls/number-field";
import { cell, type Thing } from "../link/boards";
import { reason } from "../link/socket";
import { type Field, fieldsOf, type Values, valueAt } from "./fields";
import { editable, selected, send } from "./state";
import { beginTeaching } from "./teaching";

const NONE = "-";

const set = ({ group, name }: Thing, values: () => Values, then?: () => void) =>
  send("set_thing", () => ({ group, name, values: values() }), then);

export function Form({ thing }: { thing: Thing }) {
  const { group, name } = thing;
  const taught = group === "frames" ? "frame" : group === "tools" ? "tool" : null;
  return (
    <fieldset class="form" disabled={!editable.value}>
      <div class="fields">
        {fieldsOf(thing, cell.value).map((field) =>
          "labels" in field ? (
            field.labels.map((label, i) => <Entry key={label} {...{ thing, field, i }} />)
          ) : (
            <Selection key={field.key} thing={thing} field={field} />
          ),
        )}
        {thing.pose && <InFrame thing={thing} />}
      </div>
      <div class="row even">
        {taught && (
          <Button class="small" onPress={() => beginTeaching(taught, name)}>
            Teach by touches
          </Button>
        )}
        <Button class="small" onPress={() => send("delete_thing", () => ({ group, name }))}>
          Delete
        </Button>
      </div>
    </fieldset>
  );
}

function Names(props: {
  label: string;
  value: unknown;
  none: string;
  choices: string[];
  onChoose(name: string | null): unknown;
}) {
  const { label, value, none, choices, onChoose } = props;
  const names = [...new Set(value ? [...choices, String(value)] : choices)];
  return (
    <div class="field">
      <small>{label}</small>
      <Choice<string>
        label={label}
        value={String(value ?? NONE)}
        options={[[NONE, none], ...names.map((name) => [name, name] as const)]}
        onChoose={(name) => attempt(() => onChoose(name === NONE ? null : name))}
      />
    </div>
  );
}

function InFrame({ thing }: { thing: Thing }) {
  const { group, name } = thing;
  const others = cell.value.frames.filter((each) => group !== "frames" || each.name !== name);
  return (
    <Names
      label="In the frame"
      value={valueAt(thing, group === "signals" ? "sensor.frame" : "frame")}
      none="world"
      choices={others.map(({ name }) => name)}
      onChoose={(frame) => send("set_frame_of", () => ({ group, name, frame }))}
    />
  );
}

function Selection({ thing, field }: { thing: Thing; field: Extract<Field, { none: string }> }) {
  const { key, label, none, choices, also } = field;
  return (
    <Names
      {...{ label, none, choices }}
      value={valueAt(thing, key)}
      onChoose={(name) => set(thing, () => ({ ...also?.(name), [key]: name }))}
    />
  );
}

interface EntryProps {
  thing: Thing;
  field: Extract<Field, { labels: unknown }>;
  i: number;
}

function Entry({ thing, field: { key, labels, rule, usual }, i }: EntryProps) {
  /** Until the cell has it. */
  const typed = useSignal<{ text: string; sent?: boolean; refusal?: string } | null>(null);
  const numbersOf = (of: Thing): unknown[] => [valueAt(of, key) ?? labels.map(() => usual)].flat();

  function finish() {
    const reading = typed.value && !typed.value.sent && read(typed.value.text, rule);
    if (!typed.value || !reading || !("value" in reading)) return;
    const mine = { ...typed.value, sent: true };
    typed.value = mine;
    const settle = (refusal?: string) => {
      if (typed.value === mine) typed.value = refusal ? { ...mine, refusal } : null;
    };
    // The others of its list are read when its turn comes, as an edit before it may change them.
    const values = () => {
      const now = selected.value;
      const same = now?.group === thing.group && now.name === thing.name;
      const list = numbersOf(same ? now : thing).with(i, reading.value);
      return { [key]: labels.length > 1 ? list : list[0] };
    };
    set(thing, values, () => settle()).catch((error) => settle(reason(error).split(": ").at(-1)));
  }

  return (
    <div class={labels.length > 1 && !i ? "first" : ""}>
      <NumberField
        label={labels[i]}
        text={typed.value?.text ?? String(numbersOf(thing)[i] ?? "")}
        rule={rule}
        refusal={typed.value?.refusal}
        onText={(text) => {
          typed.value = { text };
        }}
        onDone={finish}
      />
    </div>
  );
}
