import numpy as np
import pytest
from numpy.testing import assert_allclose

from arm_description.dynamics import Dynamics
from support.arms import arm, configurations
from support.oracle import Oracle
from support.urdfs import LIMIT, fixed, joint, robot

G = 9.81


def point_mass(kg, xyz):
    inertia = '<inertia ixx="1e-12" iyy="1e-12" izz="1e-12" ixy="0" ixz="0" iyz="0"/>'
    return f'<inertial><origin xyz="{xyz}"/><mass value="{kg}"/>{inertia}</inertial>'


def assert_obeys_lagrange(model):
    """Power in is the rate of energy, and torque is `M a + bias`."""
    dynamics, dt = Dynamics(model, 0.7), 1e-6
    for q in configurations(model, 3):
        v, a = np.random.default_rng(1).normal(size=(2, len(q)))
        mass, torque = dynamics.mass_matrix(q), dynamics.torque(q, v, a)
        assert_allclose(mass, mass.T, atol=1e-12)
        assert np.linalg.eigvalsh(mass)[0] > 0
        assert_allclose(mass @ a + dynamics.bias(q, v), torque, atol=1e-9)
        assert_allclose(dynamics.bias(q, 0 * v), dynamics.gravity(q), atol=1e-9)
        after, before = (dynamics.energy(q + t * v, v + t * a) for t in (dt, -dt))
        assert (after - before) / (2 * dt) == pytest.approx(torque @ v, rel=1e-5, abs=1e-6)


def test_every_arm_obeys_lagrange(any_arm):
    assert_obeys_lagrange(any_arm)


def test_a_pendulum_matches_the_textbook(load):
    model = load(robot(joint("j", "base", "rod", "continuous", link=point_mass(2, "0.5 0 0"))))
    dynamics, q = Dynamics(model), np.array([0.4])
    assert dynamics.mass_matrix(q).shape == (1, 1)
    assert_allclose(dynamics.mass_matrix(q), [[2 * 0.5**2]])
    assert_allclose(dynamics.gravity(q), [-2 * G * 0.5 * np.cos(0.4)])


def test_a_mimic_joint_in_the_chain_is_driven_by_its_leader(load):
    """A parallelogram keeps its second link level, so that link's length drops out."""
    follow = LIMIT + '<mimic joint="j" multiplier="-1"/>'
    model = load(
        robot(
            joint("j", "base", "upper", link=point_mass(1, "0.3 0 0")),
            joint("level", "upper", "hand", more=follow, link=point_mass(2, "0.2 0 0")),
            fixed("hand", "end"),
        )
    )
    assert (model.joint_names, model.tip) == (("j",), "end")
    q = np.array([0.7])
    assert_allclose(Dynamics(model).mass_matrix(q), [[3 * 0.3**2]])
    assert_allclose(Dynamics(model).gravity(q), [-3 * G * 0.3 * np.cos(0.7)])
    assert_obeys_lagrange(model)


def test_a_payload_weighs_at_its_offset_in_the_tip():
    model = arm("industrial6")
    still = np.zeros(6)
    for q in configurations(model, 3):
        height = (Oracle(model).pose(q) @ (0, 0, 0.1, 1))[2]
        gained = Dynamics(model, 3).energy(q, still) - Dynamics(model).energy(q, still)
        assert gained == pytest.approx(3 * G * height)


def test_results_are_not_overwritten_by_the_next_call():
    dynamics, (a, b) = Dynamics(arm("industrial6")), configurations(arm("industrial6"), 2)
    for function in (dynamics.mass_matrix, dynamics.gravity, lambda q: dynamics.bias(q, q)):
        assert not np.allclose(function(a), function(b))
