"""Find where a jog's course must end: at a joint's limit, a singularity or an obstacle.

Each guard objects only to coming closer, so the arm can always leave what stopped it.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from arm_description.model import Array
from arm_kinematics.collision import scene_of
from arm_kinematics.differential import dimensionless, singular_values
from arm_motion.jog.course import Course
from arm_motion.jog.tracking import NO_FREEDOM, SINGULAR
from arm_motion.paths.checks import COLLISION_STEP, COLLISION_TRAVEL, amount, first_hit, stretch
from arm_motion.paths.escape import ROUNDING as TOUCHING
from arm_motion.planner import Planner

RANGE_MARGIN = 0.002  # rad
SLIDE_MARGIN = 0.0005  # m
CLEARANCE = 0.002  # m
LAST_RESORT = 0.0002  # m that is kept at every instant, or half of what there was at the start
NEAR_SINGULAR = 0.01  # the Jacobian's least singular value, with lengths in units of the reach
SINGULAR_STEP = 0.01  # rad of any joint between checks
GRAZING = 0.01  # a slope so shallow, as along a part's skin, may use four fifths of a margin
ROUNDING = 1e-9


@dataclass(frozen=True)
class Blocked:
    """What stops a jog.

    Attributes:
        cause: The kind of thing.
        subject: The joint, the kind of singularity, or the obstacle or link that is in the way.
        text: The same as a sentence.
    """

    cause: Literal["range", "singularity", "reach", "collision"]
    subject: str
    text: str

    def __str__(self) -> str:
        return self.text


class Barrier(NamedTuple):
    """The time along a course beyond which it may not be followed."""

    time: float
    blocked: Blocked | None


class Guards:
    """The guards of one arm among its obstacles."""

    def __init__(self, planner: Planner) -> None:
        self._model = model = planner.model
        self._kinematics = planner.kinematics
        self._collisions = planner.collisions
        margin = np.where(model.prismatic, SLIDE_MARGIN, RANGE_MARGIN)
        self._lower, self._upper = model.lower + margin, model.upper - margin
        self._units = planner.kinematics.chain["unit"][0, : len(margin)]

    def barrier(self, course: Course, end: float) -> Barrier:
        """The first thing in the way before the time `end`; or else `end`, with nothing."""
        barrier = Barrier(min(end, course.times[-1]), None)
        if end > barrier.time and course.ending in (SINGULAR, NO_FREEDOM):
            barrier = Barrier(barrier.time, self._dead_end(course))
        for guard in (self._range, self._singularity, self._collision):
            if barrier.time > 0:
                found = guard(course, barrier.time)
                barrier = found if found and found.time < barrier.time else barrier
        return barrier

    def _range(self, course: Course, end: float) -> Barrier | None:
        model, joints = self._model, course.joints
        lower = np.minimum(self._lower, np.maximum(joints[0] - ROUNDING, model.lower))
        upper = np.maximum(self._upper, np.minimum(joints[0] + ROUNDING, model.upper))
        room = np.minimum(
            joints - np.minimum(lower, joints[0]), np.maximum(upper, joints[0]) - joints
        )
        outside = np.flatnonzero(room.min(axis=1) < -1e-12)
        if not outside.size:
            return None
        node = outside[0]
        before, after = room[node - 1], room[node]
        share, joint = min(
            (before[j] / (before[j] - after[j]), j) for j in np.flatnonzero(after < 0).tolist()
        )
        name, high = model.joint_names[joint], joints[node, joint] > upper[joint]
        limit = amount(model, joint, (model.upper if high else model.lower)[joint])
        text = f"{name} is at its {'upper' if high else 'lower'} limit of {limit}"
        return Barrier(course.period * (node - 1 + max(share, 0.0)), Blocked("range", name, text))

    def _singularity(self, course: Course, end: float) -> Barrier | None:
        if course.tool_nodes is None:
            return None
        steps = (np.abs(np.diff(course.joints, axis=0)) / self._units).max(axis=1)
        times, spacing = _spread(course, steps / SINGULAR_STEP, end)
        joints = course.path.values(times)
        nearness = self._least_singular_value(joints)
        for row in np.flatnonzero(nearness[1:] < NEAR_SINGULAR):
            share = _share(nearness[row], nearness[row + 1], NEAR_SINGULAR, spacing * SINGULAR_STEP)
            if share is not None:
                time = times[row] + share * (times[row + 1] - times[row])
                return Barrier(time, self._singular(joints[row + 1]))
        return None

    def _collision(self, course: Course, end: float) -> Barrier | None:
        path = stretch(course.path, 0.0, end)
        if not (near := first_hit(self._collisions, path, CLEARANCE)):
            return None
        barrier = self._closing(course, near.s, end)
        # Something thin could pass between its samples.
        scene = scene_of(self._collisions)
        gaps = scene.gaps(course.joints[0], LAST_RESORT * 2)
        margins = np.where(gaps > TOUCHING, gaps / 2, -np.inf)
        hit = scene.first_hit(
            *path, scene.margins(LAST_RESORT)._replace(least=margins, most=margins)
        )
        if hit and not (barrier and barrier.time <= hit.s):
            return _hitting(hit.s, hit.first, hit.second)
        return barrier

    def _closing(self, course: Course, clear_until: float, end: float) -> Barrier | None:
        tips = self._kinematics.fk(course.joints)[:, :3, 3]
        travel = np.linalg.norm(np.diff(tips, axis=0), axis=1) / COLLISION_TRAVEL
        swing = np.abs(np.diff(course.joints, axis=0)).max(axis=1) / COLLISION_STEP
        times, spacing = _spread(course, np.maximum(travel, swing), end)
        joints = course.path.values(times)
        for row in range(max(int(times.searchsorted(clear_until)), 1), len(joints)):
            if not (contacts := self._collisions.clearances(joints[row], CLEARANCE)):
                continue
            reach = CLEARANCE + 4 * COLLISION_TRAVEL
            before = {
                (c.first, c.second): c.distance
                for c in self._collisions.clearances(joints[row - 1], reach)
            }
            shares = {
                (contact.first, contact.second): _share(
                    before.get((contact.first, contact.second), reach),
                    contact.distance,
                    CLEARANCE,
                    spacing * COLLISION_TRAVEL,
                )
                for contact in contacts
            }
            if closing := [(share, pair) for pair, share in shares.items() if share is not None]:
                share, (link, other) = min(closing)
                time = times[row - 1] + share * (times[row] - times[row - 1])
                return _hitting(time, link, other)
        return None

    def _least_singular_value(self, joints: Array) -> Array:
        kinematics = self._kinematics
        jacobians = kinematics.jacobian(joints)[:, : 3 if kinematics.position_only else 6]
        return singular_values(dimensionless(jacobians, kinematics.reach, self._units), 6)[:, -1]

    def _dead_end(self, course: Course) -> Blocked:
        """Why the joints cannot carry the tool any further."""
        joints = course.joints[-1]
        regular = self._least_singular_value(joints[None])[0] > NEAR_SINGULAR
        if course.ending == NO_FREEDOM and (regular or self._lacks_turning(course)):
            text = f"with {len(joints)} joints, the arm cannot move its tool that way"
            return Blocked("reach", self._model.name, text)
        return self._singular(joints)

    def _lacks_turning(self, course: Course) -> bool:
        return self._kinematics.position_only and not course.request.velocity[:3].any()

    def _singular(self, joints: Array) -> Blocked:
        kind = self._kinematics.singularity(joints).kind
        if kind == "elbow":
            return Blocked(
                "reach", kind, "the arm is at the end of its reach; go back, or jog a joint"
            )
        name = "a singularity" if kind == "arm" else f"its {kind} singularity"
        return Blocked("singularity", kind, f"the arm is at {name}; go back, or jog a joint")


def _hitting(time: float, link: str, other: str) -> Barrier:
    return Barrier(time, Blocked("collision", other, f"{link} would hit {other}"))


def _spread(course: Course, needed: Array, end: float) -> tuple[Array, float]:
    """Times from 0 to `end`, and their spacing, given how many checks each period needs."""
    marks = np.append(0.0, np.cumsum(needed + 1e-12))
    total = float(np.interp(end, course.times, marks))
    count = max(math.ceil(total), 1)
    return np.interp(np.arange(count + 1) * (total / count), marks, course.times), total / count


def _share(before: float, after: float, margin: float, travel: float) -> float | None:
    """How much of a stretch, over which a distance goes from `before` to `after`, may be taken.

    None for all of it. Without the shallow slopes, rounding would stop a jog along a table top.
    """
    fall = before - after
    limit = margin if fall > GRAZING * travel else margin / 5
    if after >= limit or fall <= ROUNDING:
        return None
    return max(before - limit, 0.0) / fall
