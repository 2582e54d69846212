"""A jog command, checked and turned into arrays."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arm_description.cell.model import WORLD, Cell
from arm_description.errors import suggest
from arm_description.model import Array
from arm_kinematics.errors import InputError
from arm_kinematics.inputs import as_joints, as_vector
from arm_motion.moves import JointJog, ToolJog
from arm_motion.planner import Planner
from arm_motion.validation import placement

HOLD_TIME = 0.2  # s for which one command is obeyed
LONGEST_STEP = 600.0  # s
STILL = 1e-9  # rad/s or m/s


class JogSpec(NamedTuple):
    """A checked command that asks for some motion."""

    frame: str  # "joints", "base" or "tool"
    velocity: Array  # of the joints, or the twist with its linear part first
    gauge: Array  # `gauge @ velocity` is the speed along the step
    tool: Array  # (4, 4) in the tip
    step: float | None

    @property
    def speed(self) -> float:
        """Along the step."""
        return float(self.gauge @ self.velocity)

    def continues(self, other: "JogSpec") -> bool:
        """Whether the two go the same way, at whatever speeds."""
        return (
            self.frame == other.frame
            and np.array_equal(self.tool, other.tool)
            and np.allclose(self.velocity / self.speed, other.velocity / other.speed)
        )


def checked_form(command: JointJog | ToolJog, joint_names: tuple[str, ...]) -> JointJog | ToolJog:
    """The same command with arrays in it, or an `InputError`."""
    if not isinstance(command, JointJog | ToolJog):
        raise InputError(f"{command!r:.60} is neither a JointJog nor a ToolJog")
    step = command.step
    if step is not None and not (isinstance(step, Real) and 0 <= step < math.inf):
        raise InputError(f"a jog's step is a distance of zero or more, not {step!r:.40}")
    if isinstance(command, JointJog):
        return JointJog(_joint_velocities(command.velocities, joint_names), step)
    if command.frame not in ("base", "tool"):
        raise InputError(f"a jog's frame is 'base' or 'tool', not {command.frame!r:.40}")
    linear = as_vector(command.linear, "xyz", "linear")
    angular = as_vector(command.angular, "xyz", "angular")
    return ToolJog(linear, angular, command.frame, placement(command.tool, "tool"), step)


def in_base(
    command: JointJog | ToolJog, cell: Cell, frame_pose: Callable[[str], Array]
) -> JointJog | ToolJog:
    """A jog along the axes of a cell's frame, as one along the base's. Any other stays as it is."""
    if not isinstance(command, ToolJog) or str(command.frame) not in (*cell.frames, WORLD):
        return command
    axes = frame_pose(command.frame)[:3, :3]
    linear, angular = (
        axes @ as_vector(getattr(command, n), "xyz", n) for n in ("linear", "angular")
    )
    return replace(command, linear=linear, angular=angular, frame="base")


def checked(command: JointJog | ToolJog, planner: Planner) -> JogSpec | None:
    """The command as a request; None if it asks the arm to stand still."""
    command = checked_form(
        in_base(command, planner.state.cell, planner.frame_pose), planner.model.joint_names
    )
    if isinstance(command, JointJog):
        frame, tool = "joints", np.eye(4)
        velocity = leading = np.asarray(command.velocities, float)
        speed = np.abs(leading).max()
    else:
        frame, tool = command.frame, planner.tool_offset(command.tool)
        velocity = np.append(command.linear, command.angular)
        leading = velocity * ([1, 1, 1, 0, 0, 0] if np.linalg.norm(velocity[:3]) > STILL else 1)
        speed = np.linalg.norm(leading)

    step = command.step
    if speed <= STILL or step == 0:
        return None
    if step is not None and step > speed * LONGEST_STEP:
        raise InputError(f"at that speed the step would take over {LONGEST_STEP:.0f} s")
    return JogSpec(frame, velocity, leading * speed / (leading @ leading), tool, step)


def _joint_velocities(velocities: ArrayLike | Mapping[str, float], names: tuple[str, ...]) -> Array:
    if isinstance(velocities, Mapping):
        for name in velocities:
            if name not in names:
                raise InputError(f"there is no joint {name!r}; {suggest(str(name), names)}")
        velocities = [velocities.get(name, 0.0) for name in names]
    return as_joints(velocities, names, "velocities").copy()
