import { signal } from "@preact/signals";
import { Button } from "../controls/button";
import { Choice } from "../controls/choice";
import { control, controller, notice } from "../link/boards";
import { ask } from "../link/socket";

/** One that is `standing` lasts until a reset. */
export const FAULTS: Record<string, { label: string; standing?(joint: string): string }> = {
  push: { label: "Push the joint", standing: (joint) => `${joint} is pushed` },
  block: { label: "Block the joint (then move it)", standing: (joint) => `${joint} is blocked` },
  drive_alarm: { label: "Raise a drive alarm", standing: (joint) => `${joint} has an alarm` },
  encoder_loss: { label: "Unplug the encoder", standing: (joint) => `${joint} has no encoder` },
  corrupt_frame: { label: "Corrupt a frame" },
  stalled_host: { label: "Stall the host (while moving)" },
};

const kind = signal("push");

export function Injection({ joint }: { joint: string }) {
  if (controller.value.hardware !== "fake") return null;

  async function inject() {
    const { label, standing } = FAULTS[kind.value];
    await ask("inject", { kind: kind.value, joint });
    const what = standing?.(joint) ?? label.replace(/ \(.*/, "").toLowerCase();
    notice.value = { text: `Injected: ${what}`, tone: "plain" };
  }

  return (
    <fieldset class="row" disabled={!control.value}>
      <Choice
        id="fault-kind"
        class="grow"
        label="Fault"
        value={kind.value}
        options={Object.entries(FAULTS).map(([name, { label }]) => [name, label])}
        onChoose={(chosen) => {
          kind.value = chosen;
        }}
      />
      <Button id="inject" onPress={inject}>
        Inject fault
      </Button>
    </fieldset>
  );
}
