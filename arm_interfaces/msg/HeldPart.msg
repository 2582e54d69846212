# A part that moves with the tip.

string name
string held_by           # a tool's name, or "gripper"
geometry_msgs/Pose pose  # of its centre, in the tip
