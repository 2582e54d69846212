"""The controller on ROS 2: its node, the client behind `Arm.connect`, and a driver."""
