import { attempt, Button } from "../controls/button";
import { askForName } from "../controls/question";
import { program } from "../link/boards";
import { occupied } from "../shell/state";
import { editable, send } from "./document";
import { pointName, teach } from "./state";

const MOST_ROWS = 2000;

const rename = (old: string) =>
  askForName(`Rename ${old}`, {
    label: "New name",
    name: old,
    action: "Rename",
    take: (name) => send("rename_point", () => ({ old, new: name })),
  });

export function Points() {
  const { points } = program.value;
  return (
    <fieldset id="points" class="list grow" disabled={!editable.value}>
      {points.slice(0, MOST_ROWS).map(({ name }) => (
        <div key={name} class="item">
          <span class="grow">{name}</span>
          <Button
            class="small"
            label={`Go to ${name}`}
            disabled={occupied.value}
            onPress={() => send("go_to_point", () => ({ name }))}
          >
            Go
          </Button>
          <Button
            class="small"
            label={`Go to ${name} by a free path`}
            disabled={occupied.value}
            onPress={() => send("go_to_point", () => ({ name, by: "free" }))}
          >
            Go free
          </Button>
          <Button class="small" label={`Reteach ${name}`} onPress={() => teach(name)}>
            Reteach
          </Button>
          <Button class="small" label={`Rename ${name}`} onPress={() => rename(name)}>
            Rename
          </Button>
          <Button
            class="small"
            label={`Delete ${name}`}
            onPress={() => send("delete_point", () => ({ name }))}
          >
            ✕
          </Button>
        </div>
      ))}
      {!points.length && <p>No point has been taught yet.</p>}
      {points.length > MOST_ROWS && (
        <p>The other {points.length - MOST_ROWS} points are under Text.</p>
      )}
    </fieldset>
  );
}

export function Teach() {
  async function teachHere() {
    const name = pointName.value;
    if ((await teach(name)) && pointName.value === name) pointName.value = "";
  }
  return (
    <fieldset class="row" disabled={!editable.value}>
      <input
        id="point-name"
        class="grow"
        placeholder="Name, if you like"
        aria-label="Point name"
        maxLength={100}
        value={pointName.value}
        onInput={(event) => {
          pointName.value = event.currentTarget.value;
        }}
        onKeyDown={(event) => event.key === "Enter" && !event.repeat && attempt(teachHere)}
      />
      <Button id="teach" onPress={teachHere}>
        Teach point
      </Button>
    </fieldset>
  );
}
