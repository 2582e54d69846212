"""Follow a seam at a steady speed, with the torch switched by a digital output.

python examples/03_weld_seam.py
"""

import math

import numpy as np

from arm_controller import Arm, Telemetry
from arm_description.poses import pose_from_rpy
from arm_motion import ArcMove, LineMove

TORCH, SPEED = 0, 0.04  # the output's line; m/s


def at(x: float, y: float) -> np.ndarray:
    return pose_from_rpy((x, y, 0.3), (math.pi, 0.0, 0.0))


with Arm.simulated("industrial6") as arm:
    arm.move_joint(at(0.38, -0.1), speed=0.5)
    batches: list[Telemetry] = []
    arm.watch(batches.append)
    arm.set_output(TORCH, True)
    arm.move(
        LineMove(at(0.44, -0.1), SPEED, blend=0.002),
        ArcMove(at(0.49, -0.05), at(0.44, 0.0), SPEED, blend=0.002),
        LineMove(at(0.38, 0.0), SPEED),
    )
    arm.set_output(TORCH, False)

    tip = arm.kinematics.fk(Telemetry.join(batches).position[::100])[:, :3, 3]
    speeds = 1000 * np.linalg.norm(np.diff(tip, axis=0), axis=1)[3:-3] / 0.1
    print(f"Along the seam the torch ran at {speeds.min():.0f} to {speeds.max():.0f} mm/s")
