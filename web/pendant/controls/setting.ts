import { computed, signal } from "@preact/signals";
import { attempt } from "./button";

/** A value of the server's. A new one is shown only while it is asked for, so a refusal undoes it. */
export function setting<Value>(actual: () => Value, send: (value: Value) => Promise<unknown>) {
  const asked = signal<{ value: Value } | null>(null);

  async function change(value: Value) {
    const mine = { value };
    asked.value = mine;
    await attempt(() => send(value));
    if (asked.value === mine) asked.value = null;
  }

  return { shown: computed(() => (asked.value ? asked.value.value : actual())), change };
}
