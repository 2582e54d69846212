// The program's File menu.

import { downloadText, FileInput, FileMenu, saveBy, settleUnsaved } from "../controls/files";
import { pickFile } from "../controls/question";
import { control, program, scene } from "../link/boards";
import { ask } from "../link/socket";
import { tab } from "../shell/state";
import { send, settled, typing, writable } from "./document";
import { part, select } from "./state";

async function save(anew: boolean) {
  await settled();
  const { name: own, hasFile } = program.value;
  return saveBy(
    (name, overwrite) => send("save", () => ({ name: name ?? own, overwrite })),
    "Save the program",
    hasFile && !anew ? null : own,
  );
}

export const saveProgram = () => save(false);

async function replace(request: string, args: object = {}) {
  await settled();
  const { name, condition } = program.value;
  const unsaved = condition === "unsaved" || typing.value !== null;
  const discard = unsaved && (await settleUnsaved(name, !typing.value?.refusal && saveProgram));
  if (discard === null) return;
  if (request === "demo") tab.value = "program";
  select(null);
  await send(request, () => ({ ...args, discard }));
  typing.value = null;
  if (!program.value.wellFormed) part.value = "Text";
  else if (request === "demo") part.value = "Steps";
}

export const runDemo = () => replace("demo");

async function open() {
  const { folder, names, examples } = await ask<{
    folder: string;
    names: string[];
    examples: string[];
  }>("files");
  const all = [
    ...names.map((name) => ({ name, example: false })),
    ...examples.map((name) => ({ name, example: true })),
  ];
  const [none, where] = ["No program has been saved yet.", `Programs are kept in ${folder}`];
  const chosen = await pickFile("Open a program", all, none, where);
  if (chosen) await replace("open", chosen);
}

async function upload(file: File) {
  const most = scene.value.maxUpload;
  if (file.size > most) throw new Error(`a program may have ${most / 1e6} MB at most`);
  const address = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
  await replace("upload", { name: file.name, data: address.split(",")[1] ?? "" });
}

export function Upload() {
  return <FileInput id="upload" accept=".yaml,.yml" onFile={upload} />;
}

export function ProgramFiles() {
  const [opening, saving] = [writable.value, Boolean(control.value) && !typing.value?.refusal];
  const shown = () => typing.value?.text ?? program.value.text;
  return (
    <FileMenu
      actions={{
        new: opening && ["New", () => replace("new")],
        open: opening && ["Open…", open],
        save: saving && ["Save", saveProgram],
        "save-as": saving && ["Save as…", () => save(true)],
        upload: opening && ["Upload…", () => document.getElementById("upload")?.click()],
        download: ["Download", () => downloadText(shown(), program.value.name)],
      }}
    />
  );
}
