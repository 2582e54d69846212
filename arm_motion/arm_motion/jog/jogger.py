"""The jogger: lay out a command's course, find what is in its way, and brake in time."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from arm_description.model import Array
from arm_kinematics.errors import InputError
from arm_kinematics.inputs import as_joints
from arm_motion.jog.braking import Brakes, Braking
from arm_motion.jog.course import Course, Navigator
from arm_motion.jog.guards import Blocked, Guards
from arm_motion.jog.request import HOLD_TIME, STILL, JogSpec, checked
from arm_motion.moves import JointJog, ToolJog
from arm_motion.plan import LIMIT_SHARE
from arm_motion.planner import Planner
from arm_motion.timing.profiles import on_grid

SAME_STATE = 1e-9  # rad or m, and per second


@dataclass(frozen=True, eq=False)
class Jog:
    """A `Trajectory` that ends at rest.

    Attributes:
        duration: In seconds: a whole number of setpoint periods, or zero if nothing moves.
        blocked: What makes it stop short of the command, if anything does.
    """

    duration: float
    blocked: Blocked | None
    _course: Course = field(repr=False)
    _braking: Braking = field(repr=False)
    _offset: float = field(default=0.0, repr=False)  # of its time 0, on the braking's clock
    _stepping: bool = field(default=False, repr=False)  # will it cover its request's step?

    @property
    def end(self) -> Array:
        """The joints at rest."""
        return self._course.path.values(self._braking.end)[0]

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Positions and velocities, each (len(times), n). Times past the end give the end."""
        times = np.asarray(times, dtype=float)
        places, rates = self._clock(times)
        positions, slopes, _ = self._course.path.at(places)
        return positions, slopes * rates[:, None]

    def _clock(self, times: Array) -> tuple[Array, Array]:
        return self._braking.clock(np.where(times < self.duration, self._offset + times, np.inf))


class Jogger:
    """Plans jogs for a planner's arm, among its obstacles. It keeps no state between plans."""

    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._model = planner.model
        self._navigator = Navigator(planner)
        self._guards = Guards(planner)

    def plan(
        self,
        command: JointJog | ToolJog | None,
        start: tuple[ArrayLike, ArrayLike],
        previous: Jog | None = None,
        at: float = 0.0,
        late: float = 0.0,
    ) -> Jog:
        """Obey a command for `HOLD_TIME`, or for its step, and stop. A zero command stops at once.

        Where the joints cannot move the tool as fast as asked, it goes the same way more slowly.

        Args:
            start: The joints' positions and velocities.
            previous: The jog that this one replaces. It carries the commanded pose, the rest of an
                unfinished step, and a way to stop that is known to be clear.
            at: The time in `previous` that `start` is from.
            late: How much of its `HOLD_TIME` has gone by at the start. A step is always whole.

        Raises:
            ArmError: The command or the start is malformed.
        """
        request = None if command is None else checked(command, self._planner)
        joints = as_joints(start[0], self._model.joint_names, "the start's positions")
        velocities = as_joints(start[1], self._model.joint_names, "the start's velocities")
        for name, time in ("at", at), ("late", late):
            if not time >= 0:
                raise InputError(f"{name} must be a time of zero or more, not {time}")
        if previous is not None and not _passes(previous, at, joints, velocities):
            previous = None

        blocked = None
        if request is not None and (request.step or late < HOLD_TIME):
            course = self._course(request, joints, velocities, previous, at)
            braking, blocked = self._braking(course, HOLD_TIME - late)
            if braking is not None:
                return _jog(course, braking, 0.0, blocked, stepping=blocked is None)
        if previous is not None:
            return self._cut_short(previous, at, blocked)
        return self._halt(joints, velocities, blocked)

    def warm_up(self) -> None:
        """Load the compiled code, or compile it on first use, so that no later jog waits."""
        self._planner.warm_up()  # which takes in our kernels, as they have been imported

    def _course(
        self, request: JogSpec, joints: Array, velocities: Array, previous: Jog | None, at: float
    ) -> Course:
        tool = None
        if previous is not None:
            old = previous._course
            (place,), (rate,) = previous._clock(np.array([at]))
            unfinished = old.request.step if previous._stepping and rate else None
            if request.step and unfinished and request.continues(old.request):
                request = request._replace(step=request.step + unfinished - old.progress_at(place))
            if np.array_equal(request.tool, old.request.tool) and (state := old.tool_at(place)):
                tool = state[0], rate * state[1]
        if request.frame == "joints":
            return self._navigator.joint_course(request, joints, velocities)
        return self._navigator.tool_course(request, joints, velocities, tool)

    def _braking(self, course: Course, hold: float) -> tuple[Braking | None, Blocked | None]:
        """How to stop where the command ends, or before what is in the way; None if too late."""
        if len(course.joints) < 2:
            return None, self._guards.barrier(course, math.inf).blocked
        brakes, step = Brakes(course, self._model.max_acceleration), course.request.step
        held = brakes.starting_at(HOLD_TIME if step else hold)
        end, blocked = self._guards.barrier(course, course.time_at(step) if step else held.end)
        return held if end == held.end else brakes.ending_at(end), blocked

    def _cut_short(self, jog: Jog, at: float, blocked: Blocked | None) -> Jog:
        """What is left of a jog if it brakes from the time `at` on."""
        course, braking = jog._course, jog._braking
        now = jog._offset + at if at < jog.duration else math.inf
        if now < braking.start:
            sooner = Brakes(course, self._model.max_acceleration).starting_at(now)
            braking = sooner if sooner.end < braking.end else braking
        return _jog(course, braking, now, blocked)

    def _halt(self, joints: Array, velocities: Array, blocked: Blocked | None) -> Jog:
        """Stop a motion of unknown course as soon as can be: straight on, in joint space.

        This one parabola ends on a setpoint, so the DSP's cubics follow it exactly.
        """
        time = on_grid((np.abs(velocities) / (LIMIT_SHARE * self._model.max_acceleration)).max())
        request = JogSpec("joints", velocities, velocities, np.eye(4), None)
        nodes = np.array([joints, joints + time * velocities])
        course = Course(request, time, nodes, np.array([velocities] * 2), np.zeros(2))
        jog = _jog(course, Braking(0.0, time), 0.0, blocked)
        return jog if np.abs(velocities).max() > STILL else replace(jog, duration=0.0)


def _jog(
    course: Course, braking: Braking, offset: float, blocked: Blocked | None, stepping: bool = False
) -> Jog:
    left = braking.start + braking.duration - offset
    return Jog(on_grid(left) if left > 0 else 0.0, blocked, course, braking, offset, stepping)


def _passes(jog: Jog, at: float, joints: Array, velocities: Array) -> bool:
    """Whether a jog is in this state at this time, which it is not if something else has moved."""
    state = np.concatenate(jog.sample(np.array([at])))
    if state.shape[1] != len(joints):
        return False
    return bool(np.abs(state - [joints, velocities]).max() < SAME_STATE)
