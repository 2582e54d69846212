"""The open program's variables, patterns and routines."""

from typing import Any, Literal

from arm_controller import Arm
from arm_description.errors import ArmError
from arm_description.files.editing.text import written
from arm_description.poses import rpy_from_pose
from arm_motion.programs import Program
from arm_motion.programs.draft import Group
from arm_motion.programs.translation import Translator
from arm_pendant.programs.open_program import OpenProgram
from arm_pendant.requests import request
from arm_pendant.showing.display import Display
from arm_pendant.values import Values, with_values

_PITCH = 0.05  # m, of a new pattern


class Definitions:
    def __init__(self, arm: Arm, display: Display, program: OpenProgram) -> None:
        self._arm, self._display, self._program = arm, display, program

    @request()
    def define(self, revision: str, group: Group, name: str) -> None:
        """A variable starts as 0, and a pattern where the tool is."""
        draft = self._program.draft(revision)
        if not name.isidentifier():
            raise ArmError("a name is letters, digits and _, and starts with a letter")
        if name in getattr(draft.program.document.value, group):
            raise ArmError(f"the name '{name}' is in use")
        data: Any = 0 if group == "variables" else {"steps": []}
        data = self._grid_from_here(draft.program) if group == "patterns" else data
        self._program.edit(revision, lambda draft: draft.define(group, name, data))

    @request()
    def redefine(
        self, revision: str, group: Literal["variables", "patterns"], name: str, values: Values
    ) -> None:
        """A variable has one `value`."""
        old = self._program.draft(revision).definition(group, name)
        if group == "patterns" and not isinstance(old, dict):
            raise ArmError(f"{name} is a list; change it under Text")
        data = with_values(old, values) if group == "patterns" else values.get("value")
        self._program.edit(revision, lambda draft: draft.define(group, name, data))

    @request()
    def set_takes(self, revision: str, name: str, takes: str | None) -> None:
        wanted = (takes or "").replace(",", " ").split()
        self._program.edit(revision, lambda draft: draft.set_takes(name, wanted))

    @request()
    def undefine(self, revision: str, group: Group, name: str) -> None:
        self._program.edit(revision, lambda draft: draft.undefine(group, name))

    def _grid_from_here(self, program: Program) -> dict[str, Any]:
        planner, units = self._display.planner, program.document.value.units
        translator = Translator(program.document, planner)
        here = planner.tool_pose(self._arm.status.command, translator.tool, translator.frame)
        xyz, rpy = rpy_from_pose(here)
        grid = {
            "grid": [2, 2, 1],
            "pitch": [written(_PITCH, units.metres)] * 3,
            "xyz": [written(each, units.metres) for each in xyz],
            "rpy": [written(each, units.radians) for each in rpy],
        }
        return with_values(grid, {"rpy": None} if planner.kinematics.position_only else {})
