// A trial on a simulated copy of the arm: with what the arm runs, and with the draft beside it.

import { signal, useComputed } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { Chart, Group } from "../../charts/chart";
import { Button } from "../controls/button";
import { Choice } from "../controls/choice";
import { joint } from "../curves/joint";
import { controller } from "../link/boards";
import {
  type Answer,
  draft,
  keepAsking,
  reruns,
  type Sheet,
  sizes,
  type Trial,
  trial,
} from "./state";

const TRIALS: Record<Trial, { title: string; sizes: number[]; of?: string }> = {
  step: { title: "Step", sizes: [0.1, 1, 10, -0.1, -1, -10] },
  ramp: { title: "Ramp", sizes: [5, 25, 100, -25], of: "% speed" },
  load: { title: "Load", sizes: [20, 50, 100, -50], of: "% torque" },
  bode: { title: "Frequency", sizes: [0.5, 1, 2], of: "% speed" },
};
const SIDES = ["arm", "draft"];

export const sheets = signal<Answer<Sheet[]>>({ busy: true });

/** A colour for each curve. The arm's are dashed once the draft's are beside them. */
function draw(figures: NodeListOf<HTMLElement>, both: Sheet[]) {
  const [group, across] = [new Group(), Object.keys(both[0].columns)[0]];
  const axis = across === "time" ? { unit: " s" } : { unit: " Hz", logarithmic: true };
  const charts = (both.at(-1) as Sheet).plots.map(({ title, curves }, n) => {
    const names = Object.keys(curves);
    const dashed = (side: number) => side < both.length - 1;
    const styles = both.flatMap((_, side) =>
      names.map((_, key) => ({ key, dashed: dashed(side) })),
    );
    const chart = new Chart(figures[n], { title, names, styles, group, stacked: n === 0, ...axis });
    chart.show(
      both.flatMap(({ columns }) =>
        names.map((name) => ({ x: columns[across], y: columns[curves[name]] })),
      ),
    );
    return chart;
  });
  return () => {
    for (const chart of charts) chart.destroy();
  };
}

/** Some are given only for a loop that does not settle. */
const figureNames = (both: Sheet[]) => [
  ...new Set(both.flatMap(({ figures }) => Object.keys(figures))),
];

export function Trials() {
  const [box, loop] = [useRef<HTMLDivElement>(null), useComputed(() => controller.value.loop)];
  const { value: both, problem, busy } = sheets.value;
  const asked = () => {
    void [reruns.value, loop.value];
    const size = sizes.value[trial.value];
    return { draft: draft.value, joint: joint.value.name, trial: trial.value, size };
  };
  useEffect(() => keepAsking("servo_trial", asked, sheets), []);
  useEffect(
    () => (both && box.current ? draw(box.current.querySelectorAll("figure"), both) : undefined),
    [both],
  );

  const { sizes: offered, of = joint.value.unit } = TRIALS[trial.value];
  const state =
    both?.length === 2
      ? "Dashed is the arm, and solid the draft."
      : "The draft is what the arm runs.";
  return (
    <section id="trial" aria-busy={busy}>
      <div class="row thin">
        <Choice
          label="Trial"
          value={trial.value}
          options={Object.entries(TRIALS).map(([name, { title }]) => [name as Trial, title])}
          onChoose={(chosen) => {
            trial.value = chosen;
          }}
        />
        <Choice
          label="Size of the trial"
          value={sizes.value[trial.value]}
          options={offered.map((size) => [size, `${size} ${of}`])}
          onChoose={(size) => {
            sizes.value = { ...sizes.value, [trial.value]: size };
          }}
        />
        <Button class="small" label="Try again where the arm is now" onPress={() => reruns.value++}>
          Again
        </Button>
      </div>
      <small id="trial-state" class={problem && "warning"} role="status">
        {problem ??
          (both ? `${both[0].title}, on a simulated copy. ${state}` : "Starting the bench…")}
      </small>
      <div class={`charts grow ${problem ? "outdated" : ""}`} ref={box}>
        <figure />
        <figure />
      </div>
      {both && (
        <table id="figures" class={problem && "outdated"}>
          <tbody>
            <tr>
              <td />
              {both.map((_, side) => (
                <th key={side}>{SIDES[side]}</th>
              ))}
            </tr>
            {figureNames(both).map((name) => (
              <tr key={name}>
                <th>{name}</th>
                {both.map(({ figures }, side) => (
                  <td key={side}>{figures[name]}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
