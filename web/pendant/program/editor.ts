// CodeMirror on the program's text. Undo is the document's own, so that there is one history.

import { defaultKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { defaultHighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { effect } from "@preact/signals";
import { attempt } from "../controls/button";
import { program } from "../link/boards";
import { send, typeText, typing, writable } from "./document";
import { saveProgram } from "./files";
import { remarks } from "./state";

const fromServer = Annotation.define<boolean>();
const THEME = EditorView.theme({
  "&": { height: "100%", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "ui-monospace, monospace" },
  ".cm-gutters": { background: "#f1f4f8", border: "none" },
});

const shownText = () => typing.value?.text ?? program.value.text.replace(/\r\n?/g, "\n");

/** The least change from one text to another, which leaves the cursor where it was. */
function difference(old: string, text: string) {
  const shorter = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === text[head]) head++;
  while (tail < shorter - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
}

/** Returns what takes it away again. */
export function mountEditor(host: HTMLElement) {
  const command = (key: string, action: () => unknown) => ({
    key,
    run: () => Boolean(attempt(action)),
  });
  const [undo, redo] = ["undo", "redo"].map((name) => () => typing.value?.refusal || send(name));
  const lock = new Compartment();
  // In a shadow root its styles need no exception to the page's security policy.
  const root = host.attachShadow({ mode: "open" });
  const view = new EditorView({
    root,
    parent: root,
    doc: shownText(),
    extensions: [
      lineNumbers(),
      lintGutter(),
      yaml(),
      syntaxHighlighting(defaultHighlightStyle),
      THEME,
      lock.of([]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Program text" }),
      keymap.of([
        command("Mod-z", undo),
        command("Mod-y", redo),
        command("Mod-Shift-z", redo),
        command("Mod-s", () => typing.value?.refusal || saveProgram()),
        indentWithTab,
        ...defaultKeymap,
      ]),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions[0].annotation(fromServer)) typeText(state.doc.toString());
      }),
    ],
  });

  const endings = [
    effect(() =>
      view.dispatch({ effects: lock.reconfigure(EditorState.readOnly.of(!writable.value)) }),
    ),
    effect(() => {
      const [old, text] = [view.state.doc.toString(), shownText()];
      if (old !== text)
        view.dispatch({ changes: difference(old, text), annotations: fromServer.of(true) });
      if (typing.value) return; // the remarks are of an older text
      const { doc } = view.state;
      const diagnostics = remarks.value.map(({ line, text, bad }) => {
        const { from, to, text: content } = doc.line(Math.min(line ?? 1, doc.lines));
        const severity = bad ? ("error" as const) : ("info" as const);
        return {
          from: from + content.length - content.trimStart().length,
          to,
          severity,
          message: text,
        };
      });
      view.dispatch(setDiagnostics(view.state, diagnostics));
    }),
  ];
  return () => {
    for (const end of endings) end();
    view.destroy();
  };
}
