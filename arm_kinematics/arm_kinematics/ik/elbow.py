"""The shoulder and elbow flags of a small arm with no closed form: planar, SCARA or hobby."""

from itertools import pairwise

import numpy as np

from arm_description.model import Array
from arm_kinematics.forward import ForwardKinematics
from arm_kinematics.ik.posture import Configuration

_MOST_JOINTS = 5  # with more, two flags no longer tell the branches apart


class Elbow:
    """It is the second of the first two neighbours that turn about parallel axes, set apart."""

    def __init__(self, kinematics: ForwardKinematics) -> None:
        self._kinematics, model = kinematics, kinematics.model
        self._joints = list(map(model.joint, model.joint_names))
        frames = kinematics.frames(model.home)
        axes = [frames[joint.child][:3, :3] @ joint.axis for joint in self._joints]
        origins = [frames[joint.child][:3, 3] for joint in self._joints]
        hinges = [
            i
            for i, (a, b) in enumerate(pairwise(axes))
            if abs(a @ b) > 0.999
            and not model.prismatic[i : i + 2].any()
            and np.linalg.norm(np.cross(a, origins[i + 1] - origins[i])) > 0.01 * kinematics.reach
        ]
        self._shoulder = hinges[0] if hinges and len(axes) <= _MOST_JOINTS else None
        if self._shoulder is None:
            return
        self._wrist = model.tip
        if self._shoulder + 1 in hinges:
            self._wrist = self._joints[self._shoulder + 2].child
        up, axis = frames[model.root][:3, 2], axes[self._shoulder]
        # Seen from above, as in the textbooks, a positive bend puts the elbow down. Seen from the
        # side, the arm at home is at its front.
        ahead = frames[model.tip][:3, 3] - origins[0]
        left = -up if abs(axis @ up) > 0.7 else np.cross(up, ahead)
        self._sense = 1.0 if axis @ left >= 0 else -1.0
        upright = not model.prismatic[0] and abs(axes[0] @ up) > 0.7 > abs(axis @ up)
        self._has_turret = self._shoulder == 1 and upright

    def configuration(self, q: Array) -> Configuration:
        if self._shoulder is None:
            return Configuration()
        frames, (upper, fore) = self._kinematics.frames(q), self._joints[self._shoulder :][:2]
        shoulder, elbow, wrist = (
            frames[link][:3, 3] for link in (upper.child, fore.child, self._wrist)
        )
        left = self._sense * frames[upper.child][:3, :3] @ upper.axis
        side = 0
        if self._has_turret:
            ahead = np.cross(left, frames[self._kinematics.model.root][:3, 2])
            side = 1 if (wrist - frames[self._joints[0].child][:3, 3]) @ ahead > -1e-12 else -1
        bend = np.cross(elbow - shoulder, wrist - elbow) @ left * (side or 1)
        return Configuration(side, 1 if bend > -1e-12 else -1)
