// The program's File menu.

import { $, make, sentence } from "./dom.js";
import { ask, now, order, tell } from "./link.js";

// `attempt` closes the dialog, unless it is refused or gives false.
function question(title, build) {
  const dialog = $("question"), problem = make("p.warning", { role: "alert" });
  const attempt = (name, args, onFalse) => ask(name, args).then(
    (result) => (result === false ? onFalse(problem) : dialog.close()),
    (error) => (problem.textContent = sentence(error.message)));
  const [parts, buttons = []] = build(attempt);
  const cancel = make("button", { onclick: () => dialog.close() }, "Cancel");
  dialog.replaceChildren(make("h2", {}, title), ...parts, problem, make("div.row.even", {}, ...buttons, cancel));
  dialog.show();
}

const ACTIONS = {
  new: () => order("new"),

  async open() {
    const { folder, names, examples } = await ask("files");
    question("Open a program", (attempt) => {
      const entry = (name, example) => make("div.item", {},
        make("span.clip.grow", {}, name), make("small", {}, example ? "example" : ""),
        make("button.small", { ariaLabel: `Open ${name}`, onclick: () => attempt("open", { name, example }) }, "Open"));
      const entries = [...names.map((name) => entry(name, false)), ...examples.map((name) => entry(name, true))];
      return [[make("div.list.grow", {}, ...entries), make("p", {}, make("small", {}, `Programs are kept in ${folder}`))]];
    });
  },

  save: () => question("Save the program", (attempt) => {
    let replaceable = null;
    const name = make("input", { value: now.program.name, ariaLabel: "File name" });
    const save = () => attempt("save", { name: name.value, overwrite: name.value === replaceable }, (problem) => {
      replaceable = name.value;
      problem.textContent = "Another program has that name. Save again to replace it.";
    });
    name.onkeydown = (event) => event.key === "Enter" && !event.repeat && save();
    return [[name], [make("button.primary", { onclick: save }, "Save")]];
  }),

  download() {
    const { name, text } = now.program, href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
    make("a", { href, download: /\.ya?ml$/i.test(name) ? name : `${name}.yaml` }).click();
  },

  upload: () => $("upload").click(),

  text: () => question("Edit as text", (attempt) => {
    const text = make("textarea", { value: now.program.text, spellcheck: false, ariaLabel: "Program text" });
    return [[text], [make("button.primary", { onclick: () => attempt("set_text", { text: text.value }) }, "Apply")]];
  }),
};

export function startFiles(scene) {
  $("file").onchange = ({ target }) => {
    ACTIONS[target.value]();
    target.value = "";
  };
  $("upload").onchange = ({ target }) => {
    const [file] = target.files, reader = new FileReader();
    reader.onload = () => order("upload", { name: file.name, data: reader.result.split(",")[1] ?? "" });
    if (file.size > scene.maxUpload) tell("notice", { text: `A program may have ${scene.maxUpload / 1e6} MB at most`, bad: true });
    else reader.readAsDataURL(file);
    target.value = "";
  };
}
