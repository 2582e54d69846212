"""Corners for Pilz to blend, where industrial6 does its work."""

import numpy as np

from arm_description.poses import pose_from_rpy


def corners(count):
    """The three poses of each: the start, the corner and the end, with the tool down."""
    random = np.random.default_rng(0)
    while count:
        points = random.uniform((0.35, -0.25, 0.2), (0.52, 0.25, 0.42), (3, 3))
        if np.linalg.norm(np.diff(points, axis=0), axis=1).min() > 0.13:
            count -= 1
            yield [pose_from_rpy(point, (np.pi, 0, 0)) for point in points]
