// The buttons that the server's state machine offers, and a line on what is going on.

import { Button } from "../controls/button";
import { setting } from "../controls/setting";
import { sentence } from "../controls/words";
import { control, type PlaybackButton, playback, program, verdict } from "../link/boards";
import { ask } from "../link/socket";
import { editable, send, typing } from "./document";
import { formIsRight, part, remarks } from "./state";

const looping = setting(
  () => playback.value.loop,
  (loop) => ask("set_looping", { loop }),
);

/** Nothing starts while the page shows something that the program does not say. */
const isWhole = () => program.value.wellFormed && !typing.value?.refusal && formIsRight.value;

export function canPress(button: PlaybackButton) {
  const offered = Boolean(control.value) && playback.value.buttons.includes(button);
  return offered && (button === "pause" || button === "resume" || isWhole());
}

export function run(options: { first?: string; stepping?: boolean }) {
  const loop = looping.shown.value;
  return send("run", () => ({ loop, ...options }));
}

export function Playback() {
  const { phase, step, cycle } = playback.value;
  const paused = phase === "paused";
  return (
    <div class="row even">
      <Button
        id="run"
        class="primary"
        disabled={!canPress(paused ? "resume" : "run")}
        onPress={() => (paused ? ask("resume") : run({}))}
      >
        {paused ? "Resume" : "Run"}
      </Button>
      <Button
        id="step"
        disabled={!canPress("step")}
        onPress={() => (paused ? ask("step", { step, cycle }) : run({ stepping: true }))}
      >
        Step
      </Button>
      <Button id="pause" disabled={!canPress("pause")} onPress={() => ask("pause")}>
        Pause
      </Button>
      <Button id="check" disabled={!editable.value || !isWhole()} onPress={() => send("check")}>
        Check
      </Button>
      <label>
        <input
          id="loop"
          type="checkbox"
          checked={looping.shown.value}
          disabled={!control.value}
          onChange={(event) => looping.change(event.currentTarget.checked)}
        />
        Loop
      </label>
    </div>
  );
}

function progress() {
  const { phase, own, step, cycle, loop } = playback.value;
  if (!own) return "";
  if (phase === "starting" || !step) return phase === "starting" ? "Checking…" : "Stopping…";
  const doing = {
    paused: "Paused at",
    pausing: "Pausing in",
    waiting: "Waiting in",
    stepping: "Making only",
  };
  const pass = loop ? `, cycle ${cycle}` : cycle === 1 ? "" : `, cycle ${cycle}, the last`;
  return `${doing[phase as keyof typeof doing] ?? "Running"} step ${step}${pass}.`;
}

export function Progress() {
  const wrong = remarks.value.find(({ bad }) => bad);
  const checked = verdict.value?.revision === program.value.revision ? verdict.value.text : "";
  const byStep = wrong?.step && part.value !== "Text";
  const place = byStep ? `Step ${wrong.step}: ` : wrong?.line ? `Line ${wrong.line}: ` : "";
  const text = progress();
  return (
    <p
      id="progress"
      class={wrong && !text ? "warning" : ""}
      role="status"
      data-phase={playback.value.phase}
    >
      {text || (wrong ? sentence(place + wrong.text) : checked)}
    </p>
  );
}
