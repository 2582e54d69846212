"""MATLAB's `.fis` files: sections of `key=value` lines, and then a line for each rule."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from arm_controller.fuzzy.system import (
    MAX_RULES,
    FuzzyError,
    FuzzySet,
    FuzzySystem,
    FuzzyVariable,
    Rule,
    check_method,
    check_rule,
)
from arm_description.errors import ArmError
from arm_description.files.documents import check_size, decoded, read_bytes
from arm_description.files.saving import replacing

MAX_BYTES = 100_000
_METHODS = {
    "conjunction": "AndMethod",
    "disjunction": "OrMethod",
    "implication": "ImpMethod",
    "aggregation": "AggMethod",
    "defuzzification": "DefuzzMethod",
}
_SET = re.compile(r"""['"](.*)['"]\s*:\s*['"](\w+)['"]\s*,\s*(\[[^\]]*\])""")
_RULE = re.compile(r"([^,]*),([^(]*)\(([^)]*)\)\s*:(.*)")


def read_fis(path: str | PathLike[str]) -> FuzzySystem:
    """The system in a file."""
    # MATLAB writes in the machine's own encoding, which only names can show.
    return parse_fis(decoded(read_bytes(Path(path), MAX_BYTES)), str(path))


def write_fis(path: str | PathLike[str], system: FuzzySystem) -> None:
    """Write a file, whole or not at all."""
    try:
        with replacing(Path(path)) as file:
            file.write(format_fis(system))
    except OSError as error:
        raise ArmError(f"cannot write {path}: {error.strerror}") from None


def parse_fis(text: str, name: str = "fis") -> FuzzySystem:
    """The system in a file's text, which errors will call `name`."""
    check_size(name, len(text), MAX_BYTES)
    sections = _sections(text.removeprefix("\ufeff"), name)
    head = sections.pop("system")
    with head.value("Type") as kind:
        if kind.lower() not in ("mamdani", "sugeno"):
            raise FuzzyError(f"the type is mamdani or sugeno, not {kind!r:.40}")
    methods: dict[str, str] = {}
    for step, key in _METHODS.items():
        with head.value(key) as method:
            check_method(step, methods.setdefault(step, method.lower()))
    inputs, outputs = (_variables(head, sections, side) for side in ("Input", "Output"))
    listed = sections.pop("rules", _Section(name, head.line, "Rules"))
    for extra in sections.values():
        with _at(name, extra.line):
            raise FuzzyError(f"[{extra.title}] is not one of the system's inputs or outputs")
    rules = []
    for line, row in listed.rows[: MAX_RULES + 1]:
        with _at(name, line):
            rules.append(_rule(row))
            check_rule(rules[-1], inputs, outputs)
    head.require_count("NumRules", len(listed.rows))
    with head.value("Name") as title:
        return FuzzySystem(title, inputs, outputs, tuple(rules), **methods)


def format_fis(system: FuzzySystem) -> str:
    """The text of a file, from which `parse_fis` makes the very same system."""
    lines = [
        "[System]",
        f"Name='{system.name}'",
        f"Type='{'sugeno' if system.sugeno else 'mamdani'}'",
        "Version=2.0",
        f"NumInputs={len(system.inputs)}",
        f"NumOutputs={len(system.outputs)}",
        f"NumRules={len(system.rules)}",
        *(f"{key}='{getattr(system, step)}'" for step, key in _METHODS.items()),
    ]
    for side, variables in ("Input", system.inputs), ("Output", system.outputs):
        for number, variable in enumerate(variables, 1):
            lines += ["", f"[{side}{number}]", f"Name='{variable.name}'"]
            lines += [f"Range=[{_spell([variable.low, variable.high])}]"]
            lines += [f"NumMFs={len(variable.sets)}"]
            for k, each in enumerate(variable.sets, 1):
                lines += [f"MF{k}='{each.name}':'{each.shape}',[{_spell(each.parameters)}]"]
    lines += ["", "[Rules]"]
    for rule in system.rules:
        sets = f"{_spell(rule.inputs)}, {_spell(rule.outputs)}"
        lines += [f"{sets} ({_spell([rule.weight])}) : {1 + rule.either}"]
    return "\n".join(lines) + "\n"


@contextmanager
def _at(name: str, line: int) -> Iterator[None]:
    try:
        yield
    except FuzzyError as error:
        raise FuzzyError(f"{name}:{line}: {error}") from None


class _Section:
    def __init__(self, name: str, line: int, title: str) -> None:
        self.name, self.line, self.title = name, line, title
        self.rows: list[tuple[int, str]] = []
        self.keys: dict[str, tuple[int, str]] = {}

    def add(self, line: int, row: str) -> None:
        key, equals, value = (part.strip() for part in row.partition("="))
        if self.title.lower() == "rules":
            self.rows.append((line, row))
        elif not equals:
            raise FuzzyError(f"expected key=value, not {row!r:.40}")
        elif self.keys.setdefault(key.lower(), (line, value))[0] != line:
            raise FuzzyError(f"{key:.40} is given twice")

    @contextmanager
    def value(self, key: str) -> Iterator[str]:
        """With no quotes round it. An error in the block names its line."""
        if key.lower() not in self.keys:
            raise FuzzyError(f"{self.name}:{self.line}: [{self.title}] has no {key}")
        line, value = self.keys[key.lower()]
        with _at(self.name, line):
            yield value[1:-1] if re.fullmatch("'.*'|\".*\"", value) else value

    def require_count(self, key: str, found: int) -> None:
        with self.value(key) as stated:
            if _numbers(stated) != [found]:
                raise FuzzyError(f"{key} is {stated:.40}, but the file has {found}")


def _sections(text: str, name: str) -> dict[str, _Section]:
    sections: dict[str, _Section] = {}
    section = None
    for line, row in enumerate(map(str.strip, text.splitlines()), 1):
        if not row or row[0] in "%#":
            continue
        with _at(name, line):
            if row[0] == "[" and row[-1] == "]":
                section = _Section(name, line, "".join(row[1:-1].split())[:40])
                if sections.setdefault(section.title.lower(), section) is not section:
                    raise FuzzyError(f"[{section.title}] is given twice")
            elif section is None:
                raise FuzzyError("a .fis file starts with [System]")
            else:
                section.add(line, row)
    if "system" not in sections:
        raise FuzzyError(f"{name}:1: a .fis file starts with [System]")
    return sections


def _variables(
    head: _Section, sections: dict[str, _Section], side: str
) -> tuple[FuzzyVariable, ...]:
    """Takes their sections out of `sections`."""
    variables: list[FuzzyVariable] = []
    while section := sections.pop(f"{side.lower()}{len(variables) + 1}", None):
        sets: list[FuzzySet] = []
        while (key := f"MF{len(sets) + 1}").lower() in section.keys:
            with section.value(key) as typed:
                if not (found := _SET.fullmatch(typed)):
                    raise FuzzyError(f"write a set as {key}='name':'trimf',[-1 0 1]")
                sets.append(FuzzySet(found[1], found[2].lower(), tuple(_numbers(found[3]))))
        section.require_count("NumMFs", sum(key.startswith("mf") for key in section.keys))
        section.require_count("NumMFs", len(sets))
        with section.value("Name") as title:
            pass
        with section.value("Range") as typed:
            if len(ends := _numbers(typed)) != 2:
                raise FuzzyError("write the range as Range=[-1 1]")
            variables.append(FuzzyVariable(title, ends[0], ends[1], tuple(sets)))
    head.require_count(f"Num{side}s", len(variables))
    return tuple(variables)


def _rule(row: str) -> Rule:
    found = _RULE.fullmatch(row)
    parts: list[list] = [_numbers(part) for part in found.groups()] if found else []
    if not parts or len(parts[2]) != 1 or parts[3] not in ([1], [2]):
        raise FuzzyError("write a rule as inputs, outputs (weight) : 1 for and, or 2 for or")
    return Rule(tuple(parts[0]), tuple(parts[1]), parts[2][0], parts[3] == [2])


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in re.findall(r"[^\s,\[\]]+", text)]
    except ValueError:
        raise FuzzyError(f"expected numbers, not {text.strip()!r:.40}") from None


def _spell(numbers: Iterable[float]) -> str:
    return " ".join(repr(float(number) + 0.0).removesuffix(".0") for number in numbers)
