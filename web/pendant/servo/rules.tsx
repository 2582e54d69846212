// The rules: a table by the sets of the two inputs, or a list where they make no such table.

import { shade } from "../../charts/heat-map";
import { Choice } from "../controls/choice";
import { output, type Rule, reviseSystem, type System, type Variable } from "./state";

const isTable = ({ rules }: System) =>
  rules.every(({ inputs, weight, either }) => Math.min(...inputs) > 0 && weight === 1 && !either) &&
  new Set(rules.map(({ inputs }) => String(inputs))).size === rules.length;

export const Rules = ({ system }: { system: System }) =>
  isTable(system) ? <Table system={system} /> : <List system={system} />;

interface Props {
  label: string;
  variable: Variable;
  value: number;
  onChoose(value: number): void;
}

/** In the surface's colours, from the first set to the last. */
function SetChoice({ variable: { sets }, ...rest }: Props) {
  const options = sets.map(({ name }, i): [number, string] => [i + 1, name]);
  if (rest.value < 0) options.push([rest.value, `not ${sets[-rest.value - 1].name}`]);
  const colour = shade((rest.value - 1) / (sets.length - 1 || 1)).join(" ");
  return (
    <td style={rest.value > 0 ? { background: `rgb(${colour} / 35%)` } : {}}>
      <Choice options={[...options, [0, "–"]]} {...rest} />
    </td>
  );
}

/** Laid out as the surface is: the error across, and its rate upwards. */
function Table({ system }: { system: System }) {
  const [[across, up], k] = [system.inputs, output.value];

  function cell(inputs: number[], label: string) {
    const old = system.rules.find((rule) => String(rule.inputs) === String(inputs));
    const rule = old ?? { inputs, outputs: system.outputs.map(() => 0), weight: 1, either: false };
    const choose = (value: number) => {
      const next = { ...rule, outputs: rule.outputs.with(k, value) };
      const rules = old ? system.rules.map((r) => (r === old ? next : r)) : [...system.rules, next];
      reviseSystem({ ...system, rules });
    };
    return (
      <SetChoice
        key={inputs[0]}
        label={label}
        variable={system.outputs[k]}
        value={rule.outputs[k]}
        onChoose={choose}
      />
    );
  }

  const rows = up.sets.map((row, j) => (
    <tr key={j}>
      <th>{row.name}</th>
      {across.sets.map(({ name }, i) =>
        cell([i + 1, j + 1], `${across.name} ${name}, ${up.name} ${row.name}`),
      )}
    </tr>
  ));
  return (
    <table id="rules">
      <caption>
        {system.outputs[k].name}, by {across.name} (across) and {up.name} (up)
      </caption>
      <tbody>
        {rows.reverse()}
        <tr>
          <td />
          {across.sets.map(({ name }, i) => (
            <th key={i}>{name}</th>
          ))}
        </tr>
      </tbody>
    </table>
  );
}

function List({ system }: { system: System }) {
  const choices = (rule: Rule, n: number, side: "inputs" | "outputs") =>
    system[side].map((variable, k) => (
      <SetChoice
        key={k}
        label={`Rule ${n + 1}, ${variable.name}`}
        variable={variable}
        value={rule[side][k]}
        onChoose={(value) => {
          const next = { ...rule, [side]: rule[side].with(k, value) };
          reviseSystem({ ...system, rules: system.rules.with(n, next) });
        }}
      />
    ));
  return (
    <table id="rules">
      <tbody>
        <tr>
          <td />
          {[...system.inputs, ...system.outputs].map(({ name }, i) => (
            <th key={i}>{name}</th>
          ))}
        </tr>
        {system.rules.map((rule, n) => (
          <tr key={n}>
            <th>
              {rule.either ? "or" : "and"}
              {rule.weight < 1 && ` ×${rule.weight}`}
            </th>
            {choices(rule, n, "inputs")}
            {choices(rule, n, "outputs")}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
