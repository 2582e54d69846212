"""What an arm file can add to a maker's URDF, and what is found without one."""

import math
import re

import numpy as np
import pinocchio as pin
import pytest
from lxml import etree
from numpy.testing import assert_allclose

from arm_controller import Arm
from arm_description import load_arm
from arm_description.dynamics import Dynamics
from arm_description.errors import DescriptionError
from arm_description.model_json import model_from_json, model_to_json
from arm_description.urdf.geometry import coal
from arm_kinematics import Collisions, Kinematics
from arm_motion import JointMove, Planner, Target
from arm_motion.programs import parse_program, plan_program
from arm_moveit_config import write_package
from support.arms import configurations
from support.oracle import Oracle
from support.urdfs import CASES, LIMIT, fixed, joint, three_joints, write

PLAIN = (CASES / "xml_prefix.urdf").read_text()


def box(size, xyz="0 0 0", tag="collision"):
    return f'<{tag}><origin xyz="{xyz}"/><geometry><box size="{size}"/></geometry></{tag}>'


def remedy(model, words):
    """The line that a doubt says to add."""
    (doubt,) = (each for each in model.doubts if words in each)
    return re.search("`(.*?)`", doubt)[1]


def test_the_line_that_a_doubt_gives_stands_the_arm_up(arm_file):
    model = arm_file("y_up.urdf", remedy(load_arm(CASES / "y_up.urdf"), "on its side"))
    upright, q = load_arm(CASES / "xml_prefix.urdf"), np.array([0.3, 0.5, 0.7])
    assert not model.doubts and (model.home == upright.home).all()
    assert_allclose(Oracle(model).pose(q), Oracle(upright).pose(q), atol=1e-5)
    assert_allclose(Dynamics(model).gravity(q), Dynamics(upright).gravity(q), atol=1e-4)


def test_and_gives_the_forearm_an_end(arm_file):
    model = arm_file("tip_no_tool.urdf", remedy(load_arm(CASES / "tip_no_tool.urdf"), "the tip"))
    assert (model.tip, model.doubts) == ("tcp", ())
    assert_allclose(Oracle(model).pose([0, 0, math.pi / 2])[:3, 3], (0.18, 0, 0.35), atol=1e-12)


@pytest.mark.parametrize("rpy", ["[180, 0, 0]", "[0, 90, 0]"])
def test_an_arm_hangs_from_a_ceiling_or_a_wall(arm_file, rpy):
    model = arm_file(PLAIN, f"mount: {{xyz: [0, 0, 900], rpy: {rpy}}}")
    first_joint = abs(Dynamics(model).gravity(np.array([1.5, 1.0, 0.0]))[0])
    assert not model.doubts and (first_joint > 0.1) == (rpy == "[0, 90, 0]")
    with Arm.simulated(model) as arm:
        arm.move_joint(np.zeros(3))
        expected = (0, 0, 0.35) if rpy == "[180, 0, 0]" else (0.55, 0, 0.9)
        assert_allclose(arm.pose[:3, 3], expected, atol=1e-4)


def test_with_no_floor_the_arm_reaches_below_its_foot(arm_file):
    below = JointMove([0, 2.0, 1.0])
    assert Collisions(arm_file(PLAIN)).contact(below.to).second == "floor"
    model = arm_file(PLAIN, "floor: false")
    assert not Planner(model).plan(model.home, [below]).notes
    assert model_to_json(model_from_json(model_to_json(model))) == model_to_json(model)


def test_an_offset_moves_a_joints_zero_and_no_link(arm_file):
    follower = joint("m", "l1", "rod", more=f'{LIMIT}<mimic joint="j2" multiplier="-2"/>')
    urdf = three_joints(fixed("l3", "tool0"), follower)
    plain, moved = arm_file(urdf), arm_file(urdf, "joints: {j2: {offset: 30}}")
    shift = np.radians([0, 30, 0])
    assert_allclose([moved.lower + shift, moved.upper + shift], [plain.lower, plain.upper])
    for q in configurations(plain, 5):
        for link in ("tool0", "rod"):
            assert_allclose(
                Oracle(moved).pose(q - shift, link), Oracle(plain).pose(q, link), 0, 1e-12
            )


def test_no_typed_figure_is_replaced(arm_file):
    model = arm_file(
        PLAIN,
        "joints:",
        "  j1: {speed: 400, acceleration: 9000, drive: {gear: 100, rated_rpm: 600}}",
        "  j2: {effort: 0.1}",
        "  j3: {speed: 0.01, drive: {rated_torque: 1e-4, gear: 2}}",
    )
    assert_allclose(np.degrees(model.max_velocity[[0, 2]]), (400, 0.01))
    assert math.degrees(model.max_acceleration[0]) == pytest.approx(9000)
    assert (model.peak_torque[1], model.rated_torque[2]) == pytest.approx((0.1, 2e-4))
    assert (
        model.weak_joints == {"j2", "j3"} and "6667 rpm of a motor rated for 600" in model.doubts[0]
    )


def test_a_hand_with_a_motor_for_each_finger_closes_them_all(arm_file):
    def finger(name, y, z, axis, lower, upper):
        limit = f'<limit lower="{lower}" upper="{upper}" velocity="1" effort="1"/>'
        shape = box("0.05 0.01 0.01", "0.025 0 0")
        return joint(f"finger_{name}", "l3", name, "revolute", f"0.1 {y} {z}", axis, limit, shape)

    fingers = [
        finger("a", 0.04, 0, "0 0 -1", 0, 0.6),
        finger("b", -0.04, 0.02, "0 0 -1", -0.5, 0.1),
        finger("c", -0.04, -0.02, "0 0 1", 0, 0.3),
    ]
    model = arm_file(three_joints(fixed("l3", "tool0"), *fingers))
    for end, expected in [("open", [0, 0.1, 0]), ("closed", [0.6, -0.5, 0.3])]:
        positions = model.positions(model.home, getattr(model.gripper, end))
        assert_allclose([positions[f"finger_{name}"] for name in "abc"], expected, atol=1e-12)
    assert len(etree.fromstring(model.urdf).findall("joint/mimic")) == 2


def test_drawn_jaws_part_as_they_open_wherever_their_origins_are(arm_file):
    """As on the AR4, each slide's origin lies beside the other's."""

    def jaw(name, z, sense, more=""):
        limit = f'<limit lower="-0.014" upper="0" velocity="0.1" effort="5"/>{more}'
        mass = (
            f'<inertial><origin xyz="0.01 {-0.004 * sense} {-z}"/><mass value="0.01"/></inertial>'
        )
        return joint(name, "l3", name, "prismatic", f"0.1 0 {z}", f"0 {sense} 0", limit, mass)

    jaws = jaw("jaw1", -0.015, 1), jaw("jaw2", 0.015, -1, '<mimic joint="jaw1"/>')
    model = arm_file(three_joints(fixed("l3", "tool0"), *jaws))
    robot, gaps = etree.fromstring(model.urdf), []
    for opening in (model.gripper.closed, model.gripper.open):
        frames = Kinematics(model).frames(model.home, {"jaw1": opening})
        centres = [
            frames[name] @ [*map(float, robot.xpath(path)[0].split()), 1]
            for name in ("jaw1", "jaw2")
            for path in [f"link[@name='{name}']/visual/origin/@xyz"]
        ]
        gaps.append(math.dist(*centres))
    assert gaps == pytest.approx([0.008, 0.036])


# A head on the base, in the place that the forearm would like for its home.
HEAD = box("0.1 0.1 0.1", "0.15 0 0.4")
CROWDED = PLAIN.replace('<link name="base">', f'<link name="base">{HEAD}')
# A rod on the turret, which the forearm is inside wherever it leans forward.
BALANCED = PLAIN.replace(
    '<link name="turret"/>', f'<link name="turret">{box(".9 .02 .9", ".4 0 0")}</link>'
)


def test_the_home_is_free_where_the_best_posture_is_not(arm_file):
    model, best = arm_file(CROWDED), arm_file(PLAIN).home
    assert Collisions(model).contact(best) and not Collisions(model).contact(model.home)


def test_links_that_mostly_touch_are_doubted_and_can_be_exempted(arm_file, tmp_path):
    line = remedy(arm_file(BALANCED), "built to overlap")
    assert line == "may_touch: [[turret, fore]]"
    best = arm_file(PLAIN).home
    models = [arm_file(BALANCED, line)]
    pair = '<disable_collisions link1="fore" link2="turret" reason="Default"/>'
    write(tmp_path, "other.srdf", f'<robot name="another_robot">{pair}</robot>')
    assert not arm_file(BALANCED).may_touch
    models.append(arm_file(BALANCED, "srdf: other.srdf"))
    write(tmp_path, "config/mine.srdf", f'<robot name="xml_prefix">{pair}</robot>')
    for model in [*models, arm_file(BALANCED)]:
        assert not model.doubts and (model.home == best).all()
        assert Collisions(model).contact(best) is None
    with pytest.raises(DescriptionError, match=r"arm.yaml:3: no link 'fire'; did you mean 'fore'"):
        arm_file(BALANCED, "may_touch: [[turret, fire]]")


def test_a_link_that_is_only_drawn_is_checked_by_a_box_round_it(arm_file):
    model = arm_file(
        PLAIN.replace('name="tool0"/>', f'name="tool0">{box(".4 .4 .4", tag="visual")}</link>')
    )
    (note,) = Planner(model).plan(np.zeros(3), [JointMove([0, 1.0, 1.0])]).notes
    assert note.text == "tool0 would hit floor, going by its estimated shape"


def test_ros_gets_a_collada_mesh_at_the_size_at_which_it_is_checked():
    """Coal's own loader passes over the file's unit, as MoveIt's does."""
    model = load_arm(CASES / "dae_units.urdf")
    (uri,) = etree.fromstring(model.urdf).xpath("link/collision/geometry/mesh/@filename")
    corners = coal.MeshLoader().load(uri.removeprefix("file://")).vertices()
    assert_allclose(np.ptp(corners, axis=0), 0.02, rtol=1e-6)
    assert pin.buildGeomFromUrdfString(Oracle(model).pin, model.urdf, pin.COLLISION).ngeoms


def test_a_mesh_in_millimetres_and_a_git_lfs_pointer_are_named(arm_file, tmp_path):
    urdf = (CASES / "dae_units.urdf").read_text()
    write(tmp_path, "big.dae", (CASES / "dae_units_mm.dae").read_text().replace("0.001", "1"))
    doubt = arm_file(urdf.replace("dae_units_mm", "big")).doubts[0]
    assert "big.dae of tool0 is 20 m" in doubt and 'scale="0.001 0.001 0.001"' in doubt
    write(tmp_path, "lfs.stl", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    model = arm_file(urdf.replace("dae_units_mm.dae", "lfs.stl"))
    assert "git lfs pull" in model.estimates[0] and "<mesh" not in model.urdf


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('<link name="turret"/>', '<!-- a ---><link name="turret"/><!-- b -->'),
        ('<link name="turret"/>', '<link name="turret"><visual><geometry/></visual></link>'),
        ('<link name="turret"/>', '<link name="turret" a:b="1"><inertial/></link>'),
        ('<origin xyz="0 0 0.1"/><axis', '<origin xyz="0 0 0.1"/><origin xyz="0 0 0.1"/><axis'),
        ('<child link="tool0"/>', '<child link="tool0"/><axis xyz=""/><limit/>'),
        ('<child link="upper"/>', '<child link="upper"/><dynamics K="1"/><calibration/>'),
        ("<gazebo>", "<gazebo><![CDATA[ <!-- ]]>"),
        ('type="fixed"', 'type="floating"'),
        ('lower="-2" upper="2"', 'lower="2" upper="-2"'),
    ],
)
def test_what_urdfdom_lets_pass_gives_the_same_arm(arm_file, old, new):
    assert old in PLAIN
    clean, other = arm_file(PLAIN), arm_file(PLAIN.replace(old, new, 1))
    assert_allclose(Oracle(other).pose(clean.home), Oracle(clean).pose(clean.home))
    assert (other.drives, other.lower.tolist()) == (clean.drives, clean.lower.tolist())
    assert bool(other.doubts) == ("floating" in new or "lower" in new)


@pytest.mark.parametrize("flaw", [b"<asset><author>R&D</author>", b"<asset><!-- \xfc -- -->"])
def test_a_mesh_that_only_ros_would_read_keeps_its_size_with_no_cache(
    arm_file, tmp_path, flaw, monkeypatch
):
    write(tmp_path, "odd.dae", (CASES / "dae_units_mm.dae").read_bytes().replace(b"<asset>", flaw))
    monkeypatch.setenv("XDG_CACHE_HOME", str(write(tmp_path, "not_a_folder", "")))
    model = arm_file((CASES / "dae_units.urdf").read_text().replace("dae_units_mm", "odd"))
    (gap,) = (
        c
        for c in Collisions(model).clearances(np.zeros(3), 1)
        if c.first == "tool0" and c.second == "floor"
    )
    assert gap.distance == pytest.approx(0.54)


def test_a_link_that_lost_one_of_its_shapes_is_named_in_the_verdict(arm_file):
    gone = '<collision><geometry><mesh filename="gone.stl"/></geometry></collision>'
    model = arm_file(PLAIN.replace('<link name="fore">', f'<link name="fore">{gone}'))
    playback = plan_program(parse_program("steps: []"), Planner(model))
    assert playback.not_checked.endswith("; the missing meshes of fore.")


def test_a_typed_acceleration_that_is_too_brisk_is_named_and_slows_no_other_joint(arm_file):
    model = arm_file(PLAIN, "joints: {j1: {effort: 4, acceleration: 6000}}")
    assert model.max_acceleration[1:].min() > 1 and "drives of j1 cannot give" in model.doubts[0]


def test_a_scara_with_a_bare_spindle_points_down(tmp_path):
    rows = "[{d: 300, a: 250}, {a: 200, alpha: %d}, {type: prismatic, range: [0, 150]}, {}]"
    for alpha in (0, 180):
        text = (
            f"units: {{length: mm, angle: deg}}\ndh: {{convention: standard, rows: {rows % alpha}}}"
        )
        model = load_arm(write(tmp_path, "scara.yaml", text))
        assert_allclose(
            Oracle(model).pose(model.home)[:3, :3] @ model.tool_axis, (0, 0, -1), 0, 1e-9
        )


@pytest.mark.parametrize("tool", [None, "flange", "tcp"])
def test_each_of_an_arms_own_tools_points_the_same_way(tool):
    model = load_arm("industrial6")
    move = JointMove(Target(position=(0.4, 0, 0.4), direction=(0, 0, -1)), tool=tool)
    end = Planner(model).plan(model.home + 0.3, [move]).end
    assert_allclose(Oracle(model).pose(end)[:3, 2], (0, 0, -1), atol=1e-9)


def test_an_srdf_that_we_wrote_while_shapes_were_missing_exempts_nothing(arm_file, tmp_path):
    write_package(write(tmp_path, "arm.urdf", PLAIN), tmp_path / "mine")
    for folder in ("config", "launch"):
        (tmp_path / "mine" / folder).rename(tmp_path / folder)
    assert list((tmp_path / "config").glob("*.srdf")) and not arm_file(PLAIN).may_touch


def test_a_mass_in_grams_one_range_in_radians_and_a_mount_on_the_floor_are_doubted(arm_file):
    heavy = PLAIN.replace(
        '"turret"/>', '"turret"><inertial><mass value="120"/></inertial></link>', 1
    )
    lines = "joints: {j1: {range: [-1.57, 1.57]}}", "mount: {rpy: [180, 0, 0]}"
    ranges, mass, stance = arm_file(heavy, *lines).doubts
    assert "ranges of j1 are only" in ranges and "masses in kg" in mass
    assert "upside down" in stance and "rpy" not in stance
