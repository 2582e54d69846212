// Commands on the open program, and the text that is typed but not yet with the server.

import { computed, effect, signal } from "@preact/signals";
import { control, loaded, playback, program } from "../link/boards";
import { commandsOn } from "../link/commands";
import { reason } from "../link/socket";

interface Typing {
  text: string;
  /** That it was typed over. */
  revision: string;
  /** One burst is one step to undo. */
  burst: string;
  refusal?: string;
}

const KEPT = "typing"; // in the tab's own storage, which outlasts a reload
const BURST_GAP = 2000; // ms

export const typing = signal<Typing | null>(JSON.parse(sessionStorage.getItem(KEPT) ?? "null"));

/** Whether the text may be changed, and whether the steps and points may. */
export const writable = computed(() => Boolean(control.value) && !playback.value.own);
export const editable = computed(
  () => writable.value && program.value.wellFormed && !typing.value?.refusal,
);

export const { send, settled } = commandsOn(() => program.value.revision);

let [queued, lastKey, burst] = [false, 0, ""];

export function typeText(text: string) {
  if (!typing.value && performance.now() > lastKey + BURST_GAP) burst = "";
  [lastKey, burst] = [performance.now(), typing.value?.burst ?? (burst || String(Math.random()))];
  typing.value = { revision: program.value.revision, burst, ...typing.value, text };
  if (!typing.value.refusal) deliver();
}

function deliver() {
  if (queued) return;
  queued = true;
  let sent: Typing | null = null;
  const newest = () => {
    [queued, sent] = [false, typing.value];
    const text = sent?.text.replace(/\p{Surrogate}/gu, "\uFFFD");
    return { text, revision: sent?.revision, burst: sent?.burst };
  };
  const confirm = () => {
    const now = typing.value;
    typing.value = now && now !== sent ? { ...now, revision: program.value.revision } : null;
  };
  send("set_text", newest, confirm).catch((error) => {
    queued = false;
    if (typing.value) typing.value = { ...typing.value, refusal: reason(error) };
  });
}

/** Put a text that was refused in place of whatever the program now says. */
export function insist() {
  if (!typing.value) return;
  typing.value = { ...typing.value, revision: program.value.revision, refusal: undefined };
  deliver();
}

/** Send what a reload cut off, and from now on keep what one could. */
export function resumeTyping() {
  const stop = effect(() => {
    if (!loaded.value || !control.value) return;
    queueMicrotask(() => {
      stop();
      if (typing.value?.text === program.value.text) typing.value = null;
      if (typing.value) deliver();
    });
  });
  effect(() => {
    if (typing.value)
      sessionStorage.setItem(KEPT, JSON.stringify({ ...typing.value, refusal: undefined }));
    else sessionStorage.removeItem(KEPT);
  });
}
