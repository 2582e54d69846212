// The sets of one variable. The chosen set is dragged whole or by its handles, or typed.

import { signal, useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { colourOf } from "../../charts/axes";
import { Choice } from "../controls/choice";
import { type Field, Fields, type Values } from "../controls/fields";
import { dragged, grade, handles, OFFERED, parameterNames, reshaped } from "./shapes";
import { entries, type FuzzySet, reviseSystem, type System, type Variable } from "./state";
import { figure } from "./words";

const POINTS = 120; // along each curve, beside its corners
const [variableIndex, setIndex] = [signal(0), signal(0)];

export function Sets({ system }: { system: System }) {
  const variables = [...system.inputs, ...system.outputs].filter(({ sets }) => sets.length);
  const variable = variables[variableIndex.value] ?? variables[0];
  const index = Math.min(setIndex.value, variable.sets.length - 1);
  const set = variable.sets[index];

  function replace(at: number, next: FuzzySet) {
    const sets = variable.sets.with(at, next);
    const within = (side: Variable[]) => side.map((v) => (v === variable ? { ...v, sets } : v));
    reviseSystem({ ...system, inputs: within(system.inputs), outputs: within(system.outputs) });
  }

  async function type(values: Values, then?: () => void) {
    const parameters = set.parameters.map((old, i) => (values[`set.${i}`] as number) ?? old);
    replace(index, { ...set, parameters });
    then?.();
  }

  const fields = parameterNames(set).map(
    (label, i): Field => ({ key: `set.${i}`, label, rule: {} }),
  );
  const formula = ["constant", "linear"].includes(set.shape);
  const shapes = Object.entries({ [set.shape]: set.shape, ...(!formula && OFFERED) });
  return (
    <>
      <div class="row thin">
        <Choice
          label="Variable"
          value={variables.indexOf(variable)}
          options={variables.map(({ name }, i) => [i, name])}
          onChoose={(i) => {
            [variableIndex.value, entries.value] = [i, {}];
          }}
        />
        <Choice
          label="Set"
          value={index}
          options={variable.sets.map(({ name }, i) => [i, name])}
          onChoose={pick}
        />
        <Choice
          label="Shape"
          value={set.shape}
          options={shapes}
          onChoose={(shape) => {
            replace(index, reshaped(set, shape, variable.low, variable.high));
            entries.value = {};
          }}
        />
      </div>
      <Drawing variable={variable} chosen={index} onDrop={replace} />
      <div class="fields" id="set-fields">
        <Fields
          fields={fields}
          data={{ set: set.parameters.map((each) => Number(each.toPrecision(4))) }}
          entries={entries}
          set={type}
        />
      </div>
    </>
  );
}

function pick(index: number) {
  [setIndex.value, entries.value] = [index, {}];
}

interface Props {
  variable: Variable;
  chosen: number;
  onDrop(index: number, set: FuzzySet): void;
}

function Drawing({ variable, chosen, onDrop }: Props) {
  const [box, held] = [useRef<HTMLDivElement>(null), useSignal<FuzzySet | null>(null)];
  const sets = variable.sets.map((set, i) => (i === chosen && held.value) || set);
  // Wide enough for the feet that stand outside the range, and steady while one is dragged.
  const ends = [
    variable.low,
    variable.high,
    ...variable.sets.flatMap(handles).flatMap((x) => x ?? []),
  ];
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const across = (x: number) => (100 * (x - low)) / (high - low);
  const cramped = variable.high - variable.low < (high - low) / 3;
  const [first, last] = cramped ? [low, high] : [variable.low, variable.high];
  const step = 10 ** Math.floor(Math.log10((high - low) / 200));

  const grab = (index: number, handle: number | null) => (down: PointerEvent) => {
    const surface = box.current;
    if (!surface || !down.isPrimary || down.button) return;
    pick(index);
    surface.setPointerCapture(down.pointerId);
    surface.onpointermove = ({ clientX }) => {
      const by = ((clientX - down.clientX) / surface.clientWidth) * (high - low);
      if (held.value || Math.abs(clientX - down.clientX) > 3)
        held.value = dragged(variable.sets[index], handle, Math.round(by / step) * step);
    };
    surface.onpointerup = () => held.value && onDrop(index, held.value);
    surface.onlostpointercapture = () => {
      surface.onpointermove = surface.onpointerup = held.value = null;
    };
  };

  function outline(set: FuzzySet) {
    const even = Array.from({ length: POINTS + 1 }, (_, i) => low + (i * (high - low)) / POINTS);
    const corners = handles(set).flatMap((x) =>
      x === null ? [] : [x - step / 9, x, x + step / 9],
    );
    const points = [...even, ...corners]
      .sort((a, b) => a - b)
      .map((x) => [across(x), 100 - 100 * grade(set, x)]);
    const highest = Math.min(...points.map(([, y]) => y));
    const top = points.filter(([x, y]) => x >= 0 && x <= 100 && y <= highest + 0.01);
    const peak = top.length ? (top[0][0] + top[top.length - 1][0]) / 2 : 50;
    return { path: `M0,100L${points.join("L")}L100,100Z`, peak };
  }

  const outlines = sets.map(outline);
  const order = [...sets.keys()].sort((a, b) => Number(a === chosen) - Number(b === chosen));
  return (
    <div id="sets" ref={box}>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`The sets of ${variable.name}`}
      >
        <rect
          x={across(variable.low)}
          width={across(variable.high) - across(variable.low)}
          height="100"
        />
        {order.map((i) => (
          <path
            key={i}
            d={outlines[i].path}
            class={i === chosen ? "chosen" : ""}
            style={{ color: colourOf(i) }}
            data-set={sets[i].name}
            onPointerDown={grab(i, null)}
          />
        ))}
      </svg>
      {sets.map(({ name }, i) => (
        <b key={i} style={{ left: `${outlines[i].peak}%`, color: colourOf(i) }}>
          {name}
        </b>
      ))}
      {[first, (first + last) / 2, last].map((x) => (
        <small key={x} style={{ left: `${across(x)}%` }}>
          {figure(x)}
        </small>
      ))}
      {handles(sets[chosen]).map(
        (x, k) =>
          x !== null && (
            <i
              key={k}
              style={{
                left: `${across(x)}%`,
                top: `${100 - 100 * grade(sets[chosen], x)}%`,
                color: colourOf(chosen),
              }}
              onPointerDown={grab(chosen, k)}
            />
          ),
      )}
    </div>
  );
}
