// Hold-to-move buttons. The arm brakes by itself 0.2 s after the last command.

import { $, make } from "./dom.js";
import { ask, now, on, order, tell } from "./link.js";

const REPEAT = 50; // ms
let held = null;

function release() {
  if (!held) return;
  clearInterval(held.timer);
  held.button.classList.remove("held");
  held = null;
  ask("release").catch(() => {});
}

function push(button, key) {
  release();
  const step = Number($("jog-step").value) || null, press = String(Math.random());
  const send = () => ask("jog", { ...key, press, step, speed: $("jog-speed").value / 100 }).catch((error) => {
    release();
    tell("notice", { text: error.message, bad: true });
  });
  send();
  if (step) return;
  button.classList.add("held");
  held = { button, timer: setInterval(send, REPEAT) };
}

function keys(label, axis, frame) {
  const [minus, plus] = [-1, 1].map((sense) => {
    const sign = sense < 0 ? "−" : "+", button = make("button", { ariaLabel: `${label.textContent} ${sign}` }, sign);
    const start = () => button.matches(":enabled") && push(button, { frame: frame(), axis, sense });
    button.onpointerdown = (event) => {
      if (event.button) return;
      button.focus(); // first, or the blur of the last button would end this push
      button.setPointerCapture(event.pointerId);
      start();
    };
    button.onkeydown = (event) => [" ", "Enter"].includes(event.key) && !event.repeat && start();
    button.onpointerup = button.onpointercancel = button.onlostpointercapture = button.onkeyup = button.onblur = release;
    button.oncontextmenu = (event) => event.preventDefault();
    return button;
  });
  return [minus, label, plus];
}

export function startJog(scene) {
  scene.joints.forEach(({ name }, i) => $("joint-keys").append(...keys(make("span.clip", { title: name }, name), i, () => "joints")));
  ["X", "Y", "Z", "RX", "RY", "RZ"].slice(0, scene.positionOnly ? 3 : 6).forEach((name, i) => {
    $("tool-keys").append(...keys(make(`b.axis-${i % 3}`, {}, name), i, () => $("jog-frame").value));
  });
  for (const event of ["blur", "pagehide", "visibilitychange", "pointerup"]) addEventListener(event, release);
  on("control", (mine) => mine || release());
  on("lost", (lost) => lost && now.arm?.hardware !== "fake" && release());

  for (const to of ["open", "close"]) Object.assign($(`${to}-gripper`), { hidden: !scene.gripper, onclick: () => order("grip", { to }) });
  $("home").onclick = () => order("go", { to: "home" });
  $("teach-here").onclick = () => order("teach");
  $("record-jog").onclick = () => order("record_jog", { on: !now.program.recording });
  on("program", ({ recording }) => Object.assign($("record-jog"), { ariaPressed: String(recording), textContent: recording ? "End recording" : "Record a jog" }));
  on("arm", ({ hardware }) => ($("demo").hidden = hardware !== "fake"));
  $("demo").onclick = () => {
    tell("tab", "program");
    order("demo");
  };
}
