"""Inverse kinematics. Read `subproblems.py`, then `spherical_wrist.py`, then `selection.py`."""
