# One inverse-kinematics solution.

float64[] position  # rad or m, in the order of the response's joint_names

# Each is 1 or -1, or 0 where the arm has no such choice.
int8 shoulder       # 1 front, -1 back
int8 elbow          # 1 up, -1 down
int8 wrist          # 1 noflip, -1 flip

float64 cost        # sum((weight * (position - seed))^2)

# Empty if the arm can use this branch. Otherwise "range", "step" or "collision", and the details.
string excluded_by
string reason
