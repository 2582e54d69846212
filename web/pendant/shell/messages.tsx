// Banners over the view. Each but the notice stands for just as long as its cause does.

import { computed, effect, signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Button } from "../controls/button";
import { sentence } from "../controls/words";
import { FAULTS } from "../curves/faults";
import {
  control,
  controller,
  injected,
  loaded,
  notice,
  playback,
  recording,
  scene,
  signals,
  trouble,
} from "../link/boards";
import { ask, lost } from "../link/socket";
import { unconfirmed } from "../link/stops";
import { stale } from "./state";

// A refusal is of the state in which it was made, so it goes when the arm is back.
const able = computed(() => !controller.value?.fault && controller.value?.state !== "disabled");
effect(() => {
  if (able.value && notice.peek()?.tone === "bad") notice.value = null;
});

export function Messages() {
  return (
    <div id="messages">
      <Fault />
      {loaded.value && !stale.value && <Conditions />}
      <Notice />
    </div>
  );
}

function currentFault() {
  if (lost.value) {
    return {
      message: unconfirmed.value
        ? `the ${unconfirmed.value} has not reached the arm, as the connection is lost`
        : "the connection is lost, and this page's stops cannot get through",
      remedy: "Use the arm's own emergency stop. What this page began stands still by itself.",
    };
  }
  if (trouble.value === null) return controller.value?.fault;
  return { message: trouble.value, remedy: "This page carries on by itself once it is back." };
}

function Fault() {
  const fault = currentFault();
  if (!fault) return null;
  return (
    <div id="fault" class="bad" role="alert">
      <p>
        <b>{sentence(fault.message)}</b>
        <br />
        {fault.remedy}
      </p>
      {!stale.value && (
        <Button id="recover" disabled={!control.value} onPress={() => ask("recover")}>
          Reset and enable
        </Button>
      )}
    </div>
  );
}

function Conditions() {
  const { hardware, override, blocked, contact, fault } = controller.value;
  const waiting = playback.value.phase === "waiting";
  const faults = injected.value.map(({ kind, joint }) => FAULTS[kind]?.standing?.(joint) ?? kind);
  const forced = signals.value.filter(({ forced }) => forced);
  return (
    <>
      {hardware !== "fake" && <p id="hardware">Real arm: {hardware}</p>}
      <Doubts />
      {control.value === false && (
        <p id="watching" role="status">
          Another browser has control. This one watches, and can stop the arm.
        </p>
      )}
      {override === 0 && (
        <p id="standstill" class="caution" role="status">
          The override is 0 %, so {waiting ? "the arm waits" : "nothing will move"}.
        </p>
      )}
      {contact && (
        <p id="contact" class="caution" role="status">
          {contact}. Jog it out: the arm will move any way but deeper.
        </p>
      )}
      {blocked && (
        <p id="blocked" class="caution" role="status">
          Jog blocked: {blocked}
        </p>
      )}
      {faults.length > 0 && !fault && (
        <div id="injected" class="caution" role="status">
          <p>Injected: {faults.join("; ")}.</p>
          <Button class="small" disabled={!control.value} onPress={() => ask("reset")}>
            Clear
          </Button>
        </div>
      )}
      {forced.length > 0 && (
        <p id="forced" class="caution" role="status">
          Forced: {forced.map(({ name, on }) => `${name} ${on ? "on" : "off"}`).join(", ")}.
        </p>
      )}
      {recording.value && (
        <p id="recording" role="status">
          Recording
        </p>
      )}
    </>
  );
}

const doubtsRead = signal(false);

/** What looks wrong in the arm's files. */
function Doubts() {
  const { doubts } = scene.value;
  if (doubtsRead.value || !doubts.length) return null;
  const dismiss = () => {
    doubtsRead.value = true;
  };
  return (
    <div id="doubts" class="caution" role="status">
      <p>{doubts.map(sentence).join(" ")}</p>
      <Button class="small" label="Dismiss the warnings" onPress={dismiss}>
        ✕
      </Button>
    </div>
  );
}

/** Good news fades. Bad news stays until it is dismissed, or the next thing is tried. */
function Notice() {
  const shown = notice.value;
  const dismiss = () => {
    if (notice.value === shown) notice.value = null;
  };
  useEffect(() => {
    if (!shown || shown.tone === "bad") return;
    const fading = setTimeout(dismiss, 4000 + 30 * shown.text.length);
    return () => clearTimeout(fading);
  });
  if (!shown) return null;
  return (
    <div id="notice" class={shown.tone} role={shown.tone === "bad" ? "alert" : "status"}>
      <p>{shown.tone === "said" ? shown.text : sentence(shown.text)}</p>
      {shown.tone === "bad" && (
        <Button class="small" label="Dismiss" onPress={dismiss}>
          ✕
        </Button>
      )}
    </div>
  );
}
