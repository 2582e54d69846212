// Stop and Emergency stop. They act on the first touch, and work before the rest of the page does.

import { $ } from "./dom.js";
import { ask, now, on, tell } from "./link.js";

const NAMES = { estop: "emergency stop", stop: "stop" };
const SAME_TOUCH = 50; // ms within which a pointer event and a touch event are one press
const unconfirmed = new Set();
const waiting = () => Object.keys(NAMES).filter((button) => [...unconfirmed].some((each) => each.button === button));

function show() {
  $("stops").ariaBusy = String(unconfirmed.size > 0);
  tell("unconfirmed", NAMES[waiting()[0]]);
}

// Over the socket it keeps its place after what was sent before it. By itself it can overtake that.
async function press(button) {
  const mine = { button };
  unconfirmed.add(mine);
  show();
  const posted = fetch(`/${button}`, { method: "POST", keepalive: true }).then(async (answer) => {
    if (!answer.ok) throw new Error(await answer.text());
  });
  try {
    await Promise.any([ask(button), posted]);
  } catch ({ errors }) {
    if (now.lost) return;
    tell("notice", { text: `The ${NAMES[button]} was not confirmed: ${errors[0].message}`, bad: true });
  }
  unconfirmed.delete(mine);
  show();
}

const pressAgain = () => Promise.all(waiting().map(press));

export function stopOnEscape(target) {
  target.addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && press("stop"), true);
}

export function startStops() {
  for (const button of Object.keys(NAMES)) {
    let last = -Infinity;
    const touch = ({ timeStamp }) => {
      if (timeStamp - last > SAME_TOUCH) press(button);
      last = timeStamp;
    };
    // While another finger scrolls, a new one gives no pointer event.
    for (const event of ["pointerdown", "touchstart"]) $(button).addEventListener(event, touch, { passive: true });
    $(button).onclick = ({ detail }) => detail || press(button); // from a key or a screen reader
    $(button).oncontextmenu = (event) => event.preventDefault();
  }
  stopOnEscape(window);
  // It may be another arm by now, but a stop that was pressed meanwhile comes first.
  on("reconnected", () => pressAgain().then(() => location.reload()));
}
