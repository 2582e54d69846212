import { attempt, Button } from "../controls/button";
import { Choice } from "../controls/choice";
import { control, signals } from "../link/boards";
import { ask } from "../link/socket";

const FORCES = [
  [null, "not forced"],
  [true, "forced on"],
  [false, "forced off"],
] as const;

export function Signals() {
  return (
    <fieldset id="signals" class="list grow" disabled={!control.value}>
      {signals.value.map(({ name, direction, line, on, forced }) => (
        <div key={name} class={forced ? "item forced" : "item"}>
          <output class={on ? "lamp on" : "lamp"} aria-label={name} aria-live="off">
            {on ? "on" : "off"}
          </output>
          <span class="grow">{name}</span>
          <small>
            {direction} {line}
          </small>
          {direction === "output" ? (
            <Button
              class="small"
              label={`Switch ${name} ${on ? "off" : "on"}`}
              onPress={() => ask("set_signal", { name, on: !on })}
            >
              Switch {on ? "off" : "on"}
            </Button>
          ) : (
            <Choice<boolean | null>
              label={`Force ${name}`}
              value={forced ? on : null}
              options={[...FORCES]}
              onChoose={(on) => attempt(() => ask("force_signal", { name, on }))}
            />
          )}
        </div>
      ))}
      {!signals.value.length && <p>No signal has a name yet. Add an input or an output.</p>}
    </fieldset>
  );
}
