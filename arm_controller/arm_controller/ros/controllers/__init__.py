"""What the stock ros2_control controllers offer, so that their clients can drive this arm."""
