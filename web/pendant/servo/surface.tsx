// The draft's control surface, with the way that the trial took over it, and the arm itself.

import { effect, signal, useComputed, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { heatMap } from "../../charts/heat-map";
import { joint } from "../curves/joint";
import { ticksSince } from "../curves/ticks";
import { newestTick } from "../link/boards";
import { type Answer, draft, keepAsking, output, type Sheet, type Surface, system } from "./state";
import { sheets } from "./trials";
import { figure } from "./words";

type Point = [error: number, rate: number];

const TRAIL = 0.5; // s of the arm's past that are drawn
const PAUSE = 60; // ms between two fetches
const surface = signal<Answer<Surface>>({ busy: true });

/** How far along a rising axis a value is, in per cent. */
function along(axis: number[], value: number) {
  const above = axis.findIndex((each) => each > value);
  if (above <= 0) return above ? 100 : 0;
  const share = (value - axis[above - 1]) / (axis[above] - axis[above - 1]);
  return (100 * (above - 1 + share)) / (axis.length - 1);
}

const placeOn = ({ error, rate }: Surface, point: Point) => [
  along(error, point[0]),
  100 - along(rate, point[1]),
];
const lineOn = (map: Surface, points: Point[]) =>
  points.map((each) => placeOn(map, each)).join(" ");

function wayOf({ columns: { time, motor_error: error } }: Sheet): Point[] {
  if (!time) return [];
  // From the third tick: a step's own edge is no motion of the joint.
  return time
    .slice(2)
    .map((t, i) => [error[i + 2], (error[i + 2] - error[i + 1]) / (t - time[i + 1])]);
}

function useLiveTrail() {
  const trail = useSignal<Point[]>([]);
  useEffect(() => {
    let [busy, ended, shown] = [false, false, ""];
    async function catchUp() {
      const wanted = `${joint.value.name} ${newestTick.value}`;
      if (busy || ended || wanted === shown) return;
      [busy, shown] = [true, wanted];
      const ticks = await ticksSince(Math.max(newestTick.value - TRAIL, 0), joint.value);
      const [, , , speed, commandSpeed, error = []] = ticks ?? [];
      trail.value = Array.from(error, (each, i): Point => [each, commandSpeed[i] - speed[i]]);
      setTimeout(() => {
        busy = false;
        catchUp();
      }, PAUSE);
    }
    const end = effect(() => void catchUp());
    return () => {
      ended = true;
      end();
    };
  }, []);
  return trail.value;
}

export function ControlSurface() {
  useEffect(
    () =>
      keepAsking("servo_surface", () => ({ draft: draft.value, joint: joint.value.name }), surface),
    [],
  );
  const trail = useLiveTrail();
  const picture = useComputed(() => {
    const outputs = Object.entries(surface.value.value?.outputs ?? {});
    if (!outputs.length) return null;
    const letter = system.value?.outputs[output.value]?.name
      .toLowerCase()
      .match(/[a-z](?=[^a-z]*$)/);
    const [name, table] =
      outputs.find(([each]) => each === `k${letter}`) ?? outputs[output.value] ?? outputs[0];
    const fromTheTop = table.flatMap((_, j) => table.map((row) => row[table.length - 1 - j]));
    const [least, most] = [Math.min(...fromTheTop), Math.max(...fromTheTop)];
    const shades = fromTheTop.map((each) => (each - least) / (most - least || 1));
    return { name, least, most, image: heatMap(shades, table.length).toDataURL() };
  }).value;
  // The trail is drawn anew many times a second, and this need not be.
  const tried = useComputed(() => {
    const [map, sheet] = [surface.value.value, sheets.value.value?.at(-1)];
    return map && sheet ? lineOn(map, wayOf(sheet)) : "";
  }).value;
  const { value, problem, busy } = surface.value;
  if (!value || !picture) return <div id="surface" aria-busy={busy} />;

  const { unit } = joint.value;
  const now: Point = trail.at(-1) ?? [0, 0];
  const [left, top] = placeOn(value, now);
  const ends = (axis: number[], of: string) =>
    [0, -1].map((i) => `${figure(axis.at(i) ?? 0)}${of}`);
  const [errors, rates] = [ends(value.error, ` ${unit}`), ends(value.rate, "")];
  return (
    <div id="surface" class={problem && "outdated"} aria-busy={busy}>
      <p>
        <b>{picture.name === "correction" ? `Correction, ${unit}/s` : picture.name}</b>
        <span class="scale">
          {figure(picture.least)} <i /> {figure(picture.most)}
        </span>
      </p>
      <div class="up">
        <span>{rates[1]}</span>
        <span>rate, {unit}/s</span>
        <span>{rates[0]}</span>
      </div>
      <div class="map">
        <svg
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          role="img"
          aria-label="The control surface"
        >
          <image href={picture.image} width="100" height="100" preserveAspectRatio="none" />
          <path d="M50,0V100M0,50H100" />
          <polyline class="tried" points={tried} />
          <polyline points={lineOn(value, trail)} />
        </svg>
        <i
          id="operating-point"
          role="img"
          aria-label={`The arm now: error ${figure(now[0])} ${unit}, rate ${figure(now[1])} ${unit}/s`}
          style={{ left: `${left}%`, top: `${top}%` }}
        />
      </div>
      <div class="across">
        <span>{errors[0]}</span>
        <span>error · ● arm · ┄ trial</span>
        <span>{errors[1]}</span>
      </div>
    </div>
  );
}
