// What is done ahead of any error. With all of it off, the loop is seen alone.

import { Fields, type Values } from "../controls/fields";
import { type Draft, draft, entries, revise } from "./state";

const TERMS = {
  velocity: "the command's speed",
  inertia: "the torque to speed up",
  gravity: "the torque to hold",
  friction: "the torque to keep going",
};
const SHAPING = {
  key: "shaping",
  label: "Shaping, Hz; 0 is off",
  rule: {},
  layout: "wide",
} as const;

export function Switches() {
  const { switches } = draft.value;

  async function change(values: Values, then?: () => void) {
    revise({
      ...draft.value,
      switches: { ...draft.value.switches, ...values } as Draft["switches"],
    });
    then?.();
  }

  return (
    <>
      <small>Feed forward, for every joint:</small>
      {Object.entries(TERMS).map(([name, meaning]) => (
        <label key={name} class="switch">
          <input
            type="checkbox"
            checked={switches[name as keyof typeof TERMS]}
            onChange={({ currentTarget }) => change({ [name]: currentTarget.checked })}
          />
          {name} <small>{meaning}</small>
        </label>
      ))}
      <div class="fields">
        <Fields fields={[SHAPING]} data={switches} entries={entries} set={change} />
      </div>
      <small>
        Give the lowest frequency at which the link rings: its peak in the frequency trial.
      </small>
    </>
  );
}
