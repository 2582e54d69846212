"""Motors that move more than one joint: a differential, a belt past an elbow, a parallelogram."""

import numpy as np

from arm_description.estimation.estimates import Estimates
from arm_description.files.arm_file import ArmFile
from arm_description.files.documents import Document
from arm_description.model import ArmModel, Array
from arm_description.variations import require_joints

_WORST_CONDITION = 1e4


def coupling_matrix(model: ArmModel, document: Document[ArmFile] | None) -> Array | None:
    """A row for each motor, which has its joint's name. One that is not stated moves that alone."""
    if not (document and (stated := document.value.coupling)):
        return None
    names = model.joint_names
    require_joints(model, stated, document, "coupling")
    matrix = np.eye(len(names))
    for motor, shares in stated.items():
        require_joints(model, shares, document, "coupling", motor)
        matrix[names.index(motor)] = [shares.get(name, 0.0) for name in names]
    _, sizes, ways = np.linalg.svd(matrix)
    if sizes[-1] * _WORST_CONDITION <= sizes[0]:
        free = " and ".join(np.array(names)[abs(ways[-1]) > 0.01])
        cause = f"with this coupling, {free} could move while every motor stands still"
        raise document.error(cause, "coupling")
    return matrix


def doubt_motor_speeds(model: ArmModel, estimates: Estimates) -> None:
    """The joints' limits hold all at once, so a motor may be asked for the sum of its joints'."""
    needs = model.max_motor_velocity
    for name, drive, need, own in zip(
        model.joint_names, model.drives, needs, model.max_velocity, strict=True
    ):
        if need > own and (share := need * drive.gear / drive.rated_speed) > 1.001:
            estimates.doubt(
                f"The joints that the motor of {name} moves ask {share:.0%} of its rated speed "
                "together. Lower their `speed`, or state its `rated_rpm`."
            )
