// The two loops on a step, each with the gains that it would run with.

import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { Chart } from "../../charts/chart";
import { Choice } from "../controls/choice";
import { sentence } from "../controls/words";
import type { Joint } from "../link/boards";
import { ask, reason } from "../link/socket";
import { stepSize } from "./state";

interface Trial {
  time: number[];
  travel: number[];
  settling: number | null;
  overshoot: number;
}

const NAMES = ["fuzzy", "PID"];

function judge({ time, settling, overshoot }: Trial, i: number) {
  const ms = (seconds = 0) => `${Math.round(1000 * seconds)} ms`;
  const end =
    settling === null ? `did not settle in ${ms(time.at(-1))}` : `settles in ${ms(settling)}`;
  return `${NAMES[i]} ${end}, and overshoots by ${(100 * overshoot).toFixed(1)} %.`;
}

export function Comparison({ joint }: { joint: Joint }) {
  const [figure, words] = [useRef<HTMLElement>(null), useSignal("")];
  useEffect(() => {
    if (!figure.current) return;
    const [title, styles] = [`${joint.name}, ${joint.unit}`, NAMES.map((_, key) => ({ key }))];
    const chart = new Chart(figure.current, { title, names: NAMES, styles, unit: " s" });
    let wanted = true;
    words.value = "Simulating…";
    ask<Trial[]>("compare", { joint: joint.name, size: stepSize.value }).then(
      (trials) => {
        if (!wanted) return;
        chart.show(trials.map(({ time, travel }) => ({ x: time, y: travel })));
        words.value = trials.map(judge).join("\n");
      },
      (error) => {
        if (wanted) words.value = sentence(reason(error));
      },
    );
    return () => {
      wanted = false;
      chart.destroy();
    };
  }, [joint, stepSize.value]);
  return (
    <div id="comparison" class="charts grow">
      <div class="row">
        A step of
        <Choice
          id="step-size"
          label="Size of the step"
          value={stepSize.value}
          options={[0.1, 1, 10].map((size) => [size, `${size} ${joint.unit}`])}
          onChoose={(size) => {
            stepSize.value = size;
          }}
        />
        on a simulated copy
      </div>
      <figure ref={figure} />
      <p id="verdict">{words.value}</p>
    </div>
  );
}
