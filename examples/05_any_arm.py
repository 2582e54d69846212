"""One script for any arm: a square round the place where its tool rests at home.

python examples/05_any_arm.py [ARM], where ARM is a bundled name or your own file
"""

import sys

import numpy as np

from arm_controller import Arm

SIDE = 0.03  # m

with Arm.simulated(sys.argv[1] if sys.argv[1:] else "desktop6") as arm:
    home = arm.pose
    for corner in [(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)]:
        target = home.copy()
        target[:2, 3] += SIDE / 2 * np.array(corner)
        arm.move_line(target, speed=0.05)
    miss = 1000 * np.linalg.norm((arm.pose - target)[:3, 3])
    print(f"{arm.model.name} closed the square to within {miss:.1f} mm")
