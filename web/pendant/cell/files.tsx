// The cell's File menu. Whatever would replace unsaved work, or another file, asks first.

import { attempt } from "../controls/button";
import { Choice } from "../controls/choice";
import { askForName, choose, pickFile } from "../controls/question";
import { cell, control } from "../link/boards";
import { ask } from "../link/socket";
import { downloadText } from "../program/files";
import { editable, send, settled } from "./state";

export const listFiles = () =>
  ask<{ folder: string; names: string[]; meshes: string[] }>("cell_files");

/** False if it is called off. */
async function save(anew: boolean) {
  await settled();
  const { name, hasFile } = cell.value;
  const take = (name: string | null) => send<string | null>("save_cell", () => ({ name }));
  const saving =
    hasFile && !anew
      ? { name: null, result: await take(null) }
      : await askForName("Save the cell", { label: "File name", name, action: "Save", take });
  if (!saving?.result) return saving !== null;
  if (!(await choose("Replace it?", saving.result, "Replace"))) return false;
  await send("save_cell", () => ({ name: saving.name, overwrite: true }));
  return true;
}

async function replace(name: string | null) {
  await settled();
  let discard = false;
  if (cell.value.condition === "unsaved") {
    const text = `${cell.value.name} has changes that are not saved.`;
    const choice = await choose("Unsaved work", text, "Save", "Discard");
    if (!choice || (choice === "Save" && !(await save(false)))) return;
    discard = choice === "Discard";
  }
  await send("open_cell", () => ({ name, discard }));
}

async function open() {
  const { folder, names } = await listFiles();
  const listed = names.map((name) => ({ name }));
  const chosen = await pickFile("Open a cell", listed, "There is none yet.", `In ${folder}`);
  if (chosen) await replace(chosen.name);
}

const MENU: Record<string, [text: string, action: () => unknown]> = {
  new: ["New", () => replace(null)],
  open: ["Open…", open],
  save: ["Save", () => save(false)],
  "save-as": ["Save as…", () => save(true)],
  download: ["Download", () => downloadText(cell.value.text, cell.value.name)],
};

export function FileMenu() {
  const saving = control.value && cell.value.hasFile ? ["save"] : [];
  const offered = editable.value ? Object.keys(MENU) : [...saving, "download"];
  return (
    <Choice
      id="file"
      label="File"
      value=""
      options={[["", "File"], ...offered.map((name) => [name, MENU[name][0]] as const)]}
      onChoose={(name) => attempt(MENU[name][1])}
    />
  );
}
