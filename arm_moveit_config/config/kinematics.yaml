# MoveIt's numerical solver. For exact IK, call arm_kinematics/compute_ik and
# give MoveIt the answer as a joint goal.
arm:
  kinematics_solver: kdl_kinematics_plugin/KDLKinematicsPlugin
  kinematics_solver_timeout: 0.05
  position_only_ik: false
