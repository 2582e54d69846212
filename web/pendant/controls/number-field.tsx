// The one field for numbers. It shows the text that it is given, and never rewrites it.

import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { brief } from "./words";

export interface Rule {
  range?: [number, number] | null;
  /** Zero is outside the range. */
  positive?: boolean;
  whole?: boolean;
  /** It may be left blank, which gives null. */
  optional?: boolean;
  /** That it takes in place of a number. */
  words?: string[];
  /** What looks like an expression is left to the server to judge. */
  formula?: boolean;
  /** So is any text at all. */
  text?: boolean;
}

export type Reading = { value: number | string | null; problem?: never } | { problem: string };

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/;

export function read(text: string, rule: Rule): Reading {
  const { range, positive, whole, optional, words } = rule;
  const typed = text.trim().toLowerCase().replace("−", "-").replace(",", ".");
  if (!typed)
    return optional ? { value: null } : { problem: rule.text ? "Type something" : "Type a number" };
  if (rule.text)
    return {
      value:
        NUMBER.test(typed) && String(Number(typed)) === text.trim() ? Number(typed) : text.trim(),
    };
  if (words?.includes(typed)) return { value: typed };
  const [value, [low, high]] = [Number(typed), range ?? [-Infinity, Infinity]];
  if (rule.formula && !NUMBER.test(typed) && /[\p{L}*/(]|.[-+]/u.test(typed))
    return { value: text.trim() };
  if (!NUMBER.test(typed) || !Number.isFinite(value)) {
    return { problem: ["Not a number", ...(words ?? [])].join(" or ") };
  }
  if (whole && !Number.isInteger(value)) return { problem: "Not a whole number" };
  if (positive && value <= 0) return { problem: "Must be above 0" };
  if (value >= low - 1e-9 && value <= high + 1e-9) return { value };
  const ends =
    high < Infinity ? `${inside(low, range)} to ${inside(high, range)}` : `${low} and up`;
  return { problem: `Outside the range of ${ends}` };
}

/** A value as text that `read` takes: rounding never leads out of the range. */
export function inside(value: number, range?: [number, number] | null): string {
  const [text, [low, high]] = [brief(value), range ?? [-Infinity, Infinity]];
  if (value < low - 1e-6 || value > high + 1e-6) return text;
  if (Number(text) > high + 1e-9) return brief(Number(text) - 0.001);
  return Number(text) < low - 1e-9 ? brief(Number(text) + 0.001) : text;
}

interface Props {
  label: string;
  /** For a screen reader, if the label is short for it. */
  name?: string;
  text: string;
  rule: Rule;
  placeholder?: string;
  /** The server's word on a text that `rule` allows. */
  refusal?: string;
  onText(text: string): void;
  /** By Enter, or by leaving the field. */
  onDone?(): void;
}

const isSelected = (input: HTMLInputElement) =>
  input === document.activeElement &&
  input.selectionStart === 0 &&
  input.selectionEnd === input.value.length;

export function NumberField({
  label,
  name,
  text,
  rule,
  placeholder,
  refusal,
  onText,
  onDone,
}: Props) {
  const [problem, id] = [read(text, rule).problem ?? refusal, useId()];
  // A text that is selected to be typed over stays so if it changes, or the digits would add to it.
  const input = useRef<HTMLInputElement>(null);
  const selected = input.current && input.current.value !== text && isSelected(input.current);
  useLayoutEffect(() => {
    if (selected) input.current?.select();
  });
  // A phone's decimal keypad has no minus and no letters.
  const digitsOnly =
    !(rule.words || rule.formula) && (rule.positive || (rule.range?.[0] ?? -1) >= 0);
  return (
    <label class="field" title={name}>
      <small>{label}</small>
      <input
        ref={input}
        class={rule.text ? "number words" : "number"}
        aria-label={name ?? label}
        aria-invalid={Boolean(problem)}
        aria-describedby={id}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        inputMode={digitsOnly ? "decimal" : "text"}
        value={text}
        placeholder={placeholder}
        onInput={(event) => onText(event.currentTarget.value)}
        onBlur={onDone}
        onKeyDown={(event) => event.key === "Enter" && onDone?.()}
      />
      <small id={id} class="warning">
        {problem}
      </small>
    </label>
  );
}

// A touch leaves the focus where it was, but what is typed there counts before any press does.
addEventListener(
  "click",
  ({ target }) => {
    const typedIn = document.querySelector<HTMLElement>("input.number:focus");
    if (!typedIn?.parentElement?.contains(target as Node)) typedIn?.blur();
  },
  true,
);
