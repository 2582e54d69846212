"""Edits to the open program. Each quotes the revision that its user saw."""

import itertools
from typing import Any, Literal

from arm_controller import Arm
from arm_description.errors import ArmError
from arm_description.files.documents import MAX_BYTES
from arm_motion.programs import Draft, Program, Step
from arm_pendant.programs.open_program import OpenProgram
from arm_pendant.programs.store import TOO_LARGE
from arm_pendant.requests import request
from arm_pendant.showing.display import Display

_TAUGHT_SHARE = 50  # % for the joint move to a new point
# A speed means another thing on the other kind of path, so a step that changes kind starts slowly.
_MODEST_SHARE = 10  # %
_MODEST_SPEED = 0.05  # m/s

Place = dict[Literal["before", "inside"], str]


class Editor:
    """Those that add or move a step answer with its number."""

    def __init__(self, arm: Arm, display: Display, program: OpenProgram) -> None:
        self._arm, self._display, self._program = arm, display, program

    @request("jog")
    def where(self) -> list[float]:
        """The joints to teach, taken at the press: the edit may have to wait, and jogs do not."""
        return list(map(float, self._arm.status.command))

    @request()
    def teach(
        self,
        revision: str,
        joints: list[float],
        name: str = "",
        after: str | None = None,
        replace: bool = False,
    ) -> str | None:
        """A new point also gets a step that moves to it."""
        program = self._program.draft(revision).program
        points = program.point_names
        name = name.strip() or next(n for i in itertools.count(1) if (n := f"p{i}") not in points)
        used = {where for step in program.steps for _, where in step.targets()}
        if (name in points or name in used) and not replace:
            raise ArmError(f"the name '{name}' is in use")
        place, number = _after(program, after)

        def teach(draft: Draft) -> Draft:
            draft = draft.teach(name, joints, self._display.planner)
            step = {"move_joint": {"to": name, "speed": _TAUGHT_SHARE}}
            return draft if replace else draft.add_step(step, **place)

        self._program.edit(revision, teach)
        self._display.say(f"Taught {name}{' anew' * replace}.")
        return None if replace else number

    @request()
    def rename_point(self, revision: str, old: str, new: str) -> None:
        self._program.edit(revision, lambda draft: draft.rename_point(old, new))

    @request()
    def delete_point(self, revision: str, name: str) -> None:
        self._program.edit(revision, lambda draft: draft.delete_point(name))

    @request()
    def add_step(self, revision: str, step: dict[str, Any], after: str | None = None) -> str:
        place, number = _after(self._program.draft(revision).program, after)
        self._program.edit(revision, lambda draft: draft.add_step(step, **place))
        return number

    @request()
    def set_field(
        self, revision: str, number: str, key: str, value: bool | float | str | None
    ) -> None:
        """None leaves the key out. A move has a speed or a duration, so one replaces the other."""
        step = self._program.draft(revision).program.step(number)
        fields: Any = value
        if key != step.kind:
            rival = {"speed": "duration", "duration": "speed"}.get(key) if value else None
            fields = _without({**step.data[step.kind], key: value}, rival)
            if value is None and key == "duration" and "speed" not in fields:
                fields["speed"] = self._modest_speed(step.kind)
        self._program.edit(revision, lambda draft: draft.replace_step(number, {step.kind: fields}))

    @request()
    def set_path(
        self, revision: str, number: str, kind: Literal["move_joint", "move_line"]
    ) -> None:
        step = self._program.draft(revision).program.step(number)
        if step.kind not in ("move_joint", "move_line"):
            raise ArmError(f"{step} is neither a joint move nor a line")
        fields = _without(step.data[step.kind], "speed", "profile", "angular_speed")
        if "duration" not in fields:
            fields["speed"] = self._modest_speed(kind)
        self._program.edit(revision, lambda draft: draft.replace_step(number, {kind: fields}))

    @request()
    def delete_step(self, revision: str, number: str) -> None:
        self._program.edit(revision, lambda draft: draft.delete_step(number))

    @request()
    def move_step(self, revision: str, number: str, by: Literal[-1, 1]) -> str:
        """One place up or down the list as it is drawn, so into a repeat and out of it too."""
        program = self._program.draft(revision).program
        step = program.step(number)
        outer, _, own = step.number.rpartition(".")
        beside = _find(program, _numbered(outer, int(own) + by))
        if beside and beside.kind != "repeat":
            self._program.edit(revision, lambda draft: draft.move_step(number, by))
            return beside.number
        place: Place
        if beside and by < 0:
            place, new = {"inside": beside.number}, f"{beside.number}.{len(beside.body) + 1}"
        elif beside:
            place, new = _after(program, beside.number)[0], f"{step.number}.1"
        elif outer and by < 0:
            place, new = {"before": outer}, outer
        elif outer:
            place, new = _behind(program, outer)
        else:
            return step.number
        self._program.edit(revision, lambda draft: draft.relocate_step(number, **place))
        return new

    @request()
    def set_text(self, revision: str, text: str, burst: str) -> None:
        """A burst of typing goes on from its last text, which its page may not have heard of."""
        self._program.require_rest()
        document = self._program.document
        if burst != document.burst:
            self._program.seen(revision)
        if "\r\n" in document.text:
            text = text.replace("\r\n", "\n").replace("\n", "\r\n")
        if len(text.encode()) > MAX_BYTES:
            raise ArmError(TOO_LARGE)
        document.change(text, burst)
        self._program.changed()

    @request()
    def undo(self, revision: str) -> None:
        self._program.require_rest()
        self._program.seen(revision).undo()
        self._program.changed()

    @request()
    def redo(self, revision: str) -> None:
        self._program.require_rest()
        self._program.seen(revision).redo()
        self._program.changed()

    def _modest_speed(self, kind: str) -> float:
        if kind in ("move_joint", "move_via", "replay"):
            return _MODEST_SHARE
        draft = self._program.document.draft
        assert draft
        return float(f"{_MODEST_SPEED / draft.program.document.value.units.metres:.2g}")


def _without(fields: dict[str, Any], *keys: str | None) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in keys and value is not None}


def _numbered(outer: str, index: int) -> str:
    return f"{outer}.{index}".removeprefix(".")


def _find(program: Program, number: str) -> Step | None:
    return next((step for step in program.steps if step.number == number), None)


def _after(program: Program, number: str | None) -> tuple[Place, str]:
    """The place of the row below a step, and the number there. Below a repeat is its body."""
    if number is None:
        return {}, str(len(program.document.value.steps) + 1)
    step = program.step(number)
    return _behind(program, f"{step.number}.0" if step.kind == "repeat" else step.number)


def _behind(program: Program, number: str) -> tuple[Place, str]:
    """The next place in a step's own list."""
    outer, _, own = number.rpartition(".")
    following = _numbered(outer, int(own) + 1)
    if _find(program, following):
        return {"before": following}, following
    return {"inside": outer} if outer else {}, following
