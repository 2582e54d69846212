// The head of a document: its name, whether it is saved, and its history.

import type { ComponentChildren } from "preact";
import type { Condition } from "../link/boards";
import { Button } from "./button";

interface Props {
  /** Of the element that holds the name. */
  id: string;
  name: string;
  condition: Condition;
  recovered?: boolean;
  busy?: boolean;
  /** Each is off if it is not a function. */
  undo: false | (() => unknown);
  redo: false | (() => unknown);
  children: ComponentChildren;
}

const nothing = () => {};

export function Title({ id, name, condition, recovered, busy, undo, redo, children }: Props) {
  const words = {
    saved: "saved",
    unsaved: recovered ? "recovered, unsaved" : "unsaved",
    untouched: "",
  };
  return (
    <div class="row">
      <div class="grow" id="document" aria-busy={Boolean(busy)}>
        <b id={id} title={name}>
          {name}
        </b>
        <small id="condition" class={condition}>
          {words[condition]}
        </small>
      </div>
      <Button id="undo" label="Undo" repeats disabled={!undo} onPress={undo || nothing}>
        ↶
      </Button>
      <Button id="redo" label="Redo" repeats disabled={!redo} onPress={redo || nothing}>
        ↷
      </Button>
      {children}
    </div>
  );
}
