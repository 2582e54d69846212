# Something that the arm keeps out of.

string name
Shape shape
geometry_msgs/Pose pose  # of its centre: in the URDF's root, or in the tip if it is held
bool held
