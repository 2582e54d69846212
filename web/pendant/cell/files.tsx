// The cell's File menu.

import { downloadText, FileMenu, saveBy, settleUnsaved } from "../controls/files";
import { pickFile } from "../controls/question";
import { cell, control } from "../link/boards";
import { ask } from "../link/socket";
import { editable, send, settled } from "./state";

export const listFiles = () =>
  ask<{ folder: string; names: string[]; meshes: string[] }>("cell_files");

async function save(anew: boolean) {
  await settled();
  return saveBy(
    (name, overwrite) => send("save_cell", () => ({ name, overwrite })),
    "Save the cell",
    cell.value.hasFile && !anew ? null : cell.value.name,
  );
}

async function replace(name: string | null) {
  await settled();
  const unsaved = cell.value.condition === "unsaved";
  const discard = unsaved && (await settleUnsaved(cell.value.name, () => save(false)));
  if (discard !== null) await send("open_cell", () => ({ name, discard }));
}

async function open() {
  const { folder, names } = await listFiles();
  const listed = names.map((name) => ({ name }));
  const chosen = await pickFile("Open a cell", listed, "There is none yet.", `In ${folder}`);
  if (chosen) await replace(chosen.name);
}

export function CellFiles() {
  const saving = editable.value || (Boolean(control.value) && cell.value.hasFile);
  return (
    <FileMenu
      actions={{
        new: editable.value && ["New", () => replace(null)],
        open: editable.value && ["Open…", open],
        save: saving && ["Save", () => save(false)],
        "save-as": editable.value && ["Save as…", () => save(true)],
        download: ["Download", () => downloadText(cell.value.text, cell.value.name)],
      }}
    />
  );
}
