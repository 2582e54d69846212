import { Button } from "../controls/button";
import { download } from "../controls/files";
import { askForName, choose } from "../controls/question";
import { sentence } from "../controls/words";
import { control } from "../link/boards";
import { ask } from "../link/socket";
import { problem, type Run, refresh, reported, runs, ticked, ticks } from "./state";

const label = ({ id, name }: Run) => name ?? `run ${id}`;

const name = (run: Run) =>
  askForName(`Name ${label(run)}`, {
    label: "Run name",
    name: run.name ?? "",
    action: "Name it",
    take: (name) => ask("name_run", { number: run.id, name }).then(refresh),
  });

async function remove(doomed: Run[]) {
  const text = `${doomed.map(label).join(", ")} will be gone for good.`;
  if (!(await choose("Delete?", text, "Delete"))) return;
  await ask("delete_runs", { numbers: doomed.map(({ id }) => id) });
  ticks.value = [];
  await refresh();
}

export function Runs() {
  const [chosen, numbers] = [ticked.value, ticked.value.map(({ id }) => id)];
  const [one, few] = [chosen.length === 1, chosen.length === 1 || chosen.length === 2];
  return (
    <>
      <div id="run-list" class="list grow">
        {problem.value && <p class="warning">{sentence(problem.value)}</p>}
        {runs.value?.map((run) => (
          <Entry key={run.id} run={run} />
        ))}
        {runs.value?.length === 0 && (
          <p>Every move and program is recorded, and will be listed here.</p>
        )}
      </div>
      <small>Tick one run, or two to lay them over each other.</small>
      <div class="row even">
        <Button
          id="show-runs"
          class="primary"
          disabled={!few}
          onPress={() => {
            reported.value = numbers;
          }}
        >
          Show report
        </Button>
        <Button
          id="export-report"
          disabled={!few}
          onPress={() => download(`/runs/${numbers}`, `run-${numbers.join("-")}.html`)}
        >
          Export report
        </Button>
      </div>
      <div class="row even">
        <Button
          id="export-csv"
          disabled={!one}
          onPress={() => download(`/runs/${numbers}.csv`, `run-${numbers}.csv`)}
        >
          Export CSV
        </Button>
        <Button id="name-run" disabled={!one || !control.value} onPress={() => name(chosen[0])}>
          Name…
        </Button>
        <Button
          id="delete-runs"
          disabled={!chosen.length || !control.value}
          onPress={() => remove(chosen)}
        >
          Delete…
        </Button>
      </div>
    </>
  );
}

function Entry({ run }: { run: Run }) {
  const { id, name, title, started, duration, loops, outcome } = run;
  const when = new Date(started).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  const details = [
    when,
    `${duration.toFixed(1)} s`,
    loops.join(", then "),
    outcome ?? "unfinished",
  ];
  const others = ticked.value.map((each) => each.id).filter((each) => each !== id);
  return (
    <label class="item">
      <input
        type="checkbox"
        checked={others.length < ticked.value.length}
        onChange={({ currentTarget }) => {
          ticks.value = currentTarget.checked ? [...others, id] : others;
        }}
      />
      <span class="count">{id}</span>
      <span class="grow">
        {name ?? title}
        <br />
        <small>{details.join(" · ")}</small>
      </span>
    </label>
  );
}
