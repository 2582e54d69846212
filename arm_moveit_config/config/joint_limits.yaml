# Below the arm's own limits. MoveIt plans right at these, and between its points
# the acceleration reaches 1.4 times what it planned.
default_velocity_scaling_factor: 0.25
default_acceleration_scaling_factor: 0.25
joint_limits:
  joint_1:
    has_velocity_limits: true
    max_velocity: 3.316
    has_acceleration_limits: true
    max_acceleration: 7.33
    has_jerk_limits: true
    max_jerk: 104.7
  joint_2:
    has_velocity_limits: true
    max_velocity: 2.653
    has_acceleration_limits: true
    max_acceleration: 6.109
    has_jerk_limits: true
    max_jerk: 87.27
  joint_3:
    has_velocity_limits: true
    max_velocity: 3.316
    has_acceleration_limits: true
    max_acceleration: 8.552
    has_jerk_limits: true
    max_jerk: 122.2
  joint_4:
    has_velocity_limits: true
    max_velocity: 4.477
    has_acceleration_limits: true
    max_acceleration: 14.66
    has_jerk_limits: true
    max_jerk: 209.4
  joint_5:
    has_velocity_limits: true
    max_velocity: 4.477
    has_acceleration_limits: true
    max_acceleration: 14.66
    has_jerk_limits: true
    max_jerk: 209.4
  joint_6:
    has_velocity_limits: true
    max_velocity: 6.632
    has_acceleration_limits: true
    max_acceleration: 24.43
    has_jerk_limits: true
    max_jerk: 349.1
  gripper_joint:
    has_velocity_limits: true
    max_velocity: 0.057
    has_acceleration_limits: true
    max_acceleration: 0.57
