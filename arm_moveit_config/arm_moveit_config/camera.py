"""Where RViz must look to show all of an arm, whatever its size and wherever it stands."""

from itertools import takewhile

import numpy as np

from arm_description.model import ArmModel
from arm_kinematics import Kinematics


def camera(model: ArmModel) -> tuple[float, dict[str, float]]:
    """The distance, and the focal point in the root."""
    foot = np.eye(4)
    for joint in takewhile(lambda joint: joint.kind == "fixed", model.chain()):
        foot = foot @ joint.origin
    reach = float(Kinematics(model).reach)
    focus = (foot @ (0, 0, 0.4 * reach, 1))[:3].round(2) + 0.0  # no negative zero
    return round(2.5 * reach, 1), dict(zip("XYZ", focus.tolist(), strict=True))
