"""What holds for the bundled arms, the real ones and textbook tables alike."""

import subprocess

import numpy as np
import pinocchio as pin
import pytest
from numpy.testing import assert_allclose

from arm_description import load_arm
from arm_description.dynamics import Dynamics
from support.arms import BUNDLED, REAL, REAL_TIPS, arm, configurations, real_path
from support.oracle import Oracle
from support.processes import require_tool
from support.urdfs import TABLES, write


def test_the_urdf_passes_check_urdf(any_arm, tmp_path):
    require_tool("check_urdf")
    path = write(tmp_path, "arm.urdf", any_arm.urdf)
    result = subprocess.run(["check_urdf", path], capture_output=True, text=True, check=True)
    assert f"root Link: {any_arm.root} " in result.stdout
    assert not result.stderr


def test_the_urdf_holds_the_estimates_and_loads_again(any_arm, load):
    again = load(any_arm.urdf)
    assert (again.tip, again.joint_names) == (any_arm.tip, any_arm.joint_names)
    assert_allclose(again.max_velocity, any_arm.max_velocity)
    assert_allclose(Dynamics(again).gravity(again.home), Dynamics(any_arm).gravity(again.home))
    assert not [text for text in again.estimates if not text.startswith(("Pay", "Acc", "Dri"))]


def test_home_is_in_range_and_far_from_singular(any_arm):
    model, oracle = any_arm, Oracle(any_arm)
    assert np.all((model.lower < model.home) & (model.home < model.upper))

    def least_singular_value(q):
        start = pin.SE3(oracle.pose(q))
        steps = [pin.SE3(oracle.pose(q + step)) for step in 1e-6 * np.eye(len(q))]
        jacobian = [pin.log6(start.actInv(step)).vector / 1e-6 for step in steps]
        return np.linalg.svd(jacobian, compute_uv=False)[-1]

    typical = np.median([least_singular_value(q) for q in configurations(model, 15)])
    assert least_singular_value(model.home) > 0.6 * typical
    assert oracle.pose(model.home)[2, 3] >= 0


def test_drives_hold_and_accelerate_the_arm_with_its_payload(any_arm):
    model, random = any_arm, np.random.default_rng(5)
    dynamics = Dynamics(model, model.max_payload)
    gear, rated, peak, rotor, speed, dry = np.transpose(
        [
            (d.gear, d.rated_torque, d.peak_torque, d.rotor_inertia, d.rated_speed, d.dry_friction)
            for d in model.drives
        ]
    )
    assert np.all(gear * model.max_velocity <= speed)
    assert np.all(rated <= peak)
    for q in configurations(model, 300, seed=5):
        assert np.all(np.abs(dynamics.gravity(q)) / gear + dry <= rated)
        v, a = random.uniform(-1, 1, (2, len(q)))
        v, a = v * model.max_velocity, np.sign(a) * model.max_acceleration
        torque = dynamics.torque(q, v, a) / gear + rotor * gear * a
        assert np.all(np.abs(torque) + 1.5 * dry <= peak)


def test_a_velocity_loop_tuned_at_home_is_stable_in_every_pose_and_load(any_arm):
    """Poles of `M v' = u`, `lag u' = Kp (z / 4 w - v) - u`, `z' = -w^2 v`, with 0.75 ms of lag."""
    model, n = any_arm, len(any_arm.joint_names)
    rotors = np.diag([drive.gear**2 * drive.rotor_inertia for drive in model.drives])
    w, lag, zero, one = 2 * np.pi * 50, 0.75e-3, np.zeros((n, n)), np.eye(n)
    tuned_for = Dynamics(model, model.max_payload / 2).mass_matrix(model.home) + rotors
    gain = w * np.diag(tuned_for.diagonal()) / lag
    for dynamics in (Dynamics(model), Dynamics(model, model.max_payload)):
        for q in configurations(model, 25):
            inverse = np.linalg.inv(dynamics.mass_matrix(q) + rotors)
            system = [[zero, inverse, zero], [-gain, -one / lag, gain * w / 4], [-one, zero, zero]]
            poles = np.linalg.eigvals(np.block(system))
            assert np.all(-poles.real / np.abs(poles) > 0.15)


@pytest.mark.parametrize("name", [*BUNDLED, *TABLES])
def test_a_table_gives_a_shape_that_keeps_clear_of_itself_around_home(name):
    model = arm(TABLES.get(name, name))
    oracle = Oracle(model)
    shapes = pin.buildGeomFromUrdfString(oracle.pin, model.urdf, pin.COLLISION)
    joints = [shape.parentJoint for shape in shapes.geometryObjects]
    for second, b in enumerate(joints):
        for first, a in enumerate(joints[:second]):
            if a != b and a != oracle.pin.parents[b] and b != oracle.pin.parents[a]:
                shapes.addCollisionPair(pin.CollisionPair(first, second))
    results = shapes.createData()
    span = np.where(model.prismatic, 0.1, np.radians(20))  # at 30, a gripper can hit its arm
    for step in np.random.default_rng(0).uniform(-span, span, (40, len(span))):
        q = oracle.coordinates(np.clip(model.home + step, model.lower, model.upper))
        assert not pin.computeCollisions(oracle.pin, oracle.data, shapes, results, q, True)


@pytest.mark.parametrize("name", REAL)
def test_a_real_arm_keeps_its_geometry_and_warns_once(name, caplog):
    model = load_arm(real_path(name))
    assert model.tip == REAL_TIPS[name]
    assert len(model.joint_names) == {"franka_panda": 7, "so101": 5}.get(name, 6)
    assert [record.levelname for record in caplog.records] == ["WARNING"]
    assert "these are estimates: " in caplog.text and "shapes, " in caplog.text
    ours, theirs = Oracle(model), Oracle(model, real_path(name).read_text())
    for q in configurations(model, 5):
        assert_allclose(ours.pose(q), theirs.pose(q), atol=1e-14)


@pytest.mark.parametrize("name", REAL)
def test_a_real_gripper_is_found_with_the_way_that_it_opens(name):
    expected = {
        "ar4": ("gripper_jaw1_joint", -0.014, 0),
        "kinova_j2n6s300": ("j2n6s300_joint_finger_1", 0, 1.51),
        "so101": ("gripper", 1.74533, -0.174533),
    }
    gripper = arm(name).gripper
    assert (gripper and (gripper.joint, gripper.open, gripper.closed)) == expected.get(name)


def test_stated_torques_are_kept_unless_too_weak():
    assert_allclose([d.gear * d.peak_torque for d in arm("ur5").drives], [150] * 3 + [28] * 3)
    assert "Torques of joint_2, which the URDF makes too weak" in " ".join(arm("ar4").estimates)


def test_a_continuous_joint_keeps_a_stated_range():
    assert (arm("parol6").lower[5], arm("parol6").upper[5]) == (-3.1, 3.1)
    assert np.isinf(arm("kinova_j2n6s300").upper).tolist() == [1, 0, 0, 1, 1, 1]


def test_choosing_an_earlier_tip_changes_no_mass():
    whole, part = arm("simple3"), arm("simple3", tip="link_2")
    assert part.joint_names == ("joint_1", "joint_2")
    assert part.gripper is None
    q = np.array([0.3, 0.4, 0.0])
    assert_allclose(Dynamics(part).gravity(q[:2]), Dynamics(whole).gravity(q)[:2], atol=1e-12)
