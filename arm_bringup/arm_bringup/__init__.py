"""The `arm` command, the launch files, and ROS 2 for a machine that has no ROS install."""
