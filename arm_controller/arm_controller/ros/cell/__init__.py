"""The live cell, for everything else in ROS: its topics and services, TF and markers."""
