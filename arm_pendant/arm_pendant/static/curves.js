// One joint's live signals, the loops compared on a step, and fault injection.

import { Chart } from "./chart.js";
import { $, make, option, setText, toggle } from "./dom.js";
import { now, on, order } from "./link.js";

const WINDOW = 8, REDRAW = 100; // s, ms

export function startCurves(scene) {
  const group = [], chart = (names) => new Chart($("live").appendChild(make("figure")), { names, group, unit: " s" });
  const plots = [
    [chart(["actual", "command"]), (unit) => `Position, ${unit}`, ["position", "command"]],
    [chart(["actual", "command"]), (unit) => `Speed, ${unit}/s`, ["velocity", "command_velocity"]],
    [chart([]), (unit) => `Following error, ${unit}`, ["error"]],
    [chart([]), (unit) => (unit === "mm" ? "Force, N" : "Torque, N m"), ["torque"]],
  ];
  const steps = new Chart($("comparison").querySelector("figure"), { names: ["fuzzy", "PID"], unit: " s" });
  const joint = () => scene.joints[$("curve-joint").selectedIndex];
  let signals = {}, shown = 0, due = 0;

  function follow() {
    signals = {};
    for (const [plot, title] of plots) setText(plot.title, title(joint().unit.trim()));
    for (const size of $("step-size").options) Object.assign(size, { value: size.value, label: size.value + joint().unit });
    order("plot", { joint: joint().name });
    if (!$("comparison").hidden) compare();
  }

  async function compare() {
    const answers = await order("compare", { joint: joint().name, size: Number($("step-size").value) });
    if (!answers) return;
    setText(steps.title, `${joint().name}, ${joint().unit.trim()}`);
    steps.show(answers.map(({ time, travel }, colour) => ({ x: time, y: travel, colour })));
    const words = answers.map(({ settling, overshoot }, i) =>
      `${steps.keys[i].name} settles in ${Math.round(1000 * settling)} ms, and overshoots by ${(100 * overshoot).toFixed(1)} %.`);
    setText($("verdict"), words.join("\n"));
  }

  on("arm", ({ ticks, loop }) => {
    const loops = $("position-loop");
    if (![...loops.options].some(({ value }) => value === loop)) loops.append(option(loop));
    if (loops.dataset.running !== loop) loops.value = loops.dataset.running = loop;
    if (now.tab !== "curves" || !ticks) return;
    const { joint: index, ...fresh } = ticks;
    if (index !== shown) signals = {};
    // Another browser may have chosen the joint.
    if (index !== shown) $("curve-joint").selectedIndex = shown = index;
    for (const [name, values] of Object.entries(fresh)) (signals[name] ??= []).push(...values);
    const stale = signals.time.findIndex((time) => time > signals.time.at(-1) - WINDOW);
    for (const values of Object.values(signals)) values.splice(0, stale);
    if (performance.now() < due || group[0].view) return; // zooming holds the picture
    due = performance.now() + REDRAW;
    const x = [...signals.time];
    for (const [plot, , names] of plots) plot.show(names.map((name, colour) => ({ x, y: [...signals[name]], colour, dashed: colour > 0 })));
  });

  $("curve-joint").append(...scene.joints.map(({ name }) => option(name)));
  $("curve-joint").onchange = follow;
  on("tab", (tab) => tab === "curves" && follow());
  $("position-loop").onchange = async ({ target }) => {
    if ((await order("set_loop", { loop: target.value })) === undefined) target.value = now.arm.loop;
  };
  toggle($("compare"), (pressed) => {
    $("comparison").hidden = !($("live").hidden = pressed);
    if (pressed) compare();
  });
  $("step-size").onchange = compare;
  $("inject").onclick = () => order("inject", { kind: $("fault-kind").value, joint: joint().name });
}
