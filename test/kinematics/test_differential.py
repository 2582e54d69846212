"""Twists, joint speeds and manipulability."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from arm_description.errors import ArmError
from support.arms import configurations
from support.kinematics import EVERY_ARM, kinematics


@pytest.mark.parametrize("name", EVERY_ARM)
def test_joint_speeds_give_the_twist_and_are_the_least_that_do(name):
    kin = kinematics(name)
    q = kin.model.home
    speeds = np.random.default_rng(0).uniform(-1, 1, len(q))
    twist = kin.twist(q, speeds)
    moved = (kin.fk(q + 1e-6 * speeds) - kin.fk(q - 1e-6 * speeds)) / 2e-6
    assert_allclose(twist[:3], moved[:3, 3], atol=1e-8)
    assert_allclose(kin.joint_speeds(q, twist), np.linalg.pinv(kin.jacobian(q)) @ twist, atol=1e-9)


def test_a_position_alone_needs_less_speed():
    kin, twist = kinematics("industrial6"), [0.1, -0.05, 0.02, 0, 0, 0]
    full, loose = (kin.joint_speeds(kin.model.home, twist, only) for only in (False, True))
    assert_allclose(kin.twist(kin.model.home, loose)[:3], twist[:3], atol=1e-12)
    assert np.linalg.norm(loose) < np.linalg.norm(full)


@pytest.mark.parametrize("joint", [2, 4])
def test_speeds_stay_bounded_and_continuous_through_a_singularity(joint):
    kin, twist = kinematics("ur5"), np.array([0.05, 0.05, 0.05, 0.1, 0.1, 0.1])
    path = np.tile(kin.model.home, (401, 1))
    path[:, joint] = np.linspace(-0.2, 0.2, 401)
    speeds = np.array([kin.joint_speeds(q, twist) for q in path])
    assert abs(speeds).max() < 10
    assert abs(np.diff(speeds, axis=0)).max() < 0.5


def test_on_a_singularity_the_directions_that_remain_are_exact():
    kin, q = kinematics("industrial6"), np.radians([10, 20, 10, 40, 0, 50])
    twist = kin.twist(q, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
    assert_allclose(kin.twist(q, kin.joint_speeds(q, twist)), twist, atol=1e-9)


def test_manipulability_of_two_links_is_the_textbooks():
    kin = kinematics("planar2")
    rows = configurations(kin.model, 20)
    assert_allclose(kin.manipulability(rows), 0.4 * 0.3 * abs(np.sin(rows[:, 1])), atol=1e-12)


@pytest.mark.parametrize("name", ["industrial6", "franka_panda"])
def test_manipulability_is_the_volume_of_the_velocity_ellipsoid(name):
    kin = kinematics(name)
    jacobian = kin.jacobian(kin.model.home)
    volume = np.sqrt(np.linalg.det(jacobian @ jacobian.T))
    assert kin.manipulability(kin.model.home) == pytest.approx(volume)


def test_a_bad_twist_is_named():
    kin = kinematics("industrial6")
    with pytest.raises(ArmError, match="twist: wy is NaN"):
        kin.joint_speeds(kin.model.home, [0, 0, 0, 0, np.nan, 0])
    with pytest.raises(ArmError, match="joint_speeds must have 6 numbers"):
        kin.twist(kin.model.home, [1, 2, 3])
