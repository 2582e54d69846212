"""Which poses to measure: those that tell the most, of the ones that the arm can get to."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from arm_analysis.calibration.linkage import FRAME, Linkage, moved
from arm_analysis.calibration.measurements import CalibrationError
from arm_analysis.calibration.refusals import least_poses
from arm_description.cell.model import Cell
from arm_description.files.editing.outline import in_block, in_flow
from arm_description.files.units import Units
from arm_description.model import Array
from arm_description.poses import pose_from_rpy, turned_to
from arm_description.tree import sampling_range
from arm_kinematics import Collisions
from arm_motion import FreeMove, MoveError, Planner

MOST_POSES = 500
STAND_OFF = 0.02  # m above a point to be touched, from where a person jogs the rest of the way
_CLEARANCE = 0.01  # m, as the arm is not yet where its model says
_MARGIN = 0.03  # of a joint's range, at each end
_MOST_TILT = np.radians(70)  # from straight down, of a tool that touches
_NOISE = 1e-4  # m: only its order matters


class Proposal:
    """`joints` are in the order in which to visit them, from home and back there.

    `point` is in the tip. With `touched`, places in the base, each pose has it above one of them,
    and `places` says which. Otherwise that is NaN. `left_out` says why some of them have no pose.
    """

    def __init__(
        self, cell: Cell, count: int, point: Array, touched: Sequence[Array] = (), seed: int = 0
    ) -> None:
        self._planner, self._point = Planner(cell), point
        self._model = model = cell.arm
        if not (least := least_poses(model)) <= count <= MOST_POSES:
            raise CalibrationError(f"{model.name} takes {least} to {MOST_POSES} poses, not {count}")
        self._random = np.random.default_rng(seed)
        self._worlds = [self._planner.collisions]
        if model.estimated_shapes:
            bodies = self._planner.state.bodies
            self._worlds.append(Collisions(model, estimated=True, bodies=bodies))
        self._close = self._near(model.home)
        joints, places = self._candidates(count, touched)
        telling = self._most_telling(joints, places) if len(joints) else ()
        chosen = self._tour(joints, list(islice(telling, count)))
        missed = [each for each in touched if not (places[chosen] == each).all(axis=1).any()]
        self.left_out = self._why_not(missed) if missed else ""
        if len(chosen) < count:
            raise CalibrationError(
                f"only {len(chosen)} poses were found that {model.name} can get to, not {count}"
                + f"; {self.left_out or 'touch more points, well within its reach'}" * bool(touched)
            )
        self.joints, self.places = joints[chosen], places[chosen]

    def program(self) -> str:
        """It stops at each pose for long enough to read an instrument."""
        units = Units().joints(self._model.prismatic)
        names = [f"pose_{number}" for number in range(1, len(self.joints) + 1)]
        lines = ["# The poses to measure for `arm calibrate`.", "format: 1"]
        lines += ["units: {length: mm, angle: deg}", "variables: {pause: 2}", "points:"]
        for name, q in zip(names, (self.joints / units).round(5).tolist(), strict=True):
            lines.append("  " + in_flow(name, {"joints": q}))
        steps: list[dict[str, object]] = []
        for name in names:
            steps += [
                {"move_free": {"to": name, "speed": 25}},
                {"message": name},
                {"wait": "pause"},
            ]
        steps.append({"move_free": {"to": "home", "speed": 25}})
        return "\n".join([*lines, *in_block("steps", steps), ""])

    def _why_not(self, missed: list[Array]) -> str:
        places = " or ".join(",".join(f"{1000 * x:g}" for x in each) for each in missed)
        return (
            f"no pose is above {places}. There {self._model.tip} is out of reach, or something "
            "would be hit. If fingers or a tool do the touching, name them with --tip or --tool"
        )

    def _candidates(self, count: int, touched: Sequence[Array]) -> tuple[Array, Array]:
        model, wanted = self._model, 300 + 10 * count
        lower, upper = sampling_range(model.lower, model.upper)
        lower, upper = lower + _MARGIN * (upper - lower), upper - _MARGIN * (upper - lower)
        turning = ~model.prismatic  # a second turn tells nothing new
        lower = np.where(turning, np.maximum(lower, np.minimum(model.home, upper) - np.pi), lower)
        upper = np.where(turning, np.minimum(upper, np.maximum(model.home, lower) + np.pi), upper)
        units, found = Units().joints(model.prismatic), {}
        for attempt in range(5 * wanted):
            q, place = self._random.uniform(lower, upper), np.full(3, np.nan)
            if touched:
                place = touched[attempt % len(touched)]
            for each in self._above(place, q) if touched else [q]:
                each = (each / units).round(3 if touched else 1) * units
                if (lower <= each).all() and (each <= upper).all() and self._is_clear(each):
                    found[(each / units).round().tobytes()] = np.concatenate([each, place])
            if len(found) >= wanted:
                break
        rows = np.reshape(list(found.values()), (-1, len(units) + 3))
        return rows[:, :-3], rows[:, -3:]

    def _above(self, place: Array, seed: Array) -> list[Array]:
        """Joints near `seed`, or with six of them at any tilt, that put the point above a place."""
        model, random = self._model, self._random
        kinematics = self._planner.tool_kinematics(pose_from_rpy(self._point))
        up = kinematics.frames(model.home)[model.root][:3, 2]
        pose = pose_from_rpy(place + STAND_OFF * up, random.uniform(-np.pi, np.pi, 3))
        if len(seed) < 6:
            rows = kinematics.ik_all(pose, seed, position_only=True)[:4]
        else:
            pose = turned_to(pose, model.tool_axis, random.normal(0, 0.7, 3) - up)
            rows = kinematics.ik_all(pose, seed)[:4]
        least = np.cos(_MOST_TILT)
        return [q for q in rows if -up @ kinematics.fk(q)[:3, :3] @ model.tool_axis > least]

    def _is_clear(self, q: Array) -> bool:
        """By a margin, but for pairs that are as close at home."""
        return not any(world.contact(q) for world in self._worlds) and self._near(q) <= self._close

    def _near(self, q: Array) -> set[tuple[str, str]]:
        contacts = (each for world in self._worlds for each in world.clearances(q, _CLEARANCE))
        return {(each.first, each.second) for each in contacts}

    def _most_telling(self, joints: Array, places: Array) -> Iterator[int]:
        """One by one, the pose that most lowers the error to be expected all over the ranges."""
        linkage = Linkage(self._model, self._point)
        drawn = np.zeros(linkage.size)
        points, rows = linkage.points(joints, drawn)
        seen = np.where(np.isnan(places), points, places - places[:1])
        rows[..., FRAME] = moved(seen, np.eye(4), drawn[FRAME])[1]
        sizes = np.minimum(linkage.plausible, 0.05)
        rows *= sizes / _NOISE
        touches = not np.isnan(places).all()
        effects = linkage.points(linkage.everywhere, drawn)[1] * sizes if touches else rows
        effects = effects.reshape(-1, len(sizes))
        weights, covariance = effects.T @ effects, np.eye(len(sizes))
        left = np.ones(len(joints), bool)
        while left.any():
            spread = rows @ covariance
            gains = np.linalg.solve(np.eye(3) + spread @ rows.transpose(0, 2, 1), spread)
            best = int(np.where(left, (gains * (spread @ weights)).sum(axis=(1, 2)), -1).argmax())
            left[best] = False
            if self._can_get_to(joints[best]):
                covariance -= spread[best].T @ gains[best]
                yield best

    def _tour(self, joints: Array, left: list[int]) -> list[int]:
        """Always to the nearest of those that are left."""
        order, here = [], self._model.home
        while left:
            times = np.abs((joints[left] - here) / self._model.max_velocity).max(axis=1)
            order.append(left.pop(int(times.argmin())))
            here = joints[order[-1]]
        return order

    def _can_get_to(self, q: Array) -> bool:
        try:
            self._planner.plan(self._model.home, [FreeMove(q)])
        except MoveError:
            return False
        return True
