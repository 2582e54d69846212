"""The kinematics node. It only translates: the answers come from `Kinematics`."""
