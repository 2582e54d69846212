"""Edits to the open program. Each quotes the revision that its user saw."""

import itertools
from typing import Any, Literal, get_args

from arm_controller import Arm
from arm_description.errors import ArmError
from arm_description.files.documents import MAX_BYTES
from arm_motion.programs import Draft
from arm_pendant.programs.open_program import OpenProgram
from arm_pendant.programs.outline import GO_ON, WAYS_OUT, slot_after, slot_beside
from arm_pendant.requests import request
from arm_pendant.showing.display import Display
from arm_pendant.store import TOO_LARGE
from arm_pendant.values import Values, with_values

_TAUGHT_SHARE = 50  # % for the joint move to a new point
# A speed means another thing on the other kind of path, so a step that changes kind starts slowly.
_MODEST_SHARE = 10  # %
_MODEST_SPEED = 0.05  # m/s
_RIVALS = {"speed": "duration", "duration": "speed"}
_OF_ONE_PATH = ("speed", "profile", "angular_speed", "clearance", "upright")

Path = Literal["move_joint", "move_line", "move_free"]


class Editor:
    """Those that add or move a step answer with its number."""

    def __init__(self, arm: Arm, display: Display, program: OpenProgram) -> None:
        self._arm, self._display, self._program = arm, display, program

    @request("jog")
    def where(self) -> list[float]:
        """The joints to teach, taken at the press: the edit may have to wait, and jogs do not."""
        status, model = self._arm.status, self._arm.model
        if status.state == "disabled":  # a hand can push a joint a little past its range
            return status.command.clip(model.lower, model.upper).tolist()
        return status.command.tolist()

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
        place, number = slot_after(program, after)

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
        place, number = slot_after(self._program.draft(revision).program, after)
        self._program.edit(revision, lambda draft: draft.add_step(step, **place))
        return number

    @request()
    def set_fields(self, revision: str, number: str, values: Values) -> None:
        """A move has a speed or a duration, so one replaces the other."""
        step = self._program.draft(revision).program.step(number)
        fields = step.data[step.kind]
        if not isinstance(fields, dict):
            fields = values.get(step.kind)
        elif step.kind == "set":
            fields = with_values(fields, values)
        else:
            changes: dict[str, object] = {_RIVALS[k]: None for k in _RIVALS if values.get(k)}
            changes |= values | {k: fields.get(k, []) for k in WAYS_OUT if values.get(k) == GO_ON}
            fields = with_values(fields, changes)
            if "duration" in values and not fields.keys() & _RIVALS:
                fields["speed"] = self._modest_speed(step.kind)
            if step.body and any(fields.get(k) is None for k in WAYS_OUT if step.blocks.get(k)):
                raise ArmError(f"{step} has steps inside it; delete or move them first")
        self._program.edit(revision, lambda draft: draft.replace_step(number, {step.kind: fields}))

    @request()
    def set_path(self, revision: str, number: str, kind: Path) -> None:
        step = self._program.draft(revision).program.step(number)
        if step.kind not in get_args(Path):
            raise ArmError(f"{step} is no joint move, line or free move")
        fields = with_values(step.data[step.kind], dict.fromkeys(_OF_ONE_PATH))
        if "duration" not in fields:
            fields["speed"] = self._modest_speed(kind)
        self._program.edit(revision, lambda draft: draft.replace_step(number, {kind: fields}))

    @request()
    def delete_step(self, revision: str, number: str) -> None:
        self._program.edit(revision, lambda draft: draft.delete_step(number))

    @request()
    def move_step(self, revision: str, number: str, by: Literal[-1, 1]) -> str:
        program = self._program.draft(revision).program
        step = program.step(number)
        if (slot := slot_beside(program, step, by)) is None:
            return step.number
        if slot.number.rpartition(".")[0] == step.number.rpartition(".")[0]:
            self._program.edit(revision, lambda draft: draft.move_step(number, by))
        else:
            self._program.edit(revision, lambda draft: draft.relocate_step(number, **slot.place))
        return slot.number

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
        if kind in ("move_joint", "move_free", "move_via", "replay"):
            return _MODEST_SHARE
        draft = self._program.document.draft
        assert draft
        return float(f"{_MODEST_SPEED / draft.program.document.value.units.metres:.2g}")
