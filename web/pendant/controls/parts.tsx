import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Button } from "./button";

interface Props<Name> {
  names: Name[];
  shown: Signal<Name>;
  children?: ComponentChildren;
}

/** The buttons that choose among the parts of a tab. */
export function Parts<Name extends string>({ names, shown, children }: Props<Name>) {
  return (
    <div class="row" id="parts">
      {names.map((name) => (
        <Button
          key={name}
          class="small"
          repeats
          pressed={shown.value === name}
          onPress={() => {
            shown.value = name;
          }}
        >
          {name}
        </Button>
      ))}
      {children}
    </div>
  );
}
