import { useComputed } from "@preact/signals";
import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { attempt } from "../controls/button";
import { Choice } from "../controls/choice";
import { playback, program } from "../link/boards";
import { editable } from "./document";
import { Form } from "./form";
import { kinds, manner } from "./kinds";
import { insert, remarks, select, selected, wanted } from "./state";

const MOST_ROWS = 2000;

export function Steps() {
  const { steps, units } = program.value;
  const [current, chosen] = [useComputed(() => playback.value.step).value, selected.value];
  const [list, forms] = [useRef<HTMLDivElement>(null), units ? kinds(units) : {}];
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
        const { number, kind, title } = step;
        const marks = [number === current && "current", number === failed?.step && "failed"];
        return (
          <Fragment key={number}>
            <button
              type="button"
              class={["item", ...marks.filter(Boolean)].join(" ")}
              data-step={number}
              aria-expanded={step === chosen}
              style={{ paddingLeft: `${14 * number.split(".").length - 6}px` }}
              onClick={() => select(step === chosen ? null : number)}
            >
              <span class="count">{number}</span>
              <span class="grow">{title}</span>
              <small>{manner(step, forms[kind]?.fields)}</small>
            </button>
            {said(number).map(({ text, bad }) => (
              <small key={text} class={bad ? "remark warning" : "remark"}>
                {text}
              </small>
            ))}
            {step === chosen && <Form step={step} fields={forms[kind]?.fields ?? []} />}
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

export function AddStep() {
  const { units, points } = program.value;
  const all = units ? kinds(units) : {};
  const offered = Object.entries(all).flatMap(([name, { label }]) =>
    label ? [[name, label] as const] : [],
  );
  const [to, via] = [-1, -2].map((place) => points.at(place)?.name ?? "home");
  return (
    <Choice
      id="add-step"
      label="Add a step"
      disabled={!editable.value}
      value=""
      options={[["", "Add a step"], ...offered]}
      onChoose={(kind) =>
        attempt(() => insert("add_step", { step: { [kind]: all[kind].fresh?.(to, via) } }))
      }
    />
  );
}
