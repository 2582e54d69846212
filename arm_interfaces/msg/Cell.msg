# What seldom changes in the controller's cell. Poses are in the URDF's root.

uint64 revision               # changes whenever anything here does
string file
string[] frame_names
geometry_msgs/Pose[] frames
string[] tool_names
geometry_msgs/Pose[] tools    # their points, in the tip
Body[] obstacles              # the file's, with the doors shut, and the conveyors' belts
Body[] added                  # those of set_added, such as the objects in MoveIt's scene
string json                   # all of the cell, for Arm.connect
