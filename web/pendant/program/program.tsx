import { useEffect, useRef } from "preact/hooks";
import { Button } from "../controls/button";
import { program } from "../link/boards";
import { complain } from "../link/socket";
import { insist, send, typing, writable } from "./document";
import { FileMenu } from "./files";
import { Playback, Progress } from "./playback";
import { Points, Teach } from "./points";
import { part } from "./state";
import { AddStep, Steps } from "./steps";

export function Program() {
  return (
    <>
      <Title />
      <Playback />
      <Progress />
      <Refused />
      <div class="row" id="parts">
        {(["Steps", "Points", "Text"] as const).map((name) => (
          <Button
            key={name}
            class="small"
            repeats
            pressed={part.value === name}
            onPress={() => {
              part.value = name;
            }}
          >
            {name}
          </Button>
        ))}
        {part.value === "Steps" && <AddStep />}
      </div>
      {part.value === "Steps" ? <Steps /> : part.value === "Points" ? <Points /> : <Text />}
      {part.value !== "Text" && <Teach />}
    </>
  );
}

function Title() {
  const { name, recovered, undo, redo } = program.value;
  const condition = typing.value ? "unsaved" : program.value.condition;
  const words = {
    saved: "saved",
    unsaved: recovered ? "recovered, unsaved" : "unsaved",
    untouched: "",
  };
  const able = writable.value && !typing.value?.refusal;
  return (
    <div class="row">
      <div class="grow" id="document" aria-busy={typing.value !== null}>
        <b id="program-name" title={name}>
          {name}
        </b>
        <small id="condition" class={condition}>
          {words[condition]}
        </small>
      </div>
      <Button id="undo" label="Undo" repeats disabled={!able || !undo} onPress={() => send("undo")}>
        ↶
      </Button>
      <Button id="redo" label="Redo" repeats disabled={!able || !redo} onPress={() => send("redo")}>
        ↷
      </Button>
      <FileMenu />
    </div>
  );
}

/** Typing that the server would not take is kept until its writer decides. */
function Refused() {
  const refusal = typing.value?.refusal;
  if (!refusal) return null;
  return (
    <div id="refused" class="row" role="alert">
      <small class="grow warning">What you typed is not in the program: {refusal}.</small>
      <Button class="small" disabled={!writable.value} onPress={insist}>
        Use mine
      </Button>
      <Button
        class="small"
        onPress={() => {
          typing.value = null;
        }}
      >
        Drop it
      </Button>
    </div>
  );
}

function Text() {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const mounted = import("./editor").then(
      ({ mountEditor }) => host.current && mountEditor(host.current),
    );
    mounted.catch(complain);
    return () => void mounted.then((unmount) => unmount?.());
  }, []);
  return <div id="text" class="list grow" ref={host} />;
}
