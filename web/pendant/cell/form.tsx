// The fields and buttons of the selected thing.

import { useSignal } from "@preact/signals";
import { Button } from "../controls/button";
import { type Entries, Fields } from "../controls/fields";
import type { Thing } from "../link/boards";
import { fieldsOf, named } from "./fields";
import { editable, send } from "./state";
import { beginTeaching } from "./teaching";

export function Form({ thing }: { thing: Thing }) {
  const [{ group, name, data }, entries] = [thing, useSignal({}) as Entries];
  const taught = group === "frames" ? "frame" : group === "tools" ? "tool" : null;
  const key = group === "signals" ? "sensor.frame" : "frame";
  const choices = named("frames").filter((each) => group !== "frames" || each !== name);
  return (
    <fieldset class="form" disabled={!editable.value}>
      <div class="fields">
        <Fields
          {...{ data, entries }}
          fields={fieldsOf(thing)}
          set={(values, then) => send("set_thing", () => ({ group, name, values }), then)}
        />
        <Fields
          {...{ data, entries }}
          fields={thing.pose ? [{ key, label: "In the frame", choices, none: "world" }] : []}
          set={(values) => send("set_frame_of", () => ({ group, name, frame: values[key] }))}
        />
      </div>
      <div class="row even">
        {taught && (
          <Button class="small" onPress={() => beginTeaching(taught, name)}>
            Teach by touches
          </Button>
        )}
        <Button class="small" onPress={() => send("delete_thing", () => ({ group, name }))}>
          Delete
        </Button>
      </div>
    </fieldset>
  );
}
