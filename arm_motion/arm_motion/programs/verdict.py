"""What a program that can be planned may still meet: weak motors, and what was not checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from arm_description.dynamics import Dynamics
from arm_description.estimation.estimates import ACCELERATIONS, is_estimated
from arm_description.model import ArmModel
from arm_description.tree import axes_between
from arm_motion.programs.items import Motion
from arm_motion.programs.program import Program
from arm_motion.programs.schema import MoveSection
from arm_motion.programs.step import Step

_LOOKS = 200  # at most, in each motion
_NAMED = 8  # links
_ESTIMATED_TIME = (
    "The cycle time rests on estimated accelerations, and may be far off: "
    "state each joint's `acceleration` in an arm file."
)


@dataclass(frozen=True)
class Overload:
    """The most that gravity asks of a joint whose motor is not rated for it."""

    step: Step
    joint: str
    needs: float
    rated: float
    peak: float
    unit: str

    def __str__(self) -> str:
        return cannot_hold(self.joint, self.needs, self.rated, self.peak, self.unit)


def cannot_hold(joint: str, needs: float, rated: float, peak: float, unit: str) -> str:
    """The words of a verdict, and of the controller's fault."""
    when = " for long" if needs < peak else ""
    return (
        f"the motor of {joint} cannot hold the arm{when}: "
        f"the joint needs {needs:.3g} {unit}, and gets {rated:.3g}, or {peak:.3g} at its peak"
    )


def find_overloads(model: ArmModel, loads: Mapping[Motion, float]) -> list[Overload]:
    """The worst of each joint, given the kilograms that each motion carries.

    Only a motor that an arm file states can have one.
    """
    if not model.weak_joints:
        return []
    dynamics, worst = Dynamics(model), dict[int, tuple[float, Step]]()
    for motion, mass in loads.items():
        dynamics.set_payload(mass)
        times = np.linspace(0.0, motion.duration, min(2 + int(20 * motion.duration), _LOOKS))
        needs = np.abs([dynamics.holding(q) for q in motion.trajectory.sample(times)[0]])
        for j, row in enumerate(needs.argmax(axis=0)):
            if needs[row, j] > (worst[j][0] if j in worst else model.rated_torque[j]):
                worst[j] = needs[row, j], motion.step_at(times[row])
    units = np.where(model.prismatic, "N", "N m")
    return [
        Overload(
            step, model.joint_names[j], most, model.rated_torque[j], model.peak_torque[j], units[j]
        )
        for j, (most, step) in sorted(worst.items())
    ]


def not_checked(
    model: ArmModel, program: Program, undriven: Sequence[str] = (), left_at: float | None = None
) -> str:
    """What a verdict on this program must add, or nothing. A dry run gives the last two."""
    parts = []
    if guessed := _moving(model, model.estimated_shapes):
        parts.append(
            f"the real shapes of {guessed}, which the arm's files lack; estimates stood in for "
            "them against obstacles and the floor, and nothing against other links"
        )
    if lost := _moving(model, model.lost_meshes):
        parts.append(f"the missing meshes of {lost}")
    tools = [program.document.value.tool, *(getattr(s.value, "tool", None) for s in program.steps)]
    if any(tool is not None and not isinstance(tool, str) for tool in tools):
        parts.append("the tool, of which only the point is known")
    if not model.floor:
        parts.append("the floor, which the arm file drops")
    if undriven:
        parts.append(f"the wait for {', '.join(undriven)}, which nothing in the cell drives")
    if left_at is not None:
        parts.append(f"what comes after {left_at:.0f} s, when it was still in a loop")
    sentences = [f"Not checked: {'; '.join(parts)}."] if parts else []
    if has_moves(program) and is_estimated(model, ACCELERATIONS):
        sentences.insert(0, _ESTIMATED_TIME)
    return " ".join(sentences)


def has_moves(program: Program) -> bool:
    return any(isinstance(s.value, MoveSection) or s.kind == "follow" for s in program.steps)


def _moving(model: ArmModel, links: frozenset[str]) -> str:
    names = [
        link for link in model.links if link in links and axes_between(model, model.root, link)
    ]
    return ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)
