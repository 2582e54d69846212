# What the joint limits allow the tool in every direction, at half of all poses.
cartesian_limits:
  max_trans_vel: 0.3
  max_trans_acc: 0.75
  max_trans_dec: -0.75
  max_rot_vel: 2.6
