// Stop and Emergency stop. They act on the first touch, and work before the rest of the page does.

import { computed, signal } from "@preact/signals";
import { ask, complain, lost, reason } from "./socket";

export type StopButton = "estop" | "stop";

const NAMES = { estop: "emergency stop", stop: "stop" };
const SAME_TOUCH = 50; // ms within which a pointer event and a touch event are one press
const presses = signal<{ button: StopButton }[]>([]);
const waiting = computed(() =>
  (["estop", "stop"] as const).filter((each) =>
    presses.value.some(({ button }) => button === each),
  ),
);

/** The name of the gravest stop that has not been confirmed. */
export const unconfirmed = computed(() => (waiting.value.length ? NAMES[waiting.value[0]] : null));

/** Over the socket it keeps its place after what was sent before it. By itself it can overtake. */
async function press(button: StopButton) {
  const mine = { button };
  const posted = fetch(`/${button}`, { method: "POST", keepalive: true }).then(async (answer) => {
    if (!answer.ok) throw new Error(await answer.text());
  });
  const either = Promise.any([ask(button), posted]);
  presses.value = [...presses.value, mine];
  try {
    await either;
  } catch (failure) {
    if (lost.value) return;
    complain(
      `The ${NAMES[button]} was not confirmed: ${reason((failure as AggregateError).errors[0])}`,
    );
  }
  presses.value = presses.value.filter((each) => each !== mine);
}

export const pressAgain = () => Promise.all(waiting.value.map(press));

export function stopOnEscape(target: Window) {
  const listener = (event: KeyboardEvent) =>
    event.key === "Escape" && !event.repeat && press("stop");
  target.addEventListener("keydown", listener, true);
}

export function wire(element: HTMLElement, button: StopButton) {
  let last = -Infinity;
  const touch = ({ timeStamp }: Event) => {
    if (timeStamp - last > SAME_TOUCH) press(button);
    last = timeStamp;
  };
  // While another finger scrolls, a new one gives no pointer event.
  for (const event of ["pointerdown", "touchstart"]) {
    element.addEventListener(event, touch, { passive: true });
  }
  // A finger that slips off would start a fling, and the browser spends the next tap on ending that.
  element.addEventListener("touchmove", (event) => event.cancelable && event.preventDefault());
  element.onclick = ({ detail }) => detail || press(button); // from a key or a screen reader
  element.oncontextmenu = (event) => event.preventDefault();
}
