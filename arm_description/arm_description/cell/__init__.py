"""What stands round an arm: the cell's file, and its model."""
