import { useComputed } from "@preact/signals";
import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Menu } from "../controls/choice";
import { pickFile } from "../controls/question";
import { playback, program, verdict } from "../link/boards";
import { ask } from "../link/socket";
import { define } from "./data";
import { editable } from "./document";
import { Form } from "./form";
import { fieldsOf, freshSteps, manner } from "./kinds";
import { insert, remarks, select, selected, wanted } from "./state";

const MOST_ROWS = 2000;
const NEEDS: Record<string, string> = {
  for_each: "pattern under Data",
  set: "variable under Data",
  call: "routine",
};

export function Steps() {
  const { steps, units } = program.value;
  const [current, chosen] = [useComputed(() => playback.value.step).value, selected.value];
  const list = useRef<HTMLDivElement>(null);
  const shares = verdict.value?.revision === program.value.revision ? verdict.value.shares : {};
  const failed = remarks.value.find(({ bad }) => bad);

  function reveal(step?: string | null) {
    const row = list.current?.querySelector(`[data-step="${step}"]`);
    let last = row;
    while (last?.nextElementSibling?.matches(".form, .remark")) last = last.nextElementSibling;
    for (const each of [last, row]) each?.scrollIntoView({ block: "nearest" });
  }
  useLayoutEffect(() => reveal(wanted.value?.step), [wanted.value]);
  useLayoutEffect(() => reveal(failed?.step), [failed]);
  useLayoutEffect(() => reveal(current), [current]);

  const said = (number: string) => remarks.value.filter(({ step }) => step === number);
  return (
    <div id="steps" class="list grow" ref={list}>
      {steps.slice(0, MOST_ROWS).map((step) => {
        const { number, kind, title, depth } = step;
        const head = kind === "else" || kind === "routine";
        const marks = [
          head && kind,
          number === current && "current",
          number === failed?.step && "failed",
        ];
        return (
          <Fragment key={number}>
            <button
              type="button"
              class={["item", ...marks.filter(Boolean)].join(" ")}
              data-step={number}
              aria-expanded={step === chosen}
              style={{ paddingLeft: `${8 + 14 * depth}px` }}
              onClick={() => select(step === chosen ? null : number)}
            >
              <span class="count">{head ? "" : number}</span>
              <span class="grow">{title}</span>
              <small>{units && manner(step, units)}</small>
              {shares[number] > 0 && <small class="share">{shares[number].toFixed(2)} s</small>}
            </button>
            {said(number).map(({ text, bad }) => (
              <small key={text} class={bad ? "remark warning" : "remark"}>
                {text}
              </small>
            ))}
            {step === chosen && units && <Form step={step} fields={fieldsOf(step, units)} />}
          </Fragment>
        );
      })}
      {!units && <p>The steps are listed again once the text is mended.</p>}
      {units && !steps.length && (
        <p>Jog the arm somewhere and teach that point. It becomes the first step.</p>
      )}
      {steps.length > MOST_ROWS && (
        <p>The other {steps.length - MOST_ROWS} steps are under Text.</p>
      )}
    </div>
  );
}

async function pickDrawing() {
  const { drawings } = await ask<{ drawings: string[] }>("files");
  const none = "Put a DXF, SVG, G-code or CSV file there.";
  const listed = drawings.map((name) => ({ name }));
  const chosen = await pickFile("Follow a drawing", listed, none, "In the program's folder");
  return chosen && { drawing: chosen.name };
}

export function AddStep() {
  const { units } = program.value;
  const all = units ? freshSteps(program.value, units) : {};

  async function add(kind: string) {
    if (kind === "routine") return define("routines");
    const value = kind === "follow" ? await pickDrawing() : all[kind][1];
    if (value === undefined) throw new Error(`add a ${NEEDS[kind]} first`);
    if (value !== null) await insert("add_step", { step: { [kind]: value } });
  }
  const offered = Object.entries(all).map(([kind, [label]]) => [kind, label] as const);
  return (
    <Menu
      id="add-step"
      label="Add a step"
      disabled={!editable.value}
      text="Add"
      options={[...offered, ["routine", "A new routine…"]]}
      onChoose={add}
    />
  );
}
