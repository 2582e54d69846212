"""Pick a part up and put it down, in simulation and faster than real time.

python examples/02_pick_and_place.py
"""

import math

from arm_controller import Arm
from arm_description.poses import pose_from_rpy
from arm_motion import LineMove

DOWN = (math.pi, 0.0, 0.0)


def carry(arm: Arm) -> None:
    pick, above_pick = (pose_from_rpy((0.42, 0.18, z), DOWN) for z in (0.25, 0.38))
    place, above_place = (pose_from_rpy((0.42, -0.18, z), DOWN) for z in (0.25, 0.38))
    arm.move_joint(above_pick, speed=0.5)
    arm.move_line(pick, speed=0.15)
    arm.grip("close")
    arm.set_payload(1.0)
    # Given together, moves are all checked first, and blend into each other with no stop.
    arm.move(
        LineMove(above_pick, 0.25, blend=0.04),
        LineMove(above_place, 0.25, blend=0.04),
        LineMove(place, 0.15),
    )
    arm.grip("open")
    arm.set_payload(0.0)


if __name__ == "__main__":
    # For the arm of `arm up`, use Arm.connect() and run this with `arm exec python`.
    with Arm.simulated("industrial6") as arm:
        carry(arm)
        print("The part is at", (1000 * arm.pose[:3, 3]).round(), "mm")
