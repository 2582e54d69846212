// The joint that the Curves and Servo tabs are about.

import { computed, signal } from "@preact/signals";
import { Choice } from "../controls/choice";
import { scene } from "../link/boards";

export const jointIndex = signal(0);
export const joint = computed(() => scene.value.joints[jointIndex.value]);

export function JointChoice(rest: { id?: string; class?: string }) {
  const { joints } = scene.value;
  return (
    <Choice
      label="Joint"
      value={joint.value.name}
      options={joints.map(({ name, label }) => [name, label])}
      onChoose={(chosen) => {
        jointIndex.value = joints.findIndex(({ name }) => name === chosen);
      }}
      {...rest}
    />
  );
}
