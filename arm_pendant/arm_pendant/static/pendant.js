import { startCurves } from "./curves.js";
import { $ } from "./dom.js";
import { startFiles } from "./files.js";
import { startJog } from "./jog.js";
import { startKinematics } from "./kinematics.js";
import { connect, on, tell } from "./link.js";
import { startProgram } from "./program.js";
import { startRuns } from "./runs.js";
import { startStatus } from "./status.js";
import { startStops } from "./stops.js";
import { startView } from "./view.js";

startStops();
for (const tab of document.querySelectorAll("[role=tab]")) {
  const name = tab.getAttribute("aria-controls");
  tab.onclick = () => tell("tab", name);
  on("tab", (chosen) => {
    tab.ariaSelected = String(chosen === name);
    $(name).hidden = chosen !== name;
  });
}
tell("tab", "jog");

const scene = await (await fetch("/scene")).json();
for (const start of [startStatus, startView, startJog, startKinematics, startProgram, startFiles, startCurves, startRuns]) start(scene);
connect();
