"""The planner: check every move, lay out its path, cut the corners, and time it all."""

import copy
import math
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module

import numpy as np
from numpy.typing import ArrayLike

from arm_description.cell.model import Cell, as_cell
from arm_description.cell.state import CellState
from arm_description.model import ArmModel, Array
from arm_kinematics import Box, Collisions, Kinematics
from arm_kinematics.collision import scene_of
from arm_kinematics.inputs import as_joints
from arm_kinematics.kernels.typed import load_entries
from arm_kinematics.proximity.building import SceneBuilder
from arm_kinematics.proximity.scene import Scene
from arm_motion.free.route import free_segments
from arm_motion.moves import CartesianMove, FrameSpec, FreeMove, Move
from arm_motion.paths.blends import blend
from arm_motion.paths.cartesian import remarks, tool_segments
from arm_motion.paths.checks import check_collision, check_range
from arm_motion.paths.escape import Escape
from arm_motion.paths.joint_space import joint_segments
from arm_motion.paths.placements import MoveContext, Placements
from arm_motion.paths.segment import Segment
from arm_motion.paths.warnings import likely_hits
from arm_motion.plan import Note, Plan, departures
from arm_motion.timing.legs import Part, Timed, time_parts
from arm_motion.validation import blame, checked_moves, placement


class Planner:
    """Plans moves for one arm among obstacles. It keeps no state between plans."""

    def __init__(self, model: ArmModel | Cell, obstacles: Iterable[Box] = ()) -> None:
        #: The cell as it stands for these plans.
        self.state = state = CellState.at_start(as_cell(model))
        self.model = arm = state.cell.arm
        self.kinematics = Kinematics(arm)
        self.collisions = Collisions(arm, tuple(obstacles), bodies=state.bodies)
        #: How far from a target the tool may end, where the arm cannot meet it exactly.
        self.tolerance = arm.tolerance
        self._estimated: Collisions | None = None
        if arm.estimated_shapes:
            boxes = self.collisions.boxes
            self._estimated = Collisions(arm, boxes, estimated=True, bodies=state.bodies)
            self._all_shapes = SceneBuilder(arm, self.collisions.floor, real=True, estimated=True)
        self._placements = Placements(self.kinematics, state.cell)
        self._up = self.kinematics.frames(arm.home)[arm.root][:3, 2].copy()

    def with_obstacles(self, obstacles: Iterable[Box]) -> "Planner":
        """A planner for the same arm with these obstacles in place of the old. It is cheap."""
        return self._among(tuple(obstacles), self.state)

    def in_cell(self, state: CellState) -> "Planner":
        """A planner for the same arm and obstacles, with the cell in another state. It is cheap."""
        return self if state is self.state else self._among(self.collisions.boxes, state)

    def _among(self, boxes: tuple[Box, ...], state: CellState) -> "Planner":
        other = copy.copy(self)
        other.state, other._placements = state, self._placements.in_cell(state.cell)
        other.collisions = self.collisions.among(boxes, state.bodies)
        other._estimated = self._estimated and self._estimated.among(boxes, state.bodies)
        return other

    def plan(self, start: ArrayLike, moves: Iterable[Move]) -> Plan:
        """The trajectory that makes `moves` in turn, from rest at the joints `start` to rest.

        Raises:
            MoveError: One of them is malformed or cannot be made.
        """
        joints = as_joints(start, self.model.joint_names, "start").copy()
        valid = checked_moves(moves, self.model.joint_names)

        notes: list[Note] = []
        parts: list[Part] = []
        radii: list[float] = []  # of the blend that follows each part
        clear = False  # of collisions; once the arm is, it stays so
        for index, move in enumerate(valid):
            with blame(index, move):
                segments = self._lay_out(move, joints)
            notes += remarks(index, move, segments)
            offset = self._placements.tool_offset(move.tool)
            for segment in segments:
                hits = likely_hits(self._estimated, self.collisions, self.state, segment, offset)
                notes += [Note(index, "unchecked", text) for text in hits]
            if not clear:
                escape = Escape(self.collisions, joints)
                clear = not escape.trapped
                notes += [] if clear else [Note(index, "collision", f"it starts {escape}")]
            parts += [Part(index, segment) for segment in segments]
            if segments:
                joints = segments[-1].end
                radii += [0.0] * (len(segments) - 1) + [move.blend]
            elif radii:
                radii[-1] = min(radii[-1], move.blend)

        timed = []
        for leg in self._cut_corners(parts, radii, notes):
            with blame(leg[0].move_index, valid[leg[0].move_index]):
                timed.append(time_parts(self.model, leg))
            notes += timed[-1].notes
        return Plan([each.leg for each in timed], joints, _starts(timed, len(valid)), notes)

    def tool_pose(
        self, joints: ArrayLike, tool: FrameSpec = None, frame: FrameSpec = None
    ) -> Array:
        """The (4, 4) pose of a tool in a work frame."""
        tip = self.kinematics.fk(joints)
        return np.linalg.inv(self.frame_pose(frame)) @ tip @ self.tool_offset(tool)

    def tool_offset(self, tool: FrameSpec) -> Array:
        """The (4, 4) pose of a tool in the tip."""
        return self._placements.tool_offset(placement(tool, "tool"))

    def tool_kinematics(self, tool: FrameSpec) -> Kinematics:
        """The kinematics of the same arm with a tool as its tip."""
        return self._placements.tool(placement(tool, "tool"))

    def frame_pose(self, frame: FrameSpec) -> Array:
        """The (4, 4) pose of a work frame in the base."""
        return self._placements.frame(placement(frame, "frame"))

    def warm_up(self) -> None:
        """Load or compile all that a plan or a refusal can need, so that none waits for it."""
        load_entries()
        import_module("scipy.interpolate")  # for B-splines
        self._placements.warm_up()
        for solid in scene_of(self.collisions).solids:
            solid.geometry()  # Coal's, which says how deep a collision is

    def _lay_out(self, move: Move, start: Array) -> list[Segment]:
        tool, frame = self._placements.tool(move.tool), self._placements.frame(move.frame)
        context = MoveContext(move, start, tool, frame, self.collisions, self.tolerance)
        if isinstance(move, FreeMove):
            return free_segments(context, self._up, self._with_estimates())
        segments = (tool_segments if isinstance(move, CartesianMove) else joint_segments)(context)
        for segment in segments:
            check_range(self.model, segment.path, segment.path.length)
            check_collision(self.collisions, segment)
        return segments

    def _with_estimates(self) -> Scene | None:
        """The real shapes and the estimated ones together, if there are any."""
        if self._estimated is None:
            return None
        world = self.collisions
        return self._all_shapes.build(
            world.boxes + world.bodies, world.ignored | self._estimated.ignored
        )

    def _cut_corners(
        self, parts: Sequence[Part], radii: Sequence[float], notes: list[Note]
    ) -> Iterator[list[Part]]:
        """Group the parts into legs, with corners in place of the ends that blend."""
        leg: list[Part] = []
        begin = 0.0
        for i, (index, segment) in enumerate(parts):
            corner = None
            if radii[i] > 0 and i + 1 < len(parts):
                corner, change = blend(segment, parts[i + 1].segment, radii[i], self.collisions)
                notes += [Note(index, "blend", change)] if change else []
            end = corner.leave if corner else segment.path.length
            if not corner and not leg:
                leg.append(parts[i])
            elif end - begin > 1e-9:
                leg.append(Part(index, segment.between(begin, end)))
            if corner:
                leg += map(Part, (index, parts[i + 1].move_index), corner.halves)
                begin = corner.rejoin
            else:
                yield leg
                leg, begin = [], 0.0


def _starts(timed: Sequence[Timed], count: int) -> Array:
    """When each move begins. One that goes nowhere begins with the next."""
    starts = np.full(count, math.inf)
    for departure, each in zip(departures([t.leg for t in timed]), timed, strict=False):
        for index, start in each.starts.items():
            starts[index] = min(starts[index], departure + start)
    return np.minimum.accumulate(starts[::-1])[::-1]
