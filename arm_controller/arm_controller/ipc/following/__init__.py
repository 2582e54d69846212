"""Follows the joint trajectories of other planners, by the rules of FollowJointTrajectory."""

from arm_controller.ipc.following.follower import Following, ToleranceError, warm_up
from arm_controller.ipc.following.goal import Goal, Tolerance, TrajectoryPoint

Point = TrajectoryPoint  # its released name
__all__ = ["Following", "Goal", "Point", "Tolerance", "ToleranceError", "warm_up"]
