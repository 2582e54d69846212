// Questions. They cover the panel alone and are never modal, as the stops must stay within reach.

import { signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { reason } from "../link/socket";
import { Button } from "./button";
import { sentence } from "./words";

interface Asking {
  title: string;
  body: ComponentChildren;
  cancel(): void;
}

export const question = signal<Asking | null>(null);

/** Shows `body` until that calls `answer`. Null if the question is cancelled. */
export function converse<Answer>(
  title: string,
  body: (answer: (value: Answer | null) => void) => ComponentChildren,
): Promise<Answer | null> {
  question.value?.cancel();
  return new Promise((resolve) => {
    const answer = (value: Answer | null) => {
      if (question.value === mine) question.value = null;
      resolve(value);
    };
    const mine: Asking = { title, body: body(answer), cancel: () => answer(null) };
    question.value = mine;
  });
}

export const Cancel = () => <Button onPress={() => question.value?.cancel()}>Cancel</Button>;

export function choose<Choice extends string>(title: string, text: string, ...choices: Choice[]) {
  return converse<Choice>(title, (answer) => (
    <>
      <p>{text}</p>
      <div class="row even">
        {choices.map((choice, i) => (
          <Button key={choice} class={i ? "" : "primary"} onPress={() => answer(choice)}>
            {choice}
          </Button>
        ))}
        <Cancel />
      </div>
    </>
  ));
}

export function pickFile<File extends { name: string; example?: boolean }>(
  title: string,
  files: File[],
  ifNone: string,
  where: string,
) {
  return converse<File>(title, (answer) => (
    <>
      <div class="list grow">
        {files.map((each) => (
          <div key={each.name} class="item">
            <span class="grow">{each.name}</span>
            {each.example && <small>example</small>}
            <Button class="small" label={`Open ${each.name}`} onPress={() => answer(each)}>
              Open
            </Button>
          </div>
        ))}
        {!files.length && <p>{ifNone}</p>}
      </div>
      <small>{where}</small>
      <Cancel />
    </>
  ));
}

interface Naming<Result> {
  label: string;
  name: string;
  action: string;
  /** If it fails, the question stays, with the reason. */
  take(name: string): Promise<Result>;
}

export function askForName<Result>(title: string, naming: Naming<Result>) {
  return converse<{ name: string; result: Result }>(title, (answer) => (
    <NameForm
      {...naming}
      take={async (name) => answer({ name, result: await naming.take(name) })}
    />
  ));
}

function NameForm({ label, name, action, take }: Naming<void>) {
  const [text, problem] = [useSignal(name), useSignal("")];
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.select(), []);
  const submit = () =>
    take(text.value).catch((error) => {
      problem.value = sentence(reason(error));
    });
  return (
    <>
      <input
        ref={input}
        aria-label={label}
        value={text.value}
        onInput={(event) => {
          text.value = event.currentTarget.value;
        }}
        onKeyDown={(event) => event.key === "Enter" && !event.repeat && submit()}
      />
      <p class="warning" role="alert">
        {problem.value}
      </p>
      <div class="row even">
        <Button class="primary" onPress={submit}>
          {action}
        </Button>
        <Cancel />
      </div>
    </>
  );
}

export function Question() {
  const asking = question.value;
  return (
    asking && (
      <dialog key={asking} id="question" open aria-label={asking.title}>
        <h2>{asking.title}</h2>
        {asking.body}
      </dialog>
    )
  );
}
