# One move, with what a MoveStep has no field for.

MoveStep step
Switch[] switches

# For the kind "free":
float64[<=1] clearance  # the distance to keep from everything; 5 mm if left out
float64[<=1] upright    # the most that the tool may tilt from how it starts
