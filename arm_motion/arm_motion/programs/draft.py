"""Edit a program and teach its points."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from arm_description.files.editing import rewriting
from arm_description.files.editing.outline import in_flow
from arm_description.files.editing.rewriting import Borrowed, Exact
from arm_description.files.editing.text import RESOLUTION, edited, plain, written
from arm_description.files.saving import replacing
from arm_description.model import ArmModel, Array
from arm_description.poses import rpy_from_pose
from arm_kinematics.inputs import as_joints
from arm_motion.planner import Planner
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.logic.names import HOME
from arm_motion.programs.logic.uses import uses_of
from arm_motion.programs.program import load_program, parse_program
from arm_motion.programs.schema import FORMAT
from arm_motion.programs.step import Address
from arm_motion.programs.translation import Translator
from arm_motion.recording import SPACING, smooth_recording

MAX_NAME = 100  # characters
_STILL_SHARE = 0.1  # of the speed limits

Group = Literal["variables", "patterns", "routines"]


class Draft:
    """The text of a well-formed program.

    A draft never changes. Each edit gives a new one or raises `ProgramError`, so a list of drafts
    is an undo history. An edit keeps the comments and the layout of all that it does not touch.
    Steps are given as plain data in the file's units, like `{"wait": 0.5}`.
    """

    def __init__(
        self, text: str | bytes, name: str = "program", path: str | Path | None = None
    ) -> None:
        self.program = parse_program(text, name, path)

    @classmethod
    def new(cls, model: ArmModel, name: str = "program") -> "Draft":
        """An empty program for an arm."""
        head = f"format: {FORMAT}\n{in_flow('arm', model.name)}\n"
        return cls(head + "units: {length: mm, angle: deg}\npoints:\nsteps:\n", name)

    @classmethod
    def open(cls, path: str | Path) -> "Draft":
        """The program in a file."""
        return cls(load_program(path).text, str(path), path)

    @property
    def text(self) -> str:
        """Its YAML."""
        return self.program.text

    def save(self, path: str | Path) -> None:
        """Write the file whole or not at all, whenever the power fails."""
        try:
            with replacing(path) as file:
                file.write(self.text)
        except OSError as error:
            raise ProgramError(str(path), None, f"cannot be saved: {error.strerror}") from None

    def teach(self, name: str, joints: ArrayLike, planner: Planner) -> "Draft":
        """Add a point, or move one, to where the program's tool is at these joints.

        The joints are written too. They keep the branch and the turns if the place is retouched.
        """
        name = self._point_name(name)
        model, file = planner.model, self.program.document.value
        q = as_joints(joints, model.joint_names)
        translator = Translator(self.program.document, planner)
        xyz, rpy = rpy_from_pose(planner.tool_pose(q, translator.tool, translator.frame))
        point = {
            "xyz": [written(value, file.units.metres) for value in xyz],
            "rpy": [written(value, file.units.radians) for value in rpy],
            "joints": self._written_joints(q, model),
        }
        if planner.kinematics.position_only:
            del point["rpy"]
        if name in file.points:
            old = file.points[name].model_dump(mode="json", exclude_unset=True)
            address = ("points", Exact(name))
            return self._edit(lambda text: rewriting.update(text, address, old, plain(point)))

        def add(text: str) -> str:
            text = rewriting.provide(text, (), "points", before="steps")
            return rewriting.insert(text, ("points",), plain(point), key=name)

        return self._edit(add)

    def rename_point(self, old: str, new: str) -> "Draft":
        """Give a point another name, in every step that uses it too."""
        new, program = self._point_name(new), self.program
        if old not in program.point_names:
            raise self._refusal(f"there is no point '{old}'")
        if new == old:
            return self
        if new in program.point_names or any(uses_of(program, new)):
            raise self._refusal(f"the name '{new}' is in use")

        def rename(text: str) -> str:
            for use in uses_of(program, old):
                if not use.alone:
                    reason = f"an expression uses '{old}'; rename it in the text"
                    raise ProgramError(program.name, program.document.line(*use.address), reason)
                with suppress(Borrowed):  # it changes with its anchor
                    text = rewriting.update(text, use.address, old, new)
            return rewriting.rename(text, ("points", Exact(old)), new)

        renamed = self._edit(rename)
        if any(uses_of(renamed.program, old)):
            raise self._refusal(f"'{old}' comes from a YAML alias; edit its anchor instead")
        return renamed

    def delete_point(self, name: str) -> "Draft":
        """Take out a point that no step uses."""
        if name not in self.program.point_names:
            raise self._refusal(f"there is no point '{name}'")
        self._require_unused(name)
        return self._edit(lambda text: rewriting.remove(text, ("points", Exact(name))))

    def definition(self, group: Group, name: str) -> Any:
        """A variable, a pattern or a routine, as it is written."""
        file = self.program.document.value
        if name not in getattr(file, group):
            raise self._refusal(f"there is no {group[:-1]} '{name}'")
        only: Any = {group: {name}}
        dump = file.model_dump(mode="json", include=only, exclude_unset=True, by_alias=True)
        return plain(dump)[group][name]

    def define(self, group: Group, name: str, data: Any) -> "Draft":
        """Add a variable, a pattern or a routine, or put this in the place of one."""
        new = self._data(data)
        if name in getattr(self.program.document.value, group):
            old = self.definition(group, name)
            return self._edit(lambda text: rewriting.update(text, (group, Exact(name)), old, new))

        def add(text: str) -> str:
            text = rewriting.provide(text, (), group, before="steps")
            return rewriting.insert(text, (group,), new, key=name)

        return self._edit(add)

    def undefine(self, group: Group, name: str) -> "Draft":
        """Take out one that nothing uses."""
        self.definition(group, name)
        if group == "variables":
            self._require_unused(name)
        return self._edit(lambda text: rewriting.remove(text, (group, Exact(name))))

    def set_takes(self, routine: str, takes: Sequence[str]) -> "Draft":
        """Change a routine's arguments. Each call gives `home` for a new one."""
        old = self.definition("routines", routine)

        def change(text: str) -> str:
            for step in self.program.steps:
                if step.kind == "call" and step.value.routine == routine:
                    given = {
                        each: step.data["call"].get("with", {}).get(each, HOME) for each in takes
                    }
                    call = {"routine": routine} | ({"with": given} if given else {})
                    text = rewriting.update(text, step.address, step.data, {"call": call})
            new = {"steps": []} | old | {"takes": list(takes)}
            return rewriting.update(text, ("routines", Exact(routine)), old, new)

        return self._edit(change)

    def add_step(
        self,
        step: Mapping[str, Any],
        *,
        before: str | int | None = None,
        inside: str | int | None = None,
    ) -> "Draft":
        """Add a step: before another, last inside a step, "3.else" or a routine, or at the end."""
        data, place = self._data(step), self._place(before, inside)
        return self._edit(lambda text: _inserted(text, place, data))

    def add_recording(
        self,
        times: ArrayLike,
        positions: ArrayLike,
        model: ArmModel,
        *,
        before: str | int | None = None,
        grips: Sequence[tuple[float, str | float]] = (),
    ) -> "Draft":
        """Add a `replay` step for a recorded jog: a row of joint positions for each time, in SI.

        Each of `grips` is a time, and "open", "close" or a position. It becomes a `gripper` step
        between two replays, so the arm stands still for it.
        """
        smooth_recording(model, times, positions)  # which refuses one that is malformed
        clock, rows = np.asarray(times, float), np.asarray(positions, float)
        grips = sorted(grips, key=lambda grip: grip[0])
        cuts = [max(int(clock.searchsorted(time, "right")) - 1, 0) for time, _ in grips]
        steps: list[dict[str, Any]] = []
        for i, (first, last) in enumerate(pairwise([0, *cuts, len(rows) - 1])):
            part = slice(first, last + 1)
            if not steps or np.ptp(rows[part], axis=0).max() > RESOLUTION:
                steps.append(self._replay(clock[part], rows[part], model))
            steps += [{"gripper": self._written_grip(to, model)} for _, to in grips[i : i + 1]]
        *outer, index = self._place(before, None)

        def add(text: str) -> str:
            for i, step in enumerate(steps):
                text = _inserted(text, (*outer, int(index) + i), self._data(step))
            return text

        return self._edit(add)

    def replace_step(self, number: str | int, step: Mapping[str, Any]) -> "Draft":
        """Put another step in the place of one."""
        old, new = self.program.step(number), self._data(step)
        return self._edit(lambda text: rewriting.update(text, old.address, old.data, new))

    def delete_step(self, number: str | int) -> "Draft":
        """Take out a step, with the steps inside it."""
        address = self.program.step(number).address
        return self._edit(lambda text: rewriting.remove(text, address))

    def move_step(self, number: str | int, by: int) -> "Draft":
        """Move a step up (negative) or down in its own list, as far as that list goes."""
        address = self.program.step(number).address
        return self._edit(lambda text: rewriting.move(text, address, max(int(address[-1]) + by, 0)))

    def relocate_step(
        self,
        number: str | int,
        *,
        before: str | int | None = None,
        inside: str | int | None = None,
    ) -> "Draft":
        """Move a step to where `add_step` would put one, into a repeat or out of it."""
        step, place = self.program.step(number), self._place(before, inside)
        source, depth = list(step.address), len(place) - 1
        if len(place) > len(source) and place[: len(source)] == step.address:
            raise ProgramError(self.program.name, step.line, "it cannot go inside itself", step)
        if step.address[:depth] == place[:depth] and int(source[depth]) >= int(place[depth]):
            source[depth] = int(source[depth]) + 1  # the copy comes before it, or before its repeat
        data = self._data(step.data)
        return self._edit(
            lambda text: rewriting.transplant(_inserted(text, place, data), tuple(source), place)
        )

    def _place(self, before: str | int | None, inside: str | int | None) -> Address:
        """The address that a new step would have."""
        program = self.program
        if before is not None:
            return program.step(before).address
        if inside is None:
            return "steps", len(program.main)
        if inside in program.routines:
            return "routines", Exact(inside), "steps", len(program.routines[str(inside)])
        step = program.step(str(inside).removesuffix(".else"))
        for key, block in step.blocks.items():
            if step.prefix(key) == str(inside).strip():
                return *step.address, step.kind, key, len(block)
        raise ProgramError(program.name, step.line, "it is no repeat, and holds no steps", step)

    def _require_unused(self, name: str) -> None:
        for address, step, _ in uses_of(self.program, name):
            line = step.line if step else self.program.document.line(*address)
            raise ProgramError(self.program.name, line, f"it uses '{name}'", step)

    def _point_name(self, name: str) -> str:
        name = name.strip()
        if not (0 < len(name) <= MAX_NAME and name.isprintable()):
            raise self._refusal(f"a point's name needs 1 to {MAX_NAME} printable characters")
        return name

    def _replay(self, times: Array, positions: Array, model: ArmModel) -> dict[str, Any]:
        move = smooth_recording(model, times, positions)
        rows = [self._written_joints(np.asarray(row), model) for row in move.points]
        # An arm that stood still has no speed of its own, and this step also leads there.
        moved = np.ptp(positions, axis=0).max() >= SPACING
        speed = move.speed if moved else _STILL_SHARE
        return {"replay": {"speed": float(f"{100 * speed:.3g}"), "joints": rows}}

    def _written_grip(self, to: str | float, model: ArmModel) -> str | float:
        if isinstance(to, str) or model.gripper is None:
            return to
        sliding = model.joint(model.gripper.joint).kind == "prismatic"
        return written(to, float(self.program.document.value.units.joints(sliding)))

    def _edit(self, change: Callable[[str], str]) -> "Draft":
        try:
            return Draft(edited(self.text, change), self.program.name, self.program.path)
        except Borrowed:
            raise self._refusal("that comes from a YAML alias; edit its anchor instead") from None

    def _data(self, step: object) -> Any:
        try:
            return plain(step)
        except (TypeError, ValueError, RecursionError):
            raise self._refusal("a step holds only words, numbers, lists and mappings") from None

    def _written_joints(self, joints: Array, model: ArmModel) -> list[float]:
        """In the file's units. Rounding never takes a joint out of its range."""
        units = self.program.document.value.units.joints(model.prismatic)
        row = []
        for value, unit, lower, upper in zip(joints, units, model.lower, model.upper, strict=True):
            number = written(value, unit)
            if not lower - 1e-12 <= number * unit <= upper + 1e-12:
                number = written(value + math.copysign(RESOLUTION, value - number * unit), unit)
            row.append(number)
        return row

    def _refusal(self, reason: str) -> ProgramError:
        return ProgramError(self.program.name, None, reason)


def _inserted(text: str, place: Address, step: Any) -> str:
    text = rewriting.provide(text, place[:-2], str(place[-2]))
    return rewriting.insert(text, place[:-1], step, index=int(place[-1]))
