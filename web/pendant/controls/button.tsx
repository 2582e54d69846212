// One press is one action, and a refusal is shown until the next.

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { notice } from "../link/boards";
import { complain } from "../link/socket";

/** Do what a person has asked for. */
export async function attempt(action: () => unknown) {
  if (notice.value?.tone === "bad") notice.value = null;
  try {
    await action();
  } catch (error) {
    complain(error);
  }
}

interface Props {
  id?: string;
  class?: string;
  /** For a screen reader, if what it shows is not enough. */
  label?: string;
  pressed?: boolean;
  disabled?: boolean;
  /** Each of several quick presses counts, as for Undo. */
  repeats?: boolean;
  onPress(): unknown;
  children: ComponentChildren;
}

export function Button({ label, pressed, repeats, onPress, ...rest }: Props) {
  const busy = useSignal(false);

  async function press({ detail }: MouseEvent) {
    // The second click of a double one may even land on a button that the first has brought up.
    if (!repeats && (detail > 1 || busy.value)) return;
    busy.value = !repeats;
    await attempt(onPress);
    busy.value = false;
  }

  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      aria-disabled={busy.value}
      onClick={press}
      onKeyDown={(event) =>
        event.repeat && event.key === "Enter" && !repeats && event.preventDefault()
      }
      {...rest}
    />
  );
}
