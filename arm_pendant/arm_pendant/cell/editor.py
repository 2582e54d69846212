"""Edits to the running cell. Each quotes the revision that its user saw."""

from typing import Annotated

import numpy as np
from pydantic import Field

from arm_controller import Arm
from arm_description.cell.draft import CellDraft, Group
from arm_description.errors import ArmError
from arm_description.files.documents import fold_key
from arm_description.model import Array
from arm_description.poses import point_from_touches
from arm_kinematics.inputs import as_joints
from arm_pendant.cell.files import CellFiles
from arm_pendant.cell.fresh import Kind, fresh
from arm_pendant.cell.open_cell import OpenCell
from arm_pendant.requests import request
from arm_pendant.showing.display import Display, Pose, pose_from_numbers
from arm_pendant.values import Values, with_values

Touches = Annotated[list[list[float]], Field(max_length=100)]  # the joints at each

_NAME_FILES = ("mesh", "shapes")  # keys that a page may not set, as they could name any file
_WORST_MISS = 0.01  # m, by which touches may disagree


class CellEditor:
    def __init__(self, arm: Arm, display: Display, cell: OpenCell, files: CellFiles) -> None:
        self._arm, self._display, self._cell, self._files = arm, display, cell, files

    @request()
    def add_thing(self, revision: str, kind: Kind, name: str, mesh: str = "") -> Group:
        draft, name = self._cell.seen(revision), name.strip()
        if kind == "mesh" and mesh not in self._files.meshes():
            raise ArmError(f"there is no mesh {mesh!r:.60} beside the cell's file")
        planner = self._display.planner.in_cell(self._arm.cell.state)
        group, data = fresh(kind, draft, planner, self._arm.status.command, mesh)
        if name in draft.names(group):
            raise ArmError(f"the name '{name}' is in use")
        self._require_free(group, name)
        self._cell.edit(revision, lambda draft: draft.put(group, name, data))
        return group

    @request()
    def delete_thing(self, revision: str, group: Group, name: str) -> None:
        self._cell.edit(revision, lambda draft: draft.delete(group, name))

    @request()
    def place_thing(self, revision: str, group: Group, name: str, pose: Pose) -> None:
        self._cell.edit(revision, lambda draft: draft.place(group, name, pose_from_numbers(pose)))

    @request()
    def set_thing(self, revision: str, group: Group, name: str, values: Values) -> None:
        for path in values:
            if fold_key(path.partition(".")[0]) in _NAME_FILES:
                raise ArmError(f"{path:.60} is changed in the cell's file")
        data = with_values(self._cell.seen(revision).data(group, name), values)
        self._cell.edit(revision, lambda draft: draft.put(group, name, data))

    @request()
    def set_frame_of(self, revision: str, group: Group, name: str, frame: str | None) -> None:
        """Give a thing in another frame. It stays where it stands."""
        cell, draft = self._cell, self._cell.seen(revision)
        old, pose = draft.data(group, name), draft.pose(group, name)
        new = with_values(old, {"sensor.frame" if group == "signals" else "frame": frame})

        def change(draft: CellDraft) -> CellDraft:
            draft = draft.put(group, name, new)
            if pose is None:
                return draft
            return draft.place(
                group, name, np.linalg.inv(cell.frame_of(new)) @ cell.frame_of(old) @ pose
            )

        cell.edit(revision, change)

    @request()
    def teach_frame(self, revision: str, name: str, touches: Touches, tool: str) -> None:
        """`tool` is the name of the one that touched, which must still be the one in use."""
        if len(touches) != 3:
            raise ArmError("a frame takes three touches")
        if tool != self._display.boards["frames"]["toolName"]:
            raise ArmError(f"the touches were made with {tool:.60}; choose it again")
        points, name = (self._tips(touches) @ self._display.frames.tool)[:, :3, 3], name.strip()
        self._cell.edit(revision, lambda draft: draft.teach_frame(name, points, self._cell.cell))
        self._display.say(f"Taught the frame {name}.")

    @request()
    def teach_tool(self, revision: str, name: str, touches: Touches) -> None:
        (point, miss), name = point_from_touches(self._tips(touches)), name.strip()
        if miss > _WORST_MISS:
            cause = f"one is {1000 * miss:.0f} mm off, past the limit of {1000 * _WORST_MISS:g}"
            raise ArmError(f"the touches are not of one spot: {cause}")
        self._require_free("tools", name)
        self._cell.edit(revision, lambda draft: draft.teach_tool(name, point))
        self._display.say(f"Taught the tool {name}. Its touches agree to {1000 * miss:.2f} mm.")

    @request()
    def undo_cell(self, revision: str) -> None:
        self._cell.travel(revision, back=True)

    @request()
    def redo_cell(self, revision: str) -> None:
        self._cell.travel(revision, back=False)

    def _tips(self, touches: Touches) -> Array:
        """In the world."""
        planner, model = self._display.planner, self._display.model
        tips = [planner.kinematics.fk(as_joints(each, model.joint_names)) for each in touches]
        return np.linalg.inv(planner.frame_pose(model.root)) @ np.reshape(tips, (-1, 4, 4))

    def _require_free(self, group: Group, name: str) -> None:
        """At the next start, a tool becomes a link."""
        model, known = self._display.model, self._cell.cell.tools
        if group == "tools" and name not in known and model.prefix + name in model.links:
            raise ArmError(f"the arm has a '{name}' already; choose another name")
