"""Ask IK for a pose and move there, with nothing but rclpy and standard messages.

While `arm up` runs:  arm exec python examples/01_move_to_pose.py [X Y Z, in mm]
"""

import sys
from typing import Any

import rclpy
from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import Point, Pose, Quaternion
from moveit_msgs.msg import MoveItErrorCodes
from moveit_msgs.srv import GetPositionIK
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future
from rclpy.utilities import remove_ros_args
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

POINTING_DOWN = Quaternion(x=1.0, y=0.0, z=0.0, w=0.0)


def answer(node: Node, future: Future) -> Any:
    rclpy.spin_until_future_complete(node, future, timeout_sec=30.0)
    return future.result() or sys.exit("The arm did not answer.")


def solve(node: Node, pose: Pose) -> dict[str, float]:
    """The arm's joint positions, nearest to the present ones, that put the tip at `pose`."""
    client = node.create_client(GetPositionIK, "arm_kinematics/compute_ik")
    if not client.wait_for_service(timeout_sec=10.0):
        sys.exit("No arm was found. Start one with `make run` or `arm up`.")
    request = GetPositionIK.Request()
    request.ik_request.group_name = "arm"
    request.ik_request.pose_stamped.pose = pose
    request.ik_request.avoid_collisions = True
    response = answer(node, client.call_async(request))
    if response.error_code.val != MoveItErrorCodes.SUCCESS:
        sys.exit(f"No solution: {response.error_code.message}")
    # The solution is the whole robot's state, and the gripper has an action of its own.
    state = response.solution.joint_state
    return {n: q for n, q in zip(state.name, state.position, strict=True) if "gripper" not in n}


def move(node: Node, joints: dict[str, float], seconds: int) -> None:
    client = ActionClient(node, FollowJointTrajectory, "arm_controller/follow_joint_trajectory")
    client.wait_for_server(timeout_sec=10.0)
    rest = [0.0] * len(joints)
    point = JointTrajectoryPoint(velocities=rest, accelerations=rest)
    point.positions = list(joints.values())
    point.time_from_start = Duration(sec=seconds)
    trajectory = JointTrajectory(joint_names=list(joints), points=[point])
    goal = answer(node, client.send_goal_async(FollowJointTrajectory.Goal(trajectory=trajectory)))
    if not goal.accepted:
        sys.exit("The controller rejected the goal. Its log says why.")
    outcome = answer(node, goal.get_result_async())
    if outcome.status != GoalStatus.STATUS_SUCCEEDED:
        sys.exit(f"The move failed: {outcome.result.error_string}")


def main() -> None:
    rclpy.init()
    node = Node("move_to_pose")
    x, y, z = (float(mm) / 1000 for mm in remove_ros_args()[1:] or (400, 150, 350))
    joints = solve(node, Pose(position=Point(x=x, y=y, z=z), orientation=POINTING_DOWN))
    for name, position in joints.items():
        print(f"{name} {position:10.6f} rad")
    move(node, joints, seconds=2)
    print("SUCCEEDED")
    rclpy.shutdown()


if __name__ == "__main__":
    main()
