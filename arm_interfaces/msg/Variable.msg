# A program's variable. One of the four has its value.

string name
float64[<=1] number
bool[<=1] truth
string[<=1] text
geometry_msgs/Pose[<=1] pose
