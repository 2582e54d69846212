import { useEffect, useRef } from "preact/hooks";
import { Button } from "../controls/button";
import { Parts } from "../controls/parts";
import { Title } from "../controls/title";
import { program } from "../link/boards";
import { complain } from "../link/socket";
import { AddDatum, Data, Watch } from "./data";
import { insist, send, typing, writable } from "./document";
import { ProgramFiles } from "./files";
import { Playback, Progress } from "./playback";
import { Points, Teach } from "./points";
import { part } from "./state";
import { AddStep, Steps } from "./steps";

export function Program() {
  const Shown = { Steps, Points, Data, Text }[part.value];
  return (
    <>
      <Head />
      <Playback />
      <Progress />
      <Refused />
      <Parts names={["Steps", "Points", "Data", "Text"]} shown={part}>
        {part.value === "Steps" && <AddStep />}
        {part.value === "Data" && <AddDatum />}
      </Parts>
      <Shown />
      <Watch />
      {(part.value === "Steps" || part.value === "Points") && <Teach />}
    </>
  );
}

function Head() {
  const { name, recovered, undo, redo, condition } = program.value;
  const able = writable.value && !typing.value?.refusal;
  return (
    <Title
      id="program-name"
      {...{ name, recovered }}
      condition={typing.value ? "unsaved" : condition}
      busy={typing.value !== null}
      undo={able && undo && (() => send("undo"))}
      redo={able && redo && (() => send("redo"))}
    >
      <ProgramFiles />
    </Title>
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
