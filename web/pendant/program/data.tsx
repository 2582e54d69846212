// The program's variables and patterns, and what its run has said.

import { Fragment } from "preact";
import { named } from "../cell/fields";
import { Button } from "../controls/button";
import { Menu } from "../controls/choice";
import { type Field, Fields, list } from "../controls/fields";
import { askForName } from "../controls/question";
import { type Defined, messages, playback, program, type Units, variables } from "../link/boards";
import { editable, send } from "./document";
import { datum, entries, part, select } from "./state";

type Group = "variables" | "patterns" | "routines";

export function define(group: Group) {
  const what = group.slice(0, -1);
  async function take(typed: string) {
    const name = typed.trim();
    await send("define", () => ({ group, name }));
    if (group === "routines") select(name);
    else datum.value = `${group} ${name}`;
    part.value = group === "routines" ? "Steps" : "Data";
  }
  return askForName(`New ${what}`, { label: "Name", name: "", action: "Add", take });
}

export const AddDatum = () => (
  <Menu<Group>
    id="add-datum"
    label="Add data"
    disabled={!editable.value}
    text="Add"
    options={[
      ["variables", "Variable"],
      ["patterns", "Pattern, from here"],
    ]}
    onChoose={define}
  />
);

function fieldsOf(group: Group, { data }: Defined, { length, angle }: Units): Field[] {
  if (group === "variables")
    return [{ key: "value", label: "Starts as", layout: "wide", rule: { text: true } }];
  if (!data.grid) return [];
  const formula = program.value.variables.length > 0;
  return [
    ...list("grid", "Along x|Along y|Layers", "", { range: [0, Infinity], whole: true, formula }),
    ...list("pitch", "Pitch X|Pitch Y|Pitch Z", length, { formula }),
    ...list("xyz", "First X|First Y|First Z", length, { formula }, 0),
    ...(data.rpy ? list("rpy", "Roll|Pitch|Yaw", angle, { formula }) : []),
    { key: "frame", label: "Frame", choices: named("frames"), none: "the program's" },
  ];
}

function Row({ group, each, units }: { group: Group; each: Defined; units: Units }) {
  const { name, summary, data } = each;
  const open = datum.value === `${group} ${name}`;
  const now = group === "variables" ? variables.value[name] : undefined;
  return (
    <>
      <button
        type="button"
        class="item"
        aria-expanded={open}
        onClick={() => {
          datum.value = open ? null : `${group} ${name}`;
        }}
      >
        <span class="grow">{name}</span>
        <small>{summary}</small>
        {now !== undefined && <output aria-label={name}>{now}</output>}
      </button>
      {open && (
        <fieldset class="form" disabled={!editable.value}>
          <div class="fields">
            <Fields
              {...{ data, entries }}
              fields={fieldsOf(group, each, units)}
              set={(values, then) => send("redefine", () => ({ group, name, values }), then)}
            />
          </div>
          <Button class="small" onPress={() => send("undefine", () => ({ group, name }))}>
            Delete
          </Button>
        </fieldset>
      )}
    </>
  );
}

export function Data() {
  const { units, ...defined } = program.value;
  if (!units) return <p class="list grow">This is listed again once the text is mended.</p>;
  return (
    <div id="data" class="list grow">
      {(["variables", "patterns"] as const).map((group) => (
        <Fragment key={group}>
          <h2>{group === "variables" ? "Variables" : "Patterns"}</h2>
          {defined[group].map((each) => (
            <Row key={each.name} {...{ group, each, units }} />
          ))}
          {!defined[group].length && <p>There is none yet.</p>}
        </Fragment>
      ))}
      <h2>Messages of the last run</h2>
      {messages.value.toReversed().map(({ number, time, text }) => (
        <div key={number} class="item said">
          <span class="grow">{text}</span>
          <small>{time.toFixed(1)} s</small>
        </div>
      ))}
      {!messages.value.length && <p>There is none.</p>}
    </div>
  );
}

/** The variables of the run that is under way, with those of its loops and routines. */
export function Watch() {
  const all = playback.value.source === "program" ? Object.entries(variables.value) : [];
  return all.length ? (
    <p id="watch">
      {all.map(([name, value]) => (
        <span key={name}>
          <small>{name}</small> {value}
        </span>
      ))}
    </p>
  ) : null;
}
