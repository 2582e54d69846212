import { useEffect } from "preact/hooks";
import { attempt, Button } from "../controls/button";
import { Choice } from "../controls/choice";
import { Parts } from "../controls/parts";
import { choose } from "../controls/question";
import { JointChoice } from "../curves/joint";
import { control, controller } from "../link/boards";
import { ask } from "../link/socket";
import { DraftFiles, Textbook } from "./files";
import { Gains } from "./gains";
import { Rules } from "./rules";
import { Sets } from "./sets";
import {
  chosenOutput,
  draft,
  entries,
  everyJoint,
  fetchDraft,
  output,
  part,
  past,
  reruns,
  type System,
  system,
  undo,
} from "./state";
import { ControlSurface } from "./surface";
import { Switches } from "./switches";
import { sheets, Trials } from "./trials";
import { loopOptions } from "./words";

async function apply() {
  const warning =
    "Gains that suit the simulated copy may make the real arm ring. Keep clear of it.";
  if (
    controller.value.hardware !== "fake" &&
    !(await choose("Apply to the real arm?", warning, "Apply"))
  )
    return;
  await ask("servo_apply", { draft: draft.value });
  reruns.value++;
}

export function Servo() {
  useEffect(() => {
    if (!draft.value) attempt(fetchDraft);
  }, []);
  if (!draft.value) return null;
  const wrong =
    Object.values(entries.value).some((entry) => entry.wrong) || Boolean(sheets.value.problem);
  return (
    <>
      <div class="row" id="servo-head">
        <JointChoice />
        <Choice
          label="Loop of the draft"
          value={draft.value.loop}
          options={loopOptions(controller.value.loop, draft.value.loop)}
          onChoose={(loop) => attempt(() => fetchDraft({ loop }))}
        />
        <DraftFiles />
        <Button repeats disabled={!past.value.length} onPress={undo}>
          Undo
        </Button>
        <Button class="primary" disabled={!control.value || wrong} onPress={apply}>
          Apply
        </Button>
      </div>
      <div id="laboratory">
        <section>
          <Editor />
          <ControlSurface />
        </section>
        <Trials />
      </div>
    </>
  );
}

function Editor() {
  const fuzzy = system.value;
  const names: (typeof part.value)[] = [
    ...(fuzzy ? (["Rules", "Sets"] as const) : []),
    "Gains",
    "Switches",
  ];
  if (!names.includes(part.value)) part.value = "Gains";
  return (
    <>
      <Parts names={names} shown={part} />
      <div id="servo-editor">
        {fuzzy && ["Rules", "Sets"].includes(part.value) && <Scope system={fuzzy} />}
        {fuzzy && part.value === "Rules" && <Rules system={fuzzy} />}
        {fuzzy && part.value === "Sets" && <Sets system={fuzzy} />}
        {part.value === "Gains" && <Gains />}
        {part.value === "Switches" && <Switches />}
      </div>
    </>
  );
}

function Scope({ system: { outputs } }: { system: System }) {
  return (
    <div class="row thin">
      <Textbook />
      {outputs.length > 1 && (
        <Choice
          label="Output"
          value={output.value}
          options={outputs.map(({ name }, k) => [k, name])}
          onChoose={(k) => {
            chosenOutput.value = k;
          }}
        />
      )}
      <label title="An edit gives this joint's system to every joint">
        <input
          type="checkbox"
          checked={everyJoint.value}
          onChange={({ currentTarget }) => {
            everyJoint.value = currentTarget.checked;
          }}
        />
        All joints
      </label>
    </div>
  );
}
