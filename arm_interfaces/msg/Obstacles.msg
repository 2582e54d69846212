# The boxes that the controller keeps out of.

Box[] boxes
