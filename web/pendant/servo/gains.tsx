// The chosen joint's numbers.

import { Fields, type Values } from "../controls/fields";
import { joint, jointIndex } from "../curves/joint";
import { scene } from "../link/boards";
import { draft, entries, revise } from "./state";

/** Of the built-in loops' gains. A star stands for the joint's own unit. */
const UNITS: Record<string, string> = {
  ...{ error_scale: "*", knee: "*", rate_scale: "*/s", output_scale: "*/s" },
  ...{ kp: "1/s", ki: "1/s²", filter_time: "s", output_limit: "*/s", integral_limit: "*/s" },
};

export function Gains() {
  const [j, count] = [jointIndex.value, scene.value.joints.length];
  const vectors = Object.entries(draft.value.gains).filter(
    (entry): entry is [string, number[]] =>
      Array.isArray(entry[1]) && entry[1].length === count && !Array.isArray(entry[1][0]),
  );

  async function type(values: Values, then?: () => void) {
    const changed = vectors.map(([name, all]) => [
      name,
      all.map((old, i) => values[`${name}.${i}`] ?? old),
    ]);
    revise({ ...draft.value, gains: { ...draft.value.gains, ...Object.fromEntries(changed) } });
    then?.();
  }

  const fields = vectors.map(([name]) => {
    const unit = UNITS[name]?.replace("*", joint.value.unit);
    return { key: `${name}.${j}`, label: unit ? `${name}, ${unit}` : name, rule: {} };
  });
  return (
    <div class="fields">
      <Fields fields={fields} data={draft.value.gains} entries={entries} set={type} />
    </div>
  );
}
