"""Inverse kinematics.

Read `closed_form/subproblems.py`, then `closed_form/spherical_wrist.py`, then `selection.py`.
"""
