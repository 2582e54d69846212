// Teaching a frame or a tool by touches. It stands in the Jog tab, whose keys make them.

import { Button } from "../controls/button";
import { frames } from "../link/boards";
import { ask } from "../link/socket";
import { tab } from "../shell/state";
import { editable, selection, send, type Teaching, teaching } from "./state";

const PROMPTS = {
  frame: ["Touch its origin", "Touch a point on its x axis", "Touch a point on its y side"],
  tool: [
    "Touch a fixed spot with its point",
    "Touch the same spot, tilted to one side",
    "Touch the same spot, tilted to another side",
    "Touch the same spot from a fourth side",
  ],
};

export function beginTeaching(what: Teaching["what"], name: string) {
  teaching.value = { what, name, touches: [] };
  tab.value = "jog";
}

async function touch(now: Teaching) {
  const { what, name, tool = frames.value.toolName } = now;
  if (what === "frame" && tool !== frames.value.toolName) {
    throw new Error(`the touches so far were made with ${tool}; choose it again`);
  }
  const touches = [...now.touches, await ask<number[]>("where")];
  if (teaching.value !== now) return;
  if (touches.length < PROMPTS[what].length) {
    teaching.value = { ...now, touches, tool };
    return;
  }
  await send(`teach_${what}`, () => ({ name, touches, ...(what === "frame" && { tool }) }));
  teaching.value = null;
  selection.value = { group: `${what}s`, name };
}

export function Touches({ now }: { now: Teaching }) {
  const { what, name, touches } = now;
  const [prompts, done] = [PROMPTS[what], touches.length];
  const back = () => {
    teaching.value = {
      ...now,
      touches: touches.slice(0, -1),
      tool: done > 1 ? now.tool : undefined,
    };
  };
  return (
    <div id="touches">
      <p role="status">
        <b>{name}</b>, {done + 1} of {prompts.length}: {prompts[done]}.
      </p>
      <div class="row even">
        <Button id="touch" class="primary" disabled={!editable.value} onPress={() => touch(now)}>
          It touches
        </Button>
        <Button disabled={!done} onPress={back}>
          Back
        </Button>
        <Button
          onPress={() => {
            teaching.value = null;
          }}
        >
          Cancel
        </Button>
      </div>
    </div>
  );
}
