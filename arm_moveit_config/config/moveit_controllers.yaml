# The controller node's two actions. Duration monitoring is off, because it would
# cancel a move that is paused or slowed by the speed override.
moveit_controller_manager: moveit_simple_controller_manager/MoveItSimpleControllerManager
moveit_simple_controller_manager:
  controller_names:
  - arm_controller
  - gripper_controller
  arm_controller:
    type: FollowJointTrajectory
    action_ns: follow_joint_trajectory
    default: true
    joints:
    - joint_1
    - joint_2
    - joint_3
    - joint_4
    - joint_5
    - joint_6
  gripper_controller:
    type: GripperCommand
    action_ns: gripper_cmd
    default: true
    joints:
    - gripper_joint
    max_effort: 40.0
trajectory_execution:
  execution_duration_monitoring: false
