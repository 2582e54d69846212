"""Why a branch may not be used: the first rule that it breaks, as an error."""

from typing import TYPE_CHECKING

import numpy as np

from arm_description.model import ArmModel, Array
from arm_kinematics.errors import IKError, InCollision, OutOfRange, StepTooLarge
from arm_kinematics.ik.tolerant import Query

if TYPE_CHECKING:
    from arm_kinematics.collision import Collisions

RULE_ORDER = OutOfRange.rule, StepTooLarge.rule, InCollision.rule


def exclusion(
    model: ArmModel, query: Query, q: Array, collisions: "Collisions | None"
) -> IKError | None:
    """Of several joints that break a rule, it names the worst."""
    units = query.solver.arm["chain"]["unit"][0, : len(q)]
    excess = np.maximum(model.lower - q, q - model.upper) / units
    if excess[i := excess.argmax()] > 0:
        figures = float(q[i]), float(model.lower[i]), float(model.upper[i])
        return OutOfRange(model.joint_names[i], *figures, bool(model.prismatic[i]))

    steps, allowed = abs(q - query.seed), query.rules["max_step"][0, : len(q)]
    i = (steps - allowed).argmax()
    if steps[i] > allowed[i]:
        name, sliding = model.joint_names[i], bool(model.prismatic[i])
        return StepTooLarge(name, float(steps[i]), float(allowed[i]), sliding)

    if collisions and (contact := collisions.contact(q)):
        return InCollision(contact.first, contact.second)
    return None
