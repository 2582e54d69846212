import { attempt } from "./button";

interface Props<Value> {
  id?: string;
  label: string;
  class?: string;
  disabled?: boolean;
  value: Value;
  options: (readonly [value: Value, text: string])[];
  onChoose(value: Value): unknown;
}

/** A drop-down list. It shows `value` and nothing else, so a choice that is refused springs back. */
export function Choice<Value>({ label, value, options, onChoose, ...rest }: Props<Value>) {
  return (
    <select
      aria-label={label}
      value={String(value)}
      onChange={({ currentTarget: list }) => {
        const [chosen] = options[list.selectedIndex];
        list.value = String(value);
        onChoose(chosen);
      }}
      {...rest}
    >
      {options.map(([each, text]) => (
        <option key={each} value={String(each)} hidden={each === ""}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface MenuProps<Value> extends Omit<Props<Value>, "value"> {
  /** What it shows while it is shut. */
  text: string;
}

/** A list of things to do. */
export function Menu<Value extends string>({ text, options, onChoose, ...rest }: MenuProps<Value>) {
  return (
    <Choice<Value | "">
      value=""
      options={[["", text], ...options]}
      onChoose={(chosen) => chosen && attempt(() => onChoose(chosen))}
      {...rest}
    />
  );
}
