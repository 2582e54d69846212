// What the File menus share. Whatever would replace unsaved work, or another file, asks first.

import { attempt } from "./button";
import { Menu } from "./choice";
import { askForName, choose } from "./question";

/** By id. One that cannot be done now is false. */
export type FileActions = Record<string, false | [text: string, action: () => unknown]>;

export function FileMenu({ id = "file", actions }: { id?: string; actions: FileActions }) {
  const offered = Object.entries(actions).flatMap(([name, each]) =>
    each ? [{ name, text: each[0], action: each[1] }] : [],
  );
  return (
    <Menu
      id={id}
      label="File"
      text="File"
      options={offered.map(({ name, text }) => [name, text])}
      onChoose={(chosen) => offered.find(({ name }) => name === chosen)?.action()}
    />
  );
}

interface InputProps {
  id: string;
  accept: string;
  onFile(file: File): unknown;
}

/** It is never seen: a menu clicks it. The same file may be chosen twice running. */
export function FileInput({ onFile, ...rest }: InputProps) {
  return (
    <input
      type="file"
      hidden
      onChange={({ currentTarget: input }) => {
        const file = input.files?.[0];
        input.value = "";
        if (file) attempt(() => onFile(file));
      }}
      {...rest}
    />
  );
}

/** With no name, to its own file. Unless it may overwrite, it answers with what is in the way. */
type Write = (name: string | null, overwrite: boolean) => Promise<string | null>;

/** Under a name that is asked for, if one is `proposed`. False if it is called off. */
export async function saveBy(write: Write, title: string, proposed: string | null) {
  const take = (name: string | null) => write(name, false);
  const saving =
    proposed === null
      ? { name: null, result: await take(null) }
      : await askForName(title, { label: "File name", name: proposed, action: "Save", take });
  if (!saving?.result) return saving !== null;
  if (!(await choose("Replace it?", saving.result, "Replace"))) return false;
  await write(saving.name, true);
  return true;
}

/** Whether unsaved work is to be discarded, or false once it is saved. Null if that is called off. */
export async function settleUnsaved(name: string, save: false | (() => Promise<boolean>)) {
  const text = `${name} has changes that are not saved.`;
  const choice = await choose("Unsaved work", text, ...(save ? ["Save"] : []), "Discard");
  if (choice === "Discard") return true;
  return choice && save && (await save()) ? false : null;
}

export function download(href: string, name: string) {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

export function downloadText(text: string, name: string) {
  const file = new Blob([text], { type: "application/yaml" });
  download(URL.createObjectURL(file), /\.(ya?ml|fis)$/i.test(name) ? name : `${name}.yaml`);
}
