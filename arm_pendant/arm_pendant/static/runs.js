// Past runs, and their reports.

import { $, make } from "./dom.js";
import { on, order } from "./link.js";
import { stopOnEscape } from "./stops.js";

const ticked = () => [...$("run-list").querySelectorAll(":checked")].map((box) => box.value);

function entry({ id, name, title, started, duration, loop, outcome }, i) {
  const when = new Date(started).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  const details = `${when} · ${duration.toFixed(1)} s · ${loop} · ${outcome ?? "unfinished"}`;
  return make("label.item", {}, make("input", { type: "checkbox", value: id, checked: i === 0 }), make("span.number", {}, String(id)),
    make("div.grow", {}, make("div.clip", {}, name ?? title), make("div.clip", { title: details }, make("small", {}, details))));
}

export function startRuns() {
  const frame = $("report").querySelector("iframe");
  const allow = () => ($("show-runs").disabled = ![1, 2].includes(ticked().length));
  on("tab", async (tab) => {
    $("report").close();
    if (tab !== "runs") return;
    const runs = (await order("runs")) ?? [];
    $("run-list").replaceChildren(...(runs.length ? runs.map(entry) : [make("p", {}, "Every move and program is recorded, and will be listed here.")]));
    allow();
  });
  $("run-list").onchange = allow;
  $("show-runs").onclick = () => {
    frame.src = `/runs/${ticked().reverse()}#curves`;
    $("report").show();
  };
  frame.onload = () => stopOnEscape(frame.contentWindow);
  $("close-report").onclick = () => $("report").close();
}
