"""Draw a circle with each position loop, and see how closely the tool follows.

python examples/04_circle.py
"""

import math

from arm_analysis import Summary
from arm_controller import Arm
from arm_description.poses import pose_from_rpy

for loop in ("fuzzy", "pid"):
    with Arm.simulated("industrial6", loop=loop) as arm:
        arm.move_joint(pose_from_rpy((0.45, 0.0, 0.35), (math.pi, 0.0, 0.0)), speed=0.5)
        summary = Summary(arm.model)
        arm.watch(summary)
        arm.move_circle(centre=(0.4, 0.0, 0.35), axis=(0, 0, 1), angle=2 * math.pi, speed=0.1)
        print(f"{loop}: within {1000 * summary.peak_path_error:.2f} mm of the command")
