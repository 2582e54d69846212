import json
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
import yaml
from lxml import etree
from numpy.testing import assert_allclose

from arm_description import load_arm
from arm_description.errors import DescriptionError
from support.arms import BUNDLED, arm
from support.oracle import Oracle
from support.processes import ROOT

REFERENCE = json.loads((ROOT / "test/data/reference-poses.json").read_text())


@pytest.mark.parametrize("name", BUNDLED)
def test_the_urdf_gives_the_reference_poses(name):
    oracle = Oracle(arm(name, base="base"))
    for case in REFERENCE[name]:
        assert_allclose(oracle.pose(np.radians(case["q"]))[:3], case["pose"], rtol=0, atol=1e-12)


@pytest.mark.parametrize("name", BUNDLED)
def test_the_plain_urdf_file_is_current(name):
    path = f"arm_description/urdf/{name}.urdf"
    assert (ROOT / path).read_text() == arm(name).urdf, f"run: arm urdf {name} > {path}"


@pytest.mark.parametrize("name", BUNDLED)
def test_links_are_named_as_in_ros_industrial_and_have_bodies(name, caplog):
    model = load_arm(name)
    numbers = range(1, len(model.joint_names) + 1)
    assert model.joint_names == tuple(f"joint_{i}" for i in numbers)
    assert (model.root, model.base, model.tip) == ("base_link", "base_link", "tool0")
    robot = etree.fromstring(model.urdf)
    for i in numbers:
        tags = {part.tag for part in robot.find(f"link[@name='link_{i}']")}
        assert tags == {"visual", "collision", "inertial"}
    assert not model.estimated_shapes
    assert not caplog.records


@pytest.mark.parametrize("name", BUNDLED)
def test_x_of_the_flange_points_outward(name):
    model = arm(name)
    flange = Oracle(model).pose(model.home, "flange")
    behind = Oracle(model).pose(model.home, "link_3" if name == "simple3" else "link_5")
    outward = flange[:3, 3] - behind[:3, 3]
    assert_allclose(flange[:3, 0], outward / np.linalg.norm(outward), atol=1e-12)


def test_industrial6_has_its_stated_masses_and_drives():
    model = arm("industrial6")
    masses = etree.fromstring(model.urdf).xpath("link/inertial/mass/@value")
    assert [float(mass) for mass in masses[:6]] == [8, 4, 3, 2, 1, 0.5]
    assert sum(map(float, masses[6:])) == pytest.approx(0.5)
    assert_allclose(np.degrees(model.max_velocity), [200, 160, 200, 270, 270, 400])
    assert_allclose(np.degrees(model.max_acceleration), [600, 500, 700, 1200, 1200, 2000])
    assert_allclose(model.max_jerk, 10 * model.max_acceleration)
    assert [drive.gear for drive in model.drives] == [80, 100, 80, 60, 60, 40]
    drive = model.drives[2]
    assert (drive.rated_torque, drive.rotor_inertia, drive.counts_per_turn) == (0.64, 2e-5, 8192)
    assert_allclose(
        [drive.peak_torque, drive.rated_speed, drive.dry_friction, drive.viscous_friction],
        [1.92, 100 * math.pi, 0.064, 0.032 / (100 * math.pi)],
    )
    assert (model.max_payload, model.payload_offset.tolist()) == (3, [0, 0, 0.1])
    assert model.estimates == ()


def test_industrial6_passes_the_checks_that_other_arms_get():
    copy = load_arm(ROOT / "arm_description/arm_description/arms/industrial6.yaml")
    assert copy.estimates == ()
    for checked, trusted in zip(copy.drives, arm("industrial6").drives, strict=True):
        assert vars(checked) == pytest.approx(vars(trusted))


@pytest.mark.parametrize("name", ["industrial6", "desktop6"])
def test_the_tcp_lies_between_fingers_that_move_together(name):
    model = arm(name)
    positions = model.positions(model.home, model.gripper.open)
    assert positions["gripper_mimic_joint"] == positions["gripper_joint"] > 0
    left, right = model.joint("gripper_joint"), model.joint("gripper_mimic_joint")
    assert_allclose(left.axis, -right.axis)
    tcp = np.linalg.inv(Oracle(model).pose(model.home)) @ Oracle(model).pose(model.home, "tcp")
    assert_allclose(tcp[:3, :3], np.eye(3), atol=1e-12)
    assert_allclose(tcp[:2, 3], 0, atol=1e-12)
    assert tcp[2, 3] > left.origin[2, 3]


def test_a_model_stays_read_only_when_sent_to_another_process():
    for model in (arm("desktop6"), pickle.loads(pickle.dumps(arm("desktop6")))):
        assert model.drives == arm("desktop6").drives
        for array in (model.home, model.max_jerk, model.joints[1].origin):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 1


def test_a_prefix_renames_every_link_and_joint():
    plain, model = arm("industrial6"), load_arm("industrial6", prefix="left_", tip="left_tcp")
    robot = etree.fromstring(model.urdf)
    assert set(robot.xpath("link/@name")) == {f"left_{link}" for link in plain.links}
    assert set(robot.xpath("joint/@name")) == {joint.name for joint in model.joints}
    assert robot.xpath("joint/mimic/@joint") == [model.gripper.joint] == ["left_gripper_joint"]
    assert_allclose(Oracle(model).pose(model.home), Oracle(plain).pose(plain.home, "tcp"))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("industral6", {}, "did you mean 'industrial6'"),
        ("simple3", {"tip": "tool"}, "no link 'tool' to be the tip; did you mean 'tool0'"),
        ("simple3", {"tip": "base"}, "0 joints move 'base'"),
        ("simple3", {"base": "link_1"}, "must be fixed to 'base_link', and joint_1 moves"),
        ("simple3", {"prefix": "a b"}, "a prefix is letters"),
        ("simple3", {"args": {"x": "1"}}, "only a xacro file takes arguments"),
        ("nowhere.urdf", {}, "nowhere.urdf: No such file"),
    ],
)
def test_a_wrong_name_is_explained(name, options, message):
    with pytest.raises(DescriptionError, match=message):
        load_arm(name, **options)


def test_the_default_arm_loads_without_pinocchio():
    code = "import sys, arm_description as d; d.load_arm('industrial6'); print(*sys.modules)"
    folder = ROOT / "arm_description"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=folder).split()
    assert "arm_description.loading" in modules
    assert "pinocchio" not in modules


def test_rviz_shows_the_arm_and_its_markers_from_relative_topics():
    manager = yaml.safe_load((ROOT / "arm_description/rviz/arm.rviz").read_text())
    manager = manager["Visualization Manager"]
    displays = {display["Name"]: display for display in manager["Displays"]}
    assert manager["Global Options"]["Fixed Frame"] == arm("industrial6").root
    assert displays["Arm"]["Description Topic"]["Value"] == "robot_description"
    assert displays["Trace and points"]["Topic"]["Value"] == "arm_controller/markers"
    assert displays["Ghost"]["Topic"]["Value"] == "arm_marker/ghost"
    assert displays["Tool handle"]["Interactive Markers Namespace"] == "arm_marker"
