"""What an arm's files leave out: its tip, gripper, home, limits, bodies and drives."""
