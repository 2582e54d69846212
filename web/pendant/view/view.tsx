import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { Button } from "../controls/button";
import { scene } from "../link/boards";
import { reason } from "../link/socket";
import { stale, tab } from "../shell/state";
import { handleMode, resets, showFrames, showTrace } from "./state";

export function View() {
  const [host, failure] = [useRef<HTMLDivElement>(null), useSignal("")];
  useEffect(() => {
    import("./world")
      .then(({ showWorld }) => host.current && showWorld(host.current))
      .catch((error) => {
        failure.value = reason(error);
      });
  }, []);
  const turning = handleMode.value === "rotate";
  return (
    <section id="view">
      <div id="stage" class={stale.value ? "stale" : ""} ref={host} />
      {failure.value && <p>This browser cannot show the 3D view: {failure.value}</p>}
      <div id="view-tools">
        <Switch id="frames" text="Frames" on={showFrames} />
        <Switch id="trace" text="Trace" on={showTrace} />
        <Button id="reset-view" onPress={() => resets.value++}>
          Reset view
        </Button>
        {(tab.value === "cell" || (tab.value === "kinematics" && !scene.value.positionOnly)) && (
          <Button
            id="turn"
            repeats
            pressed={turning}
            onPress={() => {
              handleMode.value = turning ? "translate" : "rotate";
            }}
          >
            Drag to turn
          </Button>
        )}
        <small>Drag to orbit, wheel to zoom, right button to pan</small>
      </div>
    </section>
  );
}

function Switch({ id, text, on }: { id: string; text: string; on: { value: boolean } }) {
  return (
    <Button
      id={id}
      repeats
      pressed={on.value}
      onPress={() => {
        on.value = !on.value;
      }}
    >
      {text}
    </Button>
  );
}
