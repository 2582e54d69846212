import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from arm_description.errors import DescriptionError
from support.arms import configurations
from support.oracle import Oracle
from support.urdfs import fixed, joint, three_joints, write

TABLE = """\
units: {length: mm, angle: deg}
dh:
  convention: standard
  rows:
    - {d: 250, alpha: 90, range: [-180, 180]}
    - {a: 254, range: [-90, 90], home: 45}
"""
POINTER = "units: {length: mm, angle: deg}\nurdf: arm.urdf\n"
MOVEIT = """\
default_velocity_scaling_factor: 0.1
joint_limits:
  j1: {has_velocity_limits: true, max_velocity: 0.75, has_acceleration_limits: true, max_acceleration: 2}
  j2: {has_velocity_limits: false, max_velocity: 9, has_acceleration_limits: false, max_acceleration: 0}
  j3: {has_position_limits: true, min_position: -1, max_position: 0.5, has_jerk_limits: true, max_jerk: 70}
"""  # noqa: E501


@pytest.fixture(autouse=True)
def urdf(tmp_path):
    write(tmp_path, "arm.urdf", three_joints(fixed("l3", "tool0"), joint("pinch", "l3", "pad")))


def textbook_matrix(convention, theta, d, a, alpha):
    ct, st, ca, sa = math.cos(theta), math.sin(theta), math.cos(alpha), math.sin(alpha)
    if convention == "standard":
        rows = [ct, -st * ca, st * sa, a * ct], [st, ct * ca, -ct * sa, a * st], [0, sa, ca, d]
    else:
        rows = [ct, -st, 0, a], [st * ca, ct * ca, -sa, -sa * d], [st * sa, ct * sa, ca, ca * d]
    return np.array([*rows, [0, 0, 0, 1]])


@pytest.mark.parametrize("convention", ["standard", "modified"])
@pytest.mark.parametrize("count", range(1, 8))
def test_any_table_gives_the_product_of_its_textbook_matrices(convention, count, load):
    random = np.random.default_rng(count)
    kinds = random.permutation(["fixed", *random.choice(["revolute"] * 2 + ["prismatic"], count)])
    # Zeros and right angles are common in tables, and are where shapes and angles degenerate.
    shape = len(kinds), 2
    lengths = random.uniform(-0.4, 0.4, shape) * random.integers(0, 2, shape)
    square = random.integers(-2, 3, shape) * math.pi / 2
    angles = np.where(random.integers(0, 3, shape), square, random.uniform(-3, 3, shape))
    rows = list(zip(kinds, lengths.tolist(), angles.tolist(), strict=True))
    text = f"units: {{length: m, angle: rad}}\ndh:\n  convention: {convention}\n  rows:\n"
    for kind, (d, a), (theta, alpha) in rows:
        text += f"  - {{type: {kind}, d: {d}, a: {a}, offset: {theta}, alpha: {alpha}, "
        text += "range: [-0.2, 0.5]}\n"
    model = load(text, "arm.yaml")
    oracle = Oracle(model)
    for q in configurations(model, 3):
        product, number = np.eye(4), 0
        for kind, (d, a), (theta, alpha) in rows:
            number += kind != "fixed"
            theta += q[number - 1] * (kind == "revolute")
            d += q[number - 1] * (kind == "prismatic")
            product = product @ textbook_matrix(convention, theta, d, a, alpha)
            if kind != "fixed":
                frame = oracle.pose(q, f"link_{number}") @ model.dh_frames[number - 1]
                assert_allclose(frame, product, atol=1e-12)
        assert_allclose(oracle.pose(q), product, atol=1e-12)


def test_a_table_is_the_same_arm_in_other_units_and_letter_case(load):
    other = TABLE.replace("mm", "IN").replace("deg", "rad").replace("254", "10")
    other = other.replace("250", str(250 / 25.4)).replace("standard", "Standard")
    other = other.replace("180", "pi").replace("90", "pi/2").replace("45", "1*PI/4")
    clean, typed = load(TABLE, "a.yaml"), load(other.replace("rows", "Rows"), "b.YML")
    assert_allclose([typed.lower, typed.home], [clean.lower, clean.home])
    assert_allclose(Oracle(typed).pose([1, 1]), Oracle(clean).pose([1, 1]), atol=1e-14)


def test_a_tables_shapes_count_in_collisions_only_once_it_states_a_thickness(load):
    assert load(TABLE, "a.yaml").estimated_shapes == {"base_link", "link_1", "link_2"}
    assert load(TABLE + "  thickness: 60", "a.yaml").estimated_shapes == set()


def test_an_arm_file_adds_to_a_urdf(load):
    model = load(
        POINTER
        + """
name: mine
payload: {mass: 0.25, xyz: [0, 0, 40]}
gripper: {joint: pinch, open: 45, closed: 0}
joints:
  j1: {speed: 90, range: [-45, 45], home: 10}
  j2:
    acceleration: 180
    mass: 1.25
    drive: {gear: 50, rated_torque: 1.5, rotor_inertia: 4e-5, counts_per_turn: 4000}
""",
        "arm.yaml",
    )
    assert (model.name, model.max_payload, model.payload_offset[2]) == ("mine", 0.25, 0.04)
    assert (model.gripper.joint, model.gripper.open) == ("pinch", math.pi / 4)
    assert_allclose(
        np.degrees([model.max_velocity[0], model.upper[0], model.home[0]]), [90, 45, 10]
    )
    assert model.max_acceleration[1] == math.pi
    drive = model.drives[1]
    assert (drive.gear, drive.rated_torque, drive.counts_per_turn) == (50, 1.5, 4000)
    assert "Drives of j1, j3:" in " ".join(model.estimates)
    read_back = Oracle(model).pin
    assert_allclose(
        [read_back.velocityLimit[0], read_back.upperPositionLimit[0], read_back.effortLimit[1]],
        [math.pi / 2, math.pi / 4, 50 * 3 * 1.5],
    )
    assert read_back.inertias[2].mass == 1.25


def test_a_stated_mass_leaves_that_of_a_tool_on_the_link(load, tmp_path):
    tool = '<inertial><mass value="0.5"/></inertial>'
    write(tmp_path, "arm.urdf", three_joints(fixed("l3", "tool0", link=tool)))
    model = load(POINTER + "joints: {j3: {mass: 2}}", "arm.yaml")
    assert Oracle(model).pin.inertias[3].mass == 2.5


def test_moveits_limits_lie_between_the_urdf_and_the_arm_file(load, tmp_path):
    write(tmp_path, "config/joint_limits.yaml", MOVEIT)
    text = POINTER + "joint_limits: config/joint_limits.yaml\njoints: {j1: {acceleration: 180}}"
    model = load(text, "arm.yaml")
    assert model.max_velocity.tolist() == [0.75, 1, 1]
    assert (model.max_acceleration[0], model.max_jerk[2], model.upper[2]) == (math.pi, 70, 0.5)
    write(tmp_path, "config/joint_limits.yaml", MOVEIT.replace("j2", "J2"))
    with pytest.raises(DescriptionError, match=r"joint_limits.yaml:4: no joint 'J2'; did you mean"):
        load(text, "arm.yaml")


def test_a_motor_that_is_too_weak_or_too_slow_is_reported(load):
    joints = "joints: {j2: {drive: {gear: 10, rated_torque: 0.001}}, j3: {drive: {gear: 1000}}}"
    model = load(POINTER + joints, "arm.yaml")
    assert model.drives[1].gear == 10
    assert model.drives[1].rated_torque == 0.001
    assert model.max_velocity[2] < 100 * math.pi / 1000
    assert "The motor of j2 cannot hold the arm" in " ".join(model.doubts)
    assert "Speed limits of j3: lowered" in " ".join(model.estimates)


def test_a_slide_is_geared_by_its_lead(load):
    model = load(TABLE + "    - {type: prismatic, range: [0, 200], drive: {lead: 20}}", "a.yaml")
    assert model.drives[2].gear == pytest.approx(2 * math.pi / 0.020)
    assert model.upper[2] == 0.2


MISTAKES = {
    "key": (
        TABLE.replace("alpha", "alfa"),
        r":5: dh.rows\[0\].alfa: unknown key; did you mean 'alp",
    ),
    "nan": (TABLE.replace("254", "nan"), r":6: dh.rows\[1\].a: expected a finite number"),
    "text": (TABLE.replace("254", "254mm"), r":6: .*expected a number, not '254mm'"),
    "decimal comma": (TABLE.replace("254", "25,4"), ":6: .*decimal comma"),
    "no units": (TABLE.split("\n", 1)[1], "state the units"),
    "wrong units": (TABLE.replace("mm", "m"), "250 m from its parent; are the units right"),
    "pi in degrees": (TABLE.replace("alpha: 90", "alpha: pi/2"), ":5: an angle with pi needs"),
    "convention": (
        TABLE.replace("  convention: standard\n", ""),
        ":2: dh: 'convention' is missing",
    ),
    "range": (TABLE.replace("-90, 90", "90, -90"), ":6: .*lower end first"),
    "short range": (TABLE.replace("-90, 90", "90"), r":6: dh.rows\[1\].range: .*too few"),
    "home": (TABLE.replace("45", "100"), ":6: the home of joint_2, 100, is outside its range"),
    "speed": (TABLE.replace("home: 45", "speed: -5"), ":6: .*speed: must be greater than or equal"),
    "eight rows": (TABLE + "    - {a: 10}\n" * 6, ":2: dh: an arm has 1 to 7 joints, not 8"),
    "both": (TABLE + "urdf: arm.urdf", "either a `dh` table or"),
    "newer": (TABLE + "format: 2\nnew_key: 1", ":7: format 2 is newer"),
    "no file": ("urdf: gone.urdf", ":1: urdf: there is no file 'gone.urdf'"),
    "joint": (POINTER + "joints:\n  J1: {speed: 1}", ":4: no moving joint 'J1'; did you mean 'j1'"),
    "tip": (POINTER + "tip: tool", ":3: no link 'tool' to be the tip; did you mean 'tool0'"),
    "lead": (POINTER + "joints: {j1: {drive: {lead: 5}}}", ":3: a turning joint has a `gear`"),
    "gripper": (POINTER + "gripper: {joint: j3}", ":3: no joint 'j3' besides the arm's"),
    "opening": (POINTER + "gripper: {joint: pinch, open: 170}", ":3: open is outside the range"),
}


@pytest.mark.parametrize("case", MISTAKES)
def test_a_mistake_is_refused_with_its_place_and_cause(case, load):
    text, message = MISTAKES[case]
    with pytest.raises(DescriptionError, match=message):
        load(text, "arm.yaml")
