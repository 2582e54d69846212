# What the joint limits allow the tool in every direction, at half of all poses.
# The acceleration is half of that, as a blend adds those of two lines.
cartesian_limits:
  max_trans_vel: 0.3
  max_trans_acc: 0.37
  max_trans_dec: -0.37
  max_rot_vel: 2.6
