// The fields and buttons of the selected row: a step, or the head of a routine.

import { Button } from "../controls/button";
import { type Field, Fields, type Values } from "../controls/fields";
import { playback, type Step } from "../link/boards";
import { editable, send } from "./document";
import { canPress, run } from "./playback";
import { entries, select, selection } from "./state";

const PATHS = ["joint", "line", "free"];
const PATH: Field = { key: "path", label: "Path", choices: PATHS };

export function Form({ step, fields }: { step: Step; fields: Field[] }) {
  const { number, kind } = step;
  const path = kind.replace("move_", "");
  if (kind === "else") return null;
  const set = (values: Values, then?: () => void) =>
    kind === "routine"
      ? send("set_takes", () => ({ name: number, takes: values.takes }), then)
      : send("set_fields", () => ({ number, values }), then);
  const setPath = ({ path }: Values) =>
    send(
      "set_path",
      () => ({ number, kind: `move_${path}` }),
      () => {
        entries.value = {};
      },
    );
  const remove = () =>
    send(
      kind === "routine" ? "undefine" : "delete_step",
      () => (kind === "routine" ? { group: "routines", name: number } : { number }),
      () => select(null),
    );
  return (
    <div class="form">
      <fieldset class="fields" disabled={!editable.value}>
        {PATHS.includes(path) && (
          <Fields fields={[PATH]} data={{ path }} entries={entries} set={setPath} />
        )}
        <Fields {...{ fields, entries, set }} data={step.fields} />
      </fieldset>
      <div class="row even">
        {kind !== "routine" && <StepButtons number={number} />}
        <Button class="small" disabled={!editable.value} onPress={remove}>
          Delete
        </Button>
      </div>
    </div>
  );
}

function StepButtons({ number }: { number: string }) {
  const move = (by: number) =>
    send<string>("move_step", () => ({ number: selection.value, by }), select);
  return (
    <>
      <Button class="small" label="Up" repeats disabled={!editable.value} onPress={() => move(-1)}>
        ↑ Up
      </Button>
      <Button class="small" label="Down" repeats disabled={!editable.value} onPress={() => move(1)}>
        ↓ Down
      </Button>
      <Button class="small" disabled={!canPress("run_from")} onPress={() => run({ first: number })}>
        {playback.value.own ? "Restart here" : "Run from here"}
      </Button>
    </>
  );
}
