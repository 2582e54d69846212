import math

import numpy as np
import pinocchio as pin
import pytest
from lxml import etree
from numpy.testing import assert_allclose

from arm_description import load_arm
from arm_description.errors import DescriptionError
from support.oracle import Oracle
from support.urdfs import LIMIT, fixed, joint, robot, three_joints, write

ARM = three_joints(fixed("l3", "end"))
ORIGIN = '<origin xyz="0 0 0.1"/>'  # of j2, on line 3
STROKE = '<limit lower="0" upper="0.02" velocity="0.1" effort="5"/>'
LOOP = '<joint name="back" type="fixed"><parent link="l3"/><child link="{}"/></joint>'
TRIANGLE = """solid t
facet normal 0 0 1
outer loop
vertex 0 0 0
vertex 0.1 0 0
vertex 0 0.1 0
endloop
endfacet
endsolid t
"""


def shape(geometry):
    return "".join(
        f"<{tag}><geometry>{geometry}</geometry></{tag}>" for tag in ("visual", "collision")
    )


def with_mesh(uri):
    return three_joints(fixed("l3", "end", link=shape(f'<mesh filename="{uri}"/>')))


def mimic(leader, more=""):
    return f'{LIMIT}<mimic joint="{leader}" {more}/>'


BROKEN = {
    "empty": ("", "arm.urdf:1: not valid XML"),
    "cut short": (ARM[:300], "arm.urdf:3: not valid XML"),
    "sdf": ("<sdf/>", "arm.urdf:1: expected <robot>, not <sdf>"),
    "no links": ("<robot/>", "0 links"),
    "no joints": (robot(), "0 joints move 'base'"),
    "nan": (ARM.replace("0 0 0.1", "0 nan 0"), r":3: joint 'j2': <origin>: xyz must be 3 finite"),
    "short vector": (ARM.replace("0 0 0.1", "0 1"), ":3: .*3 finite numbers, not '0 1'"),
    "decimal comma": (ARM.replace("0 0 0.1", "0 0 0,1"), ":3: .*not '0 0 0,1'"),
    "millimetres": (ARM.replace("0 0 0.1", "0 0 250"), ":3: .*250 m .*units"),
    "attribute": (ARM.replace(ORIGIN, '<origin ryp="0 0 1"/>'), ":3: .*did you mean 'rpy'"),
    "tag": (ARM.replace(ORIGIN, "<orign/>"), ":3: .*did you mean 'origin'"),
    "two origins": (ARM.replace(ORIGIN, ORIGIN + "<origin/>"), ":3: .*<origin>: it is given twice"),
    "zero quaternion": (ARM.replace(ORIGIN, '<origin quat_xyzw="0 0 0 0"/>'), ":3: .*is zero"),
    "two rotations": (ARM.replace(ORIGIN, '<origin rpy="0 0 0" quat_xyzw="0 0 0 1"/>'), "not both"),
    "zero axis": (ARM.replace('"0 0 1"', '"0 0 0"'), ":2: joint 'j1': the axis is zero"),
    "type": (ARM.replace("revolute", "revolve"), ":2: .*did you mean 'revolute'"),
    "no parent": (ARM.replace('<parent link="l1"/>', ""), ":3: joint 'j2': .*parent"),
    "no link": (ARM.replace('parent link="l2"', 'parent link="L2"'), ":4: .*did you mean 'l2'"),
    "twice": (ARM.replace('"j3"', '"j2"'), ":4: joint 'j2': the name is used twice"),
    "two roots": (three_joints('<link name="x"/>'), ":5: link 'x': no joint connects it"),
    "two parents": (three_joints(LOOP.format("l1")), ":5: .*already the child of .*no cycle"),
    "cycle": (three_joints(LOOP.format("base")), r":\d: .*form a cycle: .*l2 -> l3"),
    "mimic": (three_joints(joint("m", "l3", "m", more=mimic("j4"))), ":5: .*no moving joint 'j4'"),
    "mimic cycle": (three_joints(joint("m", "l3", "m", more=mimic("m"))), ":5: .*form a cycle"),
    "endless slide": (robot(joint("j", "base", "l", "prismatic", more="")), ":2: .*needs a range"),
    "negative mass": (
        three_joints(fixed("l3", "x", link='<inertial><mass value="-1"/></inertial>')),
        ":5: link 'x': .*negative",
    ),
    "eight joints": (
        three_joints(*(joint(f"j{i + 1}", f"l{i}", f"l{i + 1}") for i in range(3, 8))),
        "8 joints move 'l8', and an arm has 1 to 7",
    ),
    "deep": (three_joints(*(fixed(f"l{i}", f"l{i + 1}") for i in range(3, 200))), "limit of 100"),
    "nested": (robot("<a>" * 5000 + "</a>" * 5000), ":2: not valid XML: .*depth"),
    "huge": (ARM + " " * 10_000_000, "arm.urdf: .*larger than the limit of 10 MB"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_urdf_is_refused_with_its_place_and_cause(case, load):
    text, message = BROKEN[case]
    with pytest.raises(DescriptionError, match=message):
        load(text)


SAVED_OTHERWISE = {
    "windows": b"\xef\xbb\xbf" + ARM.replace("\n", "\r\n").encode(),
    "utf-16": ARM.encode("utf-16"),
    "blank lines first": '\n\n<?xml version="1.0"?>\n' + ARM,
    "latin-1": b'<?xml version="1.0" encoding="latin1"?><!-- 90\xb0 -->' + ARM.encode(),
    "version 1.1": ARM.replace("<robot ", '<robot version="1.1" '),
    "namespace": ARM.replace("<robot ", '<robot xmlns="http://www.ros.org" '),
    "spaces": ARM.replace("0 0 0.1", " 0\t0  1e-1 "),
    "long axis": ARM.replace('"0 0 1"', '"0 0 5"'),
    "foreign tags": ARM.replace(ORIGIN, ORIGIN + '<hardware id="3"/>'),
    "one material twice": ARM.replace(
        "</robot>", 2 * '<material name="m"><color rgba="1 0 0 1"/></material>' + "</robot>"
    ),
}


@pytest.mark.parametrize("case", SAVED_OTHERWISE)
def test_the_same_urdf_saved_another_way_is_the_same_arm(case, load, capfd):
    clean, other = load(ARM), load(SAVED_OTHERWISE[case], "ARM.URDF")
    q = [0.3, -0.4, 0.5]
    assert_allclose(Oracle(other).pose(q), Oracle(clean).pose(q), atol=1e-15)
    assert other.drives == clean.drives
    assert capfd.readouterr() == ("", "")


def test_a_quaternion_origin_is_honoured_by_every_reader_of_the_result(load):
    model = load(ARM.replace(ORIGIN, '<origin xyz="0 0 0.1" quat_xyzw="0 0.707 0 0.707"/>'))
    quarter_turn_about_y = [[0, 0, 1], [0, 1, 0], [-1, 0, 0]]
    assert_allclose(model.joint("j2").origin[:3, :3], quarter_turn_about_y, atol=1e-12)
    assert_allclose(Oracle(model).pose([0, 0, 0], "l2")[:3, :3], quarter_turn_about_y, atol=1e-12)
    assert "quat_xyzw" not in model.urdf


def test_a_capsule_becomes_a_cylinder_between_two_spheres(load):
    model = load(three_joints(fixed("l3", "end", link=shape('<capsule radius=".1" length=".4"/>'))))
    parts = etree.fromstring(model.urdf).findall("link[@name='end']/collision")
    found = {(part.find("geometry")[0].tag, part.find("origin").get("xyz")) for part in parts}
    assert found == {("cylinder", None), ("sphere", "0 0 0.2"), ("sphere", "0 0 -0.2")}


def test_acceleration_and_jerk_limits_of_newer_urdf_are_read(load, capfd):
    limits = 'velocity="1" acceleration="3" deceleration="2" jerk="50"'
    model = load(ARM.replace('velocity="1"', limits).replace("<robot ", '<robot version="1.2" '))
    assert (model.max_acceleration[0], model.max_jerk[0]) == (2, 50)
    assert capfd.readouterr() == ("", "")


def test_an_exporters_zeros_are_replaced_by_stated_estimates(load):
    model = load(ARM.replace(LIMIT, '<limit lower="0" upper="0" effort="0" velocity="0"/>'))
    assert_allclose(model.upper, math.pi)
    assert np.all(model.max_velocity > 0)
    for figure in ("Ranges of j1, j2, j3", "Speed limits of j1, j2, j3", "Masses of l1, l2, l3"):
        assert figure in " ".join(model.estimates)


def test_a_mass_with_no_inertia_keeps_its_size_and_place(load):
    inertial = '<inertial><origin xyz="0.2 0 0"/><mass value="1.5"/></inertial>'
    model = load(robot(joint("j", "base", "l", link=inertial)))
    inertia = Oracle(model).pin.inertias[1]
    assert (inertia.mass, inertia.lever.tolist()) == (1.5, [0.2, 0, 0])
    assert np.linalg.eigvalsh(inertia.inertia)[0] > 0


@pytest.mark.parametrize(
    ("more", "tip"),
    [
        ([], "l3"),
        ([fixed("l3", "end"), fixed("l3", "camera_optical", "0.5 0 0")], "end"),
        ([fixed("l3", "ee_link"), fixed("ee_link", "marker")], "ee_link"),
        ([fixed("l3", "ee_link"), fixed("l3", "my_tool0")], "my_tool0"),
        ([joint(f"wheel{i}", "base", f"w{i}", "continuous") for i in range(4)], "l3"),
        ([joint("gripper_roll", "l3", "l4")], "l4"),
    ],
)
def test_the_tip_is_found(more, tip, load):
    model = load(three_joints(*more))
    assert (model.tip, model.gripper) == (tip, None)


def test_fingers_are_known_by_moving_together_whatever_their_names(load):
    follow = STROKE + '<mimic joint="a"/>'
    model = load(
        three_joints(
            joint("b", "l3", "right", "prismatic", "0.1 -0.03 0", "0 1 0", follow),
            joint("a", "l3", "left", "prismatic", "0.1 0.03 0", "0 -1 0", STROKE),
        )
    )
    assert model.joint_names == ("j1", "j2", "j3")
    assert (model.gripper.joint, model.gripper.open, model.gripper.closed) == ("a", 0, 0.02)


def test_a_follower_of_a_follower_follows_the_leader(load):
    model = load(
        three_joints(
            joint("m1", "l1", "x", more=mimic("j2", 'multiplier="2" offset="0.1"')),
            joint("m2", "x", "y", more=mimic("m1", 'multiplier="-3" offset="0.5"')),
        )
    )
    assert model.positions([0, 0.25, 0])["m2"] == pytest.approx(-3 * (2 * 0.25 + 0.1) + 0.5)


def test_two_arms_in_one_file_need_a_tip(load):
    second = [joint(f"k{i + 1}", f"m{i}" if i else "base", f"m{i + 1}") for i in range(3)]
    with pytest.raises(DescriptionError, match="several arms; choose a tip from l3, m3"):
        load(three_joints(*second))
    model = load(three_joints(*second), tip="m3")
    assert (model.joint_names, model.gripper) == (("k1", "k2", "k3"), None)


@pytest.mark.parametrize(
    ("uri", "place"),
    [
        ("package://mine/meshes/a.stl", "src/clone/meshes/a.stl"),
        ("package://parts/a.stl", "src/vendor/some_parts/a.stl"),
        ("package://installed/a.stl", "install/share/installed/a.stl"),
        ("file://$(find mine)/meshes/a.stl", "src/clone/meshes/a.stl"),
        ("../meshes/my a.stl", "src/clone/meshes/my a.stl"),
        ("package://renamed/meshes/a.stl", "src/clone/meshes/a.stl"),
        ("file:///elsewhere/install/share/mine/meshes/a.stl", "src/clone/meshes/a.stl"),
    ],
)
def test_a_mesh_is_found_and_pinocchio_can_open_it(uri, place, tmp_path, monkeypatch):
    write(tmp_path, "src/clone/package.xml", "<package><name>mine</name></package>")
    write(tmp_path, "src/vendor/some_parts/package.xml", "<package><name>parts</name></package>")
    write(tmp_path, "install/share/ament_index/resource_index/packages/installed", "")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "install"))
    mesh = write(tmp_path, place, TRIANGLE)
    model = load_arm(write(tmp_path, "src/clone/urdf/arm.urdf", with_mesh(uri)))
    shapes = pin.buildGeomFromUrdfString(Oracle(model).pin, model.urdf, pin.COLLISION)
    assert str(mesh) in [shape.meshPath for shape in shapes.geometryObjects]
    assert "l3" not in model.estimated_shapes


def test_a_missing_mesh_is_named_and_its_body_is_drawn(load):
    model = load(with_mesh("package://gone/a.stl"))
    assert "Meshes of end were not found, such as package://gone/a.stl" in model.estimates
    assert "l3" in model.estimated_shapes
    assert "<mesh" not in model.urdf
