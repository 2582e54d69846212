# Where to go: joints, a pose, or a position that keeps the tool's orientation.
# With a position, a pose says only where the tool points: along that pose's z.
# Joints given beside a pose or a position choose the branch and the turns.

float64[] joints
geometry_msgs/Pose[<=1] pose
geometry_msgs/Point[<=1] position
