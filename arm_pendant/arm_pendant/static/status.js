// What is always in view: the state, faults, readings, the override and Stop.

import { $, angle, fixed, make, sentence, setText } from "./dom.js";
import { now, on, order } from "./link.js";

export const POSE_NAMES = ["X", "Y", "Z", "Roll", "Pitch", "Yaw"];

export function singularityText({ kind, distance, near }) {
  return `${near ? "Near" : "Clear of"} ${kind === "arm" ? "a" : kind} singularity: ${(100 * distance).toFixed(0)} %`;
}

function jointReading({ name, unit, range }) {
  const value = make("output", { ariaLabel: name, ariaLive: "off" }), mark = make("i");
  const [low, high] = range ?? [-180, 180];
  const ends = range ? range.map((end) => make("small", {}, fixed(end, 0))) : [make("small", {}, "endless"), make("small")];
  const element = make("div.reading", {}, make("span.clip", { title: name }, name), value, make("div.gauge", {}, mark), ...ends);
  $("joint-readings").append(element);
  return (position) => {
    const share = (position - low) / (high - low);
    setText(value, fixed(position) + unit);
    mark.style.left = `${(100 * (range ? Math.min(Math.max(share, 0), 1) : share - Math.floor(share))).toFixed(1)}%`;
    element.classList.toggle("warning", Boolean(range) && Math.abs(share - 0.5) > 0.48);
  };
}

function showState(state, fault) {
  setText($("state"), ($("state").dataset.state = state));
  document.body.classList.toggle("stale", state === "no connection");
  $("fault").hidden = !fault;
  if (!fault) return;
  setText($("fault-message"), sentence(fault.message));
  setText($("fault-remedy"), fault.remedy);
  $("recover").hidden = state === "no connection";
}

function showLost() {
  const message = now.unconfirmed ? `the ${now.unconfirmed} has not reached the arm, as the connection is lost` : "the connection is lost, and this page's stops cannot get through";
  showState("no connection", { message, remedy: "Use the arm's own emergency stop. What this page began stands still by itself." });
}

export function startStatus(scene) {
  setText($("name"), scene.name);
  document.title = `${scene.name} · Arm Stack`;
  const joints = scene.joints.map(jointReading), singularity = make("small", { id: "singularity" });
  const pose = POSE_NAMES.map((name) => make("output", { ariaLabel: name, ariaLive: "off" }));
  const labelled = pose.map((value, i) => make("span", {}, make("small", {}, POSE_NAMES[i]), value));
  $("pose-readings").append(make("small", { title: `${scene.tip} in ${scene.base}` }, "Tool, mm and °"), ...labelled, singularity);

  let sliding = 0, power;
  on("arm", (arm) => {
    showState(arm.state, arm.fault);
    $("hardware").hidden = arm.hardware === "fake";
    setText($("hardware"), `Real arm: ${arm.hardware}`);
    arm.joints.forEach((position, i) => joints[i](position));
    arm.pose.forEach((value, i) => setText(pose[i], i < 3 ? fixed(value) : angle(value)));
    setText(singularity, singularityText(arm.singularity));
    singularity.classList.toggle("warning", arm.singularity.near);
    if (performance.now() > sliding) $("override").value = 100 * arm.override;
    setText($("override-value"), `${Math.round(100 * arm.override)} %`);
    $("blocked").hidden = !arm.blocked;
    setText($("blocked"), arm.blocked && `Jog blocked: ${arm.blocked}`);
    power = arm.state !== "disabled" ? "Disable" : arm.referenced ? "Enable" : "Find reference";
    setText($("power"), power);
    $("power").hidden = Boolean(arm.fault) || !now.control;
    $("power").classList.toggle("primary", arm.state === "disabled");
    $("take-control").hidden = now.control;
  });
  on("trouble", (message) => showState("no connection", { message, remedy: "This page carries on by itself once it is back." }));
  for (const topic of ["lost", "unconfirmed"]) on(topic, () => now.lost && showLost());
  on("control", (mine) => document.querySelectorAll(".control").forEach((element) => element.toggleAttribute("disabled", !mine)));

  let fading;
  on("notice", ({ text, bad }) => {
    Object.assign($("notice"), { textContent: sentence(text), hidden: false, className: bad ? "bad" : "" });
    clearTimeout(fading);
    fading = setTimeout(() => ($("notice").hidden = true), (bad ? 8000 : 3000) + 30 * text.length);
  });

  $("recover").onclick = () => order("order", { order: "recover" });
  $("power").onclick = () => (power === "Find reference" ? order("reference") : order("order", { order: power.toLowerCase() }));
  $("take-control").onclick = () => order("take_control");
  $("override").oninput = ({ target }) => {
    sliding = performance.now() + 500;
    order("override", { share: target.value / 100 });
  };
}
