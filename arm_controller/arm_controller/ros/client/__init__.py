"""The other end of the controller's ROS interface, behind `Arm.connect`."""
