"""The modules of arm_bringup that import ROS."""
