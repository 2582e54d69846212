// Where a draft comes from, and where it goes.

import { Menu } from "../controls/choice";
import { downloadText, FileInput, FileMenu } from "../controls/files";
import { joint } from "../curves/joint";
import { controller, scene } from "../link/boards";
import { ask } from "../link/socket";
import {
  adopt,
  type Draft,
  draft,
  entries,
  everyJoint,
  fetchDraft,
  reviseSystem,
  type System,
} from "./state";

const about = () => ({ draft: draft.value, joint: joint.value.name });

async function save(fis: boolean) {
  const name = fis ? `${draft.value.loop}.fis` : "gains.yaml";
  downloadText(await ask<string>("servo_file", { ...about(), fis }), name);
}

async function load(file: File) {
  const most = scene.value.maxUpload / 4; // as JSON, a text may grow
  if (file.size > most) throw new Error(`a file of gains may have ${most / 1e6} MB at most`);
  const [name, text] = [file.name, await file.text()];
  adopt(await ask<Draft>("servo_read", { ...about(), name, text, every: everyJoint.value }));
}

export function DraftFiles() {
  const { loop, systems } = draft.value;
  // A driver's defaults allow for its lag, which only the controller knows.
  const simulated = controller.value.hardware === "fake";
  return (
    <>
      <FileMenu
        id="servo-file"
        actions={{
          load: ["Load gains or .fis…", () => document.getElementById("servo-upload")?.click()],
          gains: ["Save gains", () => save(false)],
          fis: systems.length > 0 && ["Save .fis", () => save(true)],
          arm: ["Back to the arm's", fetchDraft],
          defaults: simulated && [
            "Back to the defaults",
            () => fetchDraft({ loop, defaults: true }),
          ],
        }}
      />
      <FileInput id="servo-upload" accept=".yaml,.yml,.fis" onFile={load} />
    </>
  );
}

export function Textbook() {
  const options = ["triangle", "trapezoid", "gaussian"].flatMap((shape) =>
    [3, 4, 5, 6, 7, 8, 9].map((sets) => [`${sets} ${shape}`, `${sets} ${shape}s`] as const),
  );

  async function begin(choice: string) {
    const [[sets, shape], { loop }] = [choice.split(" "), draft.value];
    reviseSystem(await ask<System>("servo_textbook", { loop, sets: Number(sets), shape }));
    entries.value = {};
  }

  return <Menu label="Begin anew with" text="Begin anew" options={options} onChoose={begin} />;
}
