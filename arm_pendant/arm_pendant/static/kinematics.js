// Type joints or a pose, or drag the pose, and see every branch.

import { $, angle, fixed, make, sentence, setText } from "./dom.js";
import { poseNumbers } from "./geometry.js";
import { now, on, order, tell } from "./link.js";
import { POSE_NAMES, singularityText } from "./status.js";

const CHOSEN = [0.16, 0.5, 0.95, 0.6], ALLOWED = [0.3, 0.58, 0.95, 0.2], EXCLUDED = [0.9, 0.3, 0.3, 0.13], REFUSED = [0.9, 0.25, 0.25, 0.5];

// A row of numbers. Those that are not retyped keep all their digits.
function numbers(parent, names, onChange) {
  let exact = names.map(() => 0);
  const inputs = names.map((name, i) => {
    const input = make("input", { type: "number", step: "any" });
    input.onchange = () => input.value !== "" && onChange((exact = exact.with(i, input.valueAsNumber)));
    parent.append(make("label", { title: name }, make("small.clip", {}, name), input));
    return input;
  });
  return (values, format) => (exact = values).forEach((value, i) => {
    if (inputs[i] !== document.activeElement) inputs[i].value = format(value, i);
  });
}

export function startKinematics(scene) {
  let answer = null, chosen = 0, next = null, busy = false;
  const showJoints = numbers($("fk"), scene.joints.map((joint) => joint.name), (joints) => solve("forward", { joints }));
  const showPose = numbers($("ik"), POSE_NAMES, (pose) => solve("inverse", { pose }));

  // Of the requests made while one is under way, only the last is sent.
  async function solve(...request) {
    next = request;
    for (; next && !busy; busy = false) {
      [request, next, busy] = [next, null, true];
      const solved = await order(...request);
      if (solved) list((answer = solved));
    }
  }

  function list({ branches, problem, pose }) {
    showPose(pose, (value, i) => (i < 3 ? fixed(value) : angle(value)));
    $("branches").replaceChildren(...branches.map(({ name, cost, excluded }, i) => make("label.item", {},
      make("input", { type: "radio", name: "branch", checked: i === answer.chosen, onchange: () => choose(i) }),
      make("b", {}, name),
      make(excluded ? "small.warning" : "small", {}, excluded || `cost ${cost.toFixed(2)}`))));
    if (problem) $("branches").append(make("p.warning", {}, sentence(problem)));
    choose(answer.chosen);
  }

  function choose(i) {
    const branch = answer.branches[(chosen = i)];
    if (branch) showJoints(branch.joints, (value) => fixed(value));
    setText($("branch-singularity"), branch ? singularityText(branch.singularity) : "");
    $("branch-singularity").classList.toggle("warning", Boolean(branch?.singularity.near));
    $("go-joint").disabled = $("go-line").disabled = !branch || Boolean(branch.excluded);
    haunt();
  }

  function haunt() {
    if (now.tab !== "kinematics" || !answer) return tell("posing", null);
    const ghosts = answer.branches.map(({ links, excluded }, i) => ({
      links, colour: i === chosen ? (excluded ? REFUSED : CHOSEN) : excluded ? EXCLUDED : ALLOWED,
    }));
    tell("posing", { handle: answer.matrix, ghosts: ghosts.sort((a, b) => b.colour[3] - a.colour[3]) });
  }

  const fromArm = () => now.arm && solve("forward", { joints: now.arm.joints });
  on("tab", (tab) => (tab === "kinematics" && !answer ? fromArm() : haunt()));
  on("dragged", (matrix) => solve("inverse", { pose: poseNumbers(matrix) }));
  $("from-arm").onclick = fromArm;
  for (const by of ["joint", "line"]) $(`go-${by}`).onclick = () => order("go", { to: answer.branches[chosen].joints, by });
}
