import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Menu } from "../controls/choice";
import { askForName, pickFile } from "../controls/question";
import { cell, type Group } from "../link/boards";
import { summary } from "./fields";
import { listFiles } from "./files";
import { Form } from "./form";
import { editable, part, selected, selection, send } from "./state";
import { beginTeaching } from "./teaching";

const MOST_ROWS = 1000;

export function Things() {
  const [{ things }, chosen] = [cell.value, selected.value];
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    for (const each of [".form", '[aria-expanded="true"]'])
      list.current?.querySelector(each)?.scrollIntoView({ block: "nearest" });
  }, [selection.value]);
  return (
    <div id="things" class="list grow" ref={list}>
      {things
        .filter((thing, i) => i < MOST_ROWS || thing === chosen)
        .map((thing) => (
          <Fragment key={`${thing.group} ${thing.name}`}>
            <button
              type="button"
              class="item"
              aria-expanded={thing === chosen}
              onClick={() => {
                selection.value = thing === chosen ? null : thing;
              }}
            >
              <span class="grow">{thing.name}</span>
              <small>{summary(thing)}</small>
            </button>
            {thing === chosen && <Form thing={thing} />}
          </Fragment>
        ))}
      {!things.length && <p>Nothing stands round the arm yet. Add something, and drag it.</p>}
      {things.length > MOST_ROWS && (
        <p>Pick any of the other {things.length - MOST_ROWS} in the view.</p>
      )}
    </div>
  );
}

const KINDS = {
  box: "Box",
  cylinder: "Cylinder",
  sphere: "Sphere",
  mesh: "Mesh…",
  part: "Part",
  conveyor: "Conveyor",
  frame: "Frame",
  "frame taught": "Frame, by three points",
  tool: "Tool",
  "tool taught": "Tool, by four touches",
  sensor: "Sensor",
  input: "Input",
  output: "Output",
};

async function pickMesh() {
  const { folder, meshes } = await listFiles();
  const none = cell.value.hasFile
    ? "Put an STL, OBJ, DAE, GLB or STEP file beside the cell's file."
    : "Save the cell first. Its meshes are found beside its file.";
  const listed = meshes.map((name) => ({ name }));
  return (await pickFile("Add a mesh", listed, none, `In ${folder}`))?.name;
}

async function add(entry: string) {
  const [kind, taught] = entry.split(" ");
  const mesh = kind === "mesh" ? await pickMesh() : "";
  if (mesh === undefined) return;
  const taken = new Set(cell.value.things.map(({ name }) => name));
  let number = 1;
  while (taken.has(`${kind}${number}`)) number++;

  async function take(typed: string) {
    const name = typed.trim();
    if (!taught) {
      selection.value = {
        name,
        group: await send<Group>("add_thing", () => ({ kind, name, mesh })),
      };
      part.value = "Things";
    } else if (taken.has(name)) {
      throw new Error(`the name ${name} is in use`);
    } else if (!/^[\p{L}_][\p{L}\p{N}_]{0,99}$/u.test(name)) {
      throw new Error("a name is letters, digits and _, and starts with a letter");
    } else {
      beginTeaching(kind as "frame" | "tool", name);
    }
  }
  const naming = { label: "Name", name: `${kind}${number}`, action: taught ? "Teach" : "Add" };
  await askForName(`New ${kind}`, { ...naming, take });
}

export const AddThing = () => (
  <Menu
    id="add-thing"
    label="Add to the cell"
    disabled={!editable.value}
    text="Add"
    options={Object.entries(KINDS)}
    onChoose={add}
  />
);
