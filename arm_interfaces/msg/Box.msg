# An obstacle.

string name
geometry_msgs/Vector3 size  # its edge lengths
geometry_msgs/Pose pose     # of its centre, in the arm's base
