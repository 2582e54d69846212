import { Button } from "../controls/button";
import { Parts } from "../controls/parts";
import { Title } from "../controls/title";
import { cell, parts } from "../link/boards";
import { ask } from "../link/socket";
import { CellFiles } from "./files";
import { Signals } from "./signals";
import { editable, part, send } from "./state";
import { AddThing, Things } from "./things";

export function Cell() {
  const { name, condition, undo, redo } = cell.value;
  return (
    <>
      <Title
        id="cell-name"
        {...{ name, condition }}
        undo={editable.value && undo && (() => send("undo_cell"))}
        redo={editable.value && redo && (() => send("redo_cell"))}
      >
        <CellFiles />
      </Title>
      <Parts names={["Things", "Signals"]} shown={part}>
        <AddThing />
      </Parts>
      {part.value === "Things" ? <Things /> : <Signals />}
      <div class="row">
        <Census />
        <Button id="reset-cell" disabled={!editable.value} onPress={() => ask("reset_cell")}>
          Reset the cell
        </Button>
      </div>
    </>
  );
}

function Census() {
  const count = parts.value.reduce((sum, { names }) => sum + names.length, 0);
  const held = parts.value.flatMap(({ role, names }) => (role === "held" ? names : []));
  return (
    <small id="census" class="grow">
      {count} {count === 1 ? "part" : "parts"}
      {held.length > 0 && `; the arm holds a ${held.join(" and a ")}`}
    </small>
  );
}
