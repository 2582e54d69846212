import { Button } from "../controls/button";
import { NumberField } from "../controls/number-field";
import { brief, POSE_NAMES, sentence, singularityText } from "../controls/words";
import { control, frames, scene } from "../link/boards";
import { ask } from "../link/socket";
import { occupied } from "../shell/state";
import {
  chosenOf,
  copyFromArm,
  pick,
  pointing,
  type Row,
  rules,
  shown,
  solution,
  solving,
  textsOf,
  type,
  typed,
} from "./state";

const WAYS = { joint: "Move by joint", line: "By line", free: "By free path" };

export function Kinematics() {
  const [goal, near] = [chosenOf(solution.value), chosenOf(shown.value)?.singularity];
  const { toolName, frameName } = frames.value;
  return (
    <>
      <h2>
        Joints
        <Button id="from-arm" class="small" onPress={copyFromArm}>
          Copy from the arm
        </Button>
      </h2>
      <Fields row="joints" />
      <h2>
        {scene.value.positionOnly ? "Position" : "Pose"}
        <small>
          {toolName} in {frameName}
        </small>
      </h2>
      <Fields row="pose" />
      {!scene.value.positionOnly && scene.value.joints.length < 6 && (
        <label>
          <input
            id="pointing"
            type="checkbox"
            checked={pointing.value}
            onChange={({ currentTarget }) => {
              pointing.value = currentTarget.checked;
            }}
          />
          Heed only where the tool points
        </label>
      )}
      <h2>
        Branches
        {solving.value ? (
          <small id="solving" role="status">
            Solving…
          </small>
        ) : (
          near && <small class={near.near ? "warning" : ""}>{singularityText(near)}</small>
        )}
      </h2>
      <Branches />
      <div class="row even">
        {Object.entries(WAYS).map(([by, text]) => (
          <Button
            key={by}
            id={`go-${by}`}
            label={by === "free" ? "Move there by a free path" : `Move there by ${by}`}
            class={by === "joint" ? "primary" : ""}
            disabled={!control.value || occupied.value || !goal || goal.excluded !== ""}
            onPress={() => ask("go_to_joints", { joints: goal?.joints, by })}
          >
            {text}
          </Button>
        ))}
      </div>
    </>
  );
}

function Fields({ row }: { row: Row }) {
  const texts = textsOf(row);
  const names =
    row === "joints"
      ? scene.value.joints
      : POSE_NAMES.map((name, i) => ({ name, label: name, unit: i < 3 ? "mm" : "°" }));
  // What was worked out for an earlier entry is greyed, as no command would carry it.
  const outdated = typed.value?.row !== row && !chosenOf(shown.value);
  return (
    <div id={row === "joints" ? "fk" : "ik"} class={outdated ? "fields outdated" : "fields"}>
      {rules(row).map((rule, i) => (
        <NumberField
          key={names[i].name}
          name={names[i].name}
          label={`${names[i].label}, ${names[i].unit}`}
          text={texts[i] ?? ""}
          rule={rule}
          onText={(text) => type(row, textsOf(row).with(i, text))}
        />
      ))}
    </div>
  );
}

function Branches() {
  const answer = shown.value;
  return (
    <div id="branches" class="list grow" aria-busy={solving.value}>
      {!answer && !solving.value && (
        <p>Give each field a number, or drag the handle in the view.</p>
      )}
      {answer?.problem && <p class="warning">{sentence(answer.problem)}</p>}
      {answer?.branches.map((branch, i) => (
        <label key={branch.joints.join()} class="item">
          <input
            type="radio"
            name="branch"
            checked={i === answer.chosen}
            onChange={() => pick(branch)}
          />
          <b>{branch.name}</b>
          <small class={branch.excluded ? "warning" : ""}>
            {branch.excluded || `cost ${branch.cost.toFixed(2)}`}
            {!branch.excluded &&
              branch.miss &&
              `, off by ${brief(branch.miss[0])} mm and ${brief(branch.miss[1])}°`}
          </small>
        </label>
      ))}
    </div>
  );
}
