// The list of steps and points, and the buttons that run them.

import { $, make, option, setText } from "./dom.js";
import { now, on, order, tell } from "./link.js";
import { addable, describe, fields, freshStep } from "./steps.js";

const MOST_ROWS = 2000;
let selected = null, current = null, wanted = null;

const small = (label, onclick, ariaLabel = label) => make("button.small", { onclick, ariaLabel }, label);
const pointNames = () => now.program.points.map((point) => point.name);

function form(step) {
  const { number } = step, path = number.split(".").map(Number);
  const move = (by) => async () => {
    const goal = path.with(-1, path.at(-1) + by).join(".");
    if (!now.program.steps.some((each) => each.number === goal)) return;
    selected = goal;
    await order("move_step", { number, by });
  };
  const remove = () => {
    selected = null;
    order("delete_step", { number });
  };
  const replace = async (edited) => (await order("replace_step", { number, step: edited })) === undefined && render();
  return make("div.form", {}, ...fields(step, now.program.unit, pointNames(), replace), make("div.row.even", {},
    small("↑ Up", move(-1), "Up"), small("↓ Down", move(1), "Down"),
    small("Run from", () => run({ first: number }), "Run from here"), small("Delete", remove)));
}

function row(step) {
  const [what, how] = describe(step, now.program.unit), { number } = step;
  const item = make("div.item", { tabIndex: 0 }, make("span.number", {}, number), make("span.clip.grow", {}, what), make("small", {}, how));
  item.dataset.step = number;
  item.style.paddingLeft = `${14 * number.split(".").length - 6}px`;
  item.classList.toggle("chosen", number === selected);
  item.classList.toggle("current", number === current);
  item.onclick = () => {
    render((selected = number === selected ? null : number));
    $("steps").querySelector(".form")?.scrollIntoView({ block: "nearest" });
  };
  item.onkeydown = (event) => event.key === "Enter" && item.click();
  return number === selected ? [item, form(step)] : [item];
}

function render() {
  const { name, unsaved, undo, redo, steps, points, problem } = now.program;
  const focused = $("steps").contains(document.activeElement) && document.activeElement.name;
  if (steps.some((step) => step.number === wanted)) [selected, wanted] = [wanted, null];
  if (!steps.some((step) => step.number === selected)) selected = null;
  setText($("program-name"), name + (unsaved ? " (unsaved)" : ""));
  $("undo").disabled = !undo;
  $("redo").disabled = !redo;
  const remarks = [
    problem,
    !steps.length && "Jog the arm somewhere and teach that point. It becomes the first step.",
    steps.length > MOST_ROWS && `The other ${steps.length - MOST_ROWS} steps are under File, Edit as text.`,
  ];
  $("steps").replaceChildren(...steps.slice(0, MOST_ROWS).flatMap(row), ...remarks.filter(Boolean).map((text) => make("p", {}, text)));
  if (focused) $("steps").querySelector(`[name=${focused}]`)?.focus();
  $("points").hidden = !points.length;
  $("points").replaceChildren(...points.slice(0, MOST_ROWS).map(({ name }) => make("div.item", {},
    make("span.clip.grow", {}, name),
    small("Go", () => order("go", { to: name }), `Go to ${name}`),
    small("Reteach", () => order("teach", { name }), `Reteach ${name}`),
    small("✕", () => order("delete_point", { name }), `Delete ${name}`))));
}

// After the selected step. The selection moves on, so that several come out in the order given.
async function insert(request, args) {
  const after = selected, anchor = now.program.steps.find((step) => step.number === after);
  const retaught = pointNames().includes(args.name?.trim()); // which adds no step
  if ((await order(request, { ...args, after })) === undefined || !anchor || retaught) return;
  wanted = anchor.kind === "repeat" ? `${after}.1` : after.replace(/\d+$/, (last) => Number(last) + 1);
  render();
}

function run(options) {
  if (now.arm.state === "paused") order("order", { order: "resume" });
  else order("run", { loop: $("loop").checked, ...options });
}

function follow({ state, activity }) {
  const step = activity?.source === "program" && activity.name === now.program?.name ? activity.step : null;
  setText($("run"), state === "paused" ? "Resume" : "Run");
  $("run").disabled = $("step").disabled = state === "moving";
  $("pause").disabled = state !== "moving";
  if (step === current) return;
  current = step;
  for (const item of $("steps").querySelectorAll(".item")) {
    if (item.classList.toggle("current", item.dataset.step === step)) item.scrollIntoView({ block: "nearest" });
  }
}

export function startProgram() {
  on("program", render);
  on("arm", follow);
  $("run").onclick = () => run({});
  $("step").onclick = () => run({ stepping: true });
  $("pause").onclick = () => order("order", { order: "pause" });
  $("check").onclick = async () => {
    const checked = await order("check");
    if (checked) tell("notice", { text: [`The program can run, in ${checked.duration.toFixed(2)} s.`, ...checked.notes.slice(0, 5)].join("\n") });
  };
  $("undo").onclick = () => order("undo");
  $("redo").onclick = () => order("redo");
  $("add-step").append(Object.assign(option("", "Add a step"), { hidden: true }), ...addable());
  $("add-step").value = "";
  $("add-step").onchange = ({ target }) => {
    insert("add_step", { step: freshStep(target.value, pointNames()) });
    target.value = "";
  };
  $("teach").onclick = () => {
    insert("teach", { name: $("point-name").value });
    $("point-name").value = "";
  };
}
