"""The pendant as a ROS 2 node."""
