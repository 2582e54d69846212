import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from arm_description.files.units import Placement, Units
from arm_description.poses import (
    PoseError,
    pose_from_quaternion,
    pose_from_rpy,
    quaternion_from_pose,
    rpy_from_pose,
)


def test_conversions_agree_with_scipy_and_return_to_the_same_pose():
    angles = np.random.default_rng(0).uniform(-math.pi, math.pi, (60, 3))
    angles[:20, 1] = np.copysign(math.pi / 2, angles[:20, 1])
    for rpy in angles:
        rotation, pose = Rotation.from_euler("xyz", rpy), pose_from_rpy([1, 2, 3], rpy)
        assert_allclose(pose[:3, :3], rotation.as_matrix(), atol=1e-14)
        noisy = pose_from_quaternion([1, 2, 3], rotation.as_quat())
        assert_allclose(noisy, pose, atol=1e-14)
        assert_allclose(pose_from_rpy(*rpy_from_pose(noisy)), pose, atol=1e-12)
        assert_allclose(pose_from_quaternion(*quaternion_from_pose(pose)), pose, atol=1e-12)


def test_a_quaternion_typed_to_three_decimals_gives_an_exact_rotation():
    rotation = pose_from_quaternion([0, 0, 0], [0.271, 0.653, -0.271, 0.653])[:3, :3]
    assert_allclose(rotation @ rotation.T, np.eye(3), atol=1e-15)


@pytest.mark.parametrize(
    ("xyz", "xyzw", "message"),
    [
        ([0, 0, 0], [0, 0, 0, 0], "is zero"),
        ([0, 0, 0], [0, 0, 90, 1], "has length 90"),
        ([0, 0, 0], [0, 0, math.nan, 1], "quaternion must be finite"),
        ([0, 0, 0], [0, 0, 1], "quaternion must be 4 numbers"),
        ([0, math.inf, 0], [0, 0, 0, 1], "position must be finite"),
    ],
)
def test_what_is_no_pose_is_refused(xyz, xyzw, message):
    with pytest.raises(PoseError, match=message):
        pose_from_quaternion(xyz, xyzw)


def test_a_placement_is_in_the_files_units():
    pose = Placement(xyz=(10, 0, 0), rpy=(0, 0, 90)).pose(Units(length="in"))
    assert_allclose(pose @ (1, 0, 0, 1), (0.254, 1, 0, 1))
