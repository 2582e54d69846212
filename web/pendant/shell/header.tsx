// What is always in view: the state, the power, Pause, the override and the stops.

import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../controls/button";
import { setting } from "../controls/setting";
import { control, controller, loaded, playback, scene } from "../link/boards";
import { ask } from "../link/socket";
import { type StopButton, unconfirmed, wire } from "../link/stops";
import { stale } from "./state";

export function Header() {
  const state = stale.value
    ? "no connection"
    : loaded.value
      ? controller.value.state
      : "connecting";
  return (
    <header>
      <div id="identity">
        <h1 id="name">{scene.value?.name ?? "Arm Stack"}</h1>
        <span id="state" role="status" data-state={state}>
          {state}
        </span>
      </div>
      {loaded.value && (
        <>
          <Power />
          <Hold />
          <Override />
        </>
      )}
      <div id="stops" aria-busy={unconfirmed.value !== null}>
        <button
          type="button"
          id="estop"
          ref={useStop("estop")}
          title="Stop the drives at once and close the brakes"
        >
          Emergency stop
        </button>
        <button type="button" id="stop" ref={useStop("stop")} title="Stop on the path">
          Stop <kbd>Esc</kbd>
        </button>
      </div>
    </header>
  );
}

function useStop(button: StopButton) {
  const element = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (element.current) wire(element.current, button);
  }, [button]);
  return element;
}

function Power() {
  const { state, fault, referenced } = controller.value;
  if (control.value === false) {
    return (
      <Button key="take" id="take-control" class="primary" onPress={() => ask("take_control")}>
        Take control
      </Button>
    );
  }
  const off = state === "disabled";
  const [order, text] = !off
    ? ["disable", "Disable"]
    : referenced
      ? ["enable", "Enable"]
      : ["reference", "Find reference"];
  return (
    <Button
      key={order}
      id="power"
      class={off ? "primary" : ""}
      disabled={!control.value || fault !== null}
      onPress={() => ask(order)}
    >
      {text}
    </Button>
  );
}

/** For any motion, whichever tab is open. */
function Hold() {
  const { phase, buttons } = playback.value;
  const order = phase === "paused" ? "resume" : "pause";
  return (
    <Button
      id="hold"
      class={order === "resume" ? "primary" : ""}
      disabled={!control.value || !buttons.includes(order)}
      repeats={order === "pause"} // so that it can take back a Resume at once
      onPress={() => ask(order)}
    >
      {order === "resume" ? "Resume" : "Pause"}
    </Button>
  );
}

const override = setting(
  () => controller.value.override,
  (share) => ask("override", { share }),
);

function Override() {
  return (
    <label id="override-label">
      <span>Override</span>
      <input
        id="override"
        type="range"
        aria-label="Speed override"
        min={0}
        max={100}
        step={5}
        value={100 * override.shown.value}
        disabled={!control.value}
        onInput={(event) => override.change(event.currentTarget.valueAsNumber / 100)}
      />
      <output>{Math.round(100 * controller.value.override)} %</output>
    </label>
  );
}
