"""The MoveIt package of each arm. Pinocchio, which reads SRDF too, is the independent judge."""

import ast
import shlex
from functools import cache

import numpy as np
import pinocchio as pin
import pytest
import yaml
from catkin_pkg.package import parse_package
from lxml import etree

from arm_bringup.stock import cartesian_path_group, planning_pipelines, rviz_view
from arm_description import load_arm
from arm_description.errors import ArmError
from arm_description.urdf.elements import add
from arm_kinematics import Kinematics
from arm_moveit_config import write_package
from support.arms import arm, real_path
from support.corners import corners
from support.processes import ROOT, run_arm

TABLES = ROOT / "test/data/tables"
ARMS = ["industrial6", "desktop6", "simple3", "scara", "gantry", "ar4", "kinova_j2n6s300", "ur5"]


class Package:
    """A package's files, found as moveit_configs_utils finds them."""

    def __init__(self, folder):
        self.folder = folder
        index = self.yaml("../.setup_assistant")["moveit_setup_assistant_config"]
        owner = index["urdf"]["package"]
        home = folder if owner == parse_package(str(folder)).name else ROOT / owner
        self.urdf = (home / index["urdf"]["relative_path"]).read_text("utf-8")
        self.srdf = (folder / index["srdf"]["relative_path"]).read_text("utf-8")
        self.semantic = etree.fromstring(self.srdf)

    def yaml(self, name):
        return yaml.safe_load((self.folder / "config" / name).read_bytes())

    def launched_arm(self):
        """The model that the launch file gives the controller."""
        code = ast.parse((self.folder / "launch/moveit.launch.py").read_bytes())
        (which,) = (ast.literal_eval(each.value) for each in code.body if type(each) is ast.Assign)
        args = dict(word.split("=", 1) for word in shlex.split(which.pop("args")))
        return load_arm(**which, args=args)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    @cache
    def write(name):
        table, folder = TABLES / f"{name}.yaml", tmp_path_factory.mktemp(name)
        source = name if name in ARMS[:3] else table if table.exists() else real_path(name)
        write_package(source, folder)
        return Package(folder), load_arm(source)

    return write


def pinocchio_world(package):
    model = pin.buildModelFromXML(package.urdf)
    shapes = pin.buildGeomFromUrdfString(model, package.urdf, pin.GeometryType.COLLISION)
    links = [model.frames[each.parentFrame].name for each in shapes.geometryObjects]
    shapes.addAllCollisionPairs()

    def colliding(q):
        found = pin.GeometryData(shapes)
        pin.computeCollisions(model, model.createData(), shapes, found, q, False)
        return {
            frozenset((links[pair.first], links[pair.second]))
            for pair, result in zip(shapes.collisionPairs, found.collisionResults, strict=True)
            if result.isCollision()
        }

    return model, shapes, colliding


def test_the_package_for_industrial6_is_current(written):
    fresh, ours = written("industrial6")[0].folder, ROOT / "arm_moveit_config"
    names = [path.relative_to(fresh) for path in fresh.glob("*/*")]
    assert len(names) == 7
    for name in *names, ".setup_assistant":
        expected = (fresh / name).read_text().replace(fresh.name, ours.name)
        hint = "run: arm moveit-config industrial6 arm_moveit_config --force"
        assert (ours / name).read_text() == expected, hint


@pytest.mark.parametrize("name", ARMS)
def test_the_srdf_names_only_what_the_urdf_has_and_gives_every_joint_a_role(written, name):
    package, model = written(name)
    urdf, srdf = etree.fromstring(package.urdf), package.semantic
    assert package.urdf == model.urdf == package.launched_arm().urdf
    assert srdf.get("name") == urdf.get("name")
    links = srdf.xpath("//@link1 | //@link2 | //@parent_link | //chain/@*")
    assert set(links) <= set(urdf.xpath("link/@name"))
    assert set(srdf.xpath("//joint/@name")) <= set(urdf.xpath("joint/@name"))
    assert srdf.xpath("group[@name='arm']/chain/@tip_link") == [model.tip]
    assert bool(srdf.xpath("end_effector[@group='gripper']")) == bool(model.gripper)

    manager = package.yaml("moveit_controllers.yaml")["moveit_simple_controller_manager"]
    driven = [joint for each in manager["controller_names"] for joint in manager[each]["joints"]]
    active = urdf.xpath("joint[@type!='fixed'][not(mimic)]/@name")
    assert sorted(driven + srdf.xpath("passive_joint/@name")) == sorted(active)
    assert list(package.yaml("joint_limits.yaml")["joint_limits"]) == driven


@pytest.mark.parametrize("name", ARMS)
def test_limits_are_doubles_and_leave_room_for_what_moveit_overshoots(written, name):
    package, model = written(name)
    limits = package.yaml("joint_limits.yaml")["joint_limits"]
    for index, joint in enumerate(model.joint_names):
        assert (
            limits[joint]["has_velocity_limits"] is limits[joint]["has_acceleration_limits"] is True
        )
        assert 0.9 < limits[joint]["max_velocity"] / model.max_velocity[index] < 0.99
        assert 0.9 < 1.4 * limits[joint]["max_acceleration"] / model.max_acceleration[index] < 1
    tool = package.yaml("pilz_cartesian_limits.yaml")["cartesian_limits"]
    assert tool.pop("max_trans_dec") == -tool["max_trans_acc"]
    assert all(0.01 < limit < 100 for limit in tool.values())
    # ROS refuses an integer where MoveIt has declared a double.
    numbers = [*tool.values(), *(value for joint in limits.values() for value in joint.values())]
    assert {type(number) for number in numbers} == {bool, float}
    assert package.yaml("kinematics.yaml")["arm"]["position_only_ik"] == (len(model.home) < 6)


def test_a_blend_of_two_lines_at_full_speed_keeps_within_the_joints_limits(written):
    """Pilz fades from the line that brakes to the one that starts, and refuses any excess."""
    package, model = written("industrial6")
    tool = package.yaml("pilz_cartesian_limits.yaml")["cartesian_limits"]["max_trans_acc"]
    limits = package.yaml("joint_limits.yaml")["joint_limits"]
    limits = [limits[name]["max_acceleration"] for name in model.joint_names]
    kinematics = Kinematics(model)
    radius, step = 0.05, 0.1  # m, and the s between Pilz's points
    duration = np.sqrt(2 * radius / tool)
    share = np.arange(-step, duration + 1.5 * step, step)[:, None] / duration
    fade = (share**3 * (10 - 15 * share + 6 * share**2)).clip(0, 1)
    for poses in corners(30):
        lines = np.diff([pose[:3, 3] for pose in poses], axis=0)
        arriving, leaving = radius * lines / np.linalg.norm(lines, axis=1, keepdims=True)
        way = fade * share**2 * leaving - (1 - fade) * (1 - share) ** 2 * arriving
        jacobian = kinematics.jacobian(kinematics.ik(poses[1], model.home))
        joints = np.diff(way, 2, axis=0) / step**2 @ np.linalg.inv(jacobian)[:, :3].T
        assert (abs(joints) < limits).all()


@pytest.mark.parametrize("name", ["desktop6", "gantry", "ur5_on_a_stand"])
def test_rviz_looks_at_the_arm_wherever_it_stands(name, tmp_path):
    source = TABLES / "gantry.yaml" if name == "gantry" else name
    if name == "ur5_on_a_stand":
        robot = etree.fromstring(load_arm(real_path("ur5")).urdf)
        add(robot, "link", name="cellar")
        stand = add(robot, "joint", name="stand", type="fixed")
        add(stand, "parent", link="cellar")
        add(stand, "child", link=load_arm(real_path("ur5")).root)
        add(stand, "origin", xyz="2 0 3")
        (source := tmp_path / "raised.urdf").write_bytes(etree.tostring(robot))
    model = load_arm(source)
    text = rviz_view((ROOT / "arm_description/rviz/arm.rviz").read_text(), model)
    view = yaml.safe_load(text)["Visualization Manager"]["Views"]["Current"]
    frames = Kinematics(model).frames(model.home)
    tool = np.linalg.solve(frames[model.root], frames[model.tip])[:3, 3]
    # RViz's view is 45 degrees high.
    assert np.linalg.norm(tool - list(view["Focal Point"].values())) < 0.41 * view["Distance"]


def test_the_panel_opens_at_the_default_scaling(written):
    """It reads that from RViz's file, and opens at 0.1 without."""
    package, _ = written("industrial6")
    limits, view = package.yaml("joint_limits.yaml"), package.yaml("moveit.rviz")
    (panel,) = (d for d in view["Visualization Manager"]["Displays"] if "Planning Request" in d)
    for kind in "velocity", "acceleration":
        opens_at = panel.get(f"{kind.title()}_Scaling_Factor", 0.1)
        assert opens_at == limits[f"default_{kind}_scaling_factor"] == 0.25


def test_every_pipeline_may_wrap_an_endless_joint_of_the_start_state():
    """Without that, MoveIt answers -26 to each request while one is past half a turn."""
    defaults = {"planning_pipelines": ["ompl", "pilz"], "ompl": {"planner": "a"}, "pilz": {}}
    told = planning_pipelines(defaults)
    assert told["ompl"]["planner"] == "a" and told["ompl"]["fix_start_state"] is True
    assert told["pilz"] == {"fix_start_state": True}


def test_ompl_checks_even_a_ur5_every_few_degrees_unless_the_user_chose_otherwise(written):
    model, key = written("ur5")[1], "longest_valid_segment_fraction"
    defaults = {"planning_pipelines": ["ompl"], "ompl": {"arm_pose": {key: 0.1}}}
    told = planning_pipelines(defaults)["ompl"]
    assert told["arm"][key] * (model.upper - model.lower).sum() < 0.05
    assert told["arm_pose"][key] == 0.1


@pytest.mark.parametrize(
    ("name", "group"), [("industrial6", None), ("simple3", "arm"), ("scara", "arm_pose")]
)
def test_cartesian_paths_of_an_arm_with_few_joints_go_through_our_node(written, name, group):
    package, _ = written(name)
    solvers = package.yaml("kinematics.yaml")
    assert cartesian_path_group({"robot_description_kinematics": solvers}) == group
    assert package.semantic.xpath("group[chain]/@name") == list(solvers)
    assert not solvers.get("arm_pose", {}).get("position_only_ik")


def test_a_gantrys_tool_is_as_quick_as_its_slowest_axis(written):
    package, model = written("gantry")
    tool = package.yaml("pilz_cartesian_limits.yaml")["cartesian_limits"]
    assert tool["max_trans_vel"] == pytest.approx(0.95 * model.max_velocity.min(), rel=0.05)


@pytest.mark.parametrize("name", ARMS[:-2])
def test_moveit_can_plan_from_each_named_pose(written, name):
    package, model = written(name)
    tree, shapes, colliding = pinocchio_world(package)
    pin.removeCollisionPairsFromXML(tree, shapes, package.srdf)
    states = package.semantic.findall("group_state")
    home = {joint.get("name"): float(joint.get("value")) for joint in states[0]}
    assert np.allclose(list(home.values()), model.home, rtol=0, atol=1e-14)
    for state in states:
        given = home | {joint.get("name"): float(joint.get("value")) for joint in state}
        hand = given.get(model.gripper.joint) if model.gripper else None
        positions = model.positions([given[joint] for joint in model.joint_names], hand)
        # Pinocchio keeps a continuous joint as its cosine and sine.
        q = pin.integrate(tree, pin.neutral(tree), np.array([positions[n] for n in tree.names[1:]]))
        assert np.all((tree.lowerPositionLimit <= q) & (q <= tree.upperPositionLimit))
        assert not colliding(q), state.get("name")


@pytest.mark.parametrize("name", ["industrial6", "desktop6"])
def test_a_pair_that_can_collide_is_never_disabled_as_one_that_cannot(written, name):
    package, _ = written(name)
    tree, _, colliding = pinocchio_world(package)
    # Clipping puts many joints at their limits, where collisions are and few samples fall.
    lower, upper = tree.lowerPositionLimit, tree.upperPositionLimit
    shares = np.random.default_rng(1).uniform(-0.2, 1.2, (300, tree.nq)).clip(0, 1)
    seen = set().union(*(colliding(q) for q in lower + shares * (upper - lower)))
    reasons = {
        frozenset((each.get("link1"), each.get("link2"))): each.get("reason")
        for each in package.semantic.iter("disable_collisions")
    }
    assert "Never" in reasons.values()
    assert {reasons.get(pair, "checked") for pair in seen} - {"Adjacent", "Always"} == {"checked"}


def test_estimated_shapes_refuse_no_move(written):
    package, model = written("ur5")
    count = len(model.estimated_shapes)
    assert len(package.semantic.findall("disable_collisions")) == count * (count - 1) // 2 > 0


def test_the_command_passes_on_a_prefix_a_tip_and_xacro_arguments(tmp_path):
    urdf = arm("simple3").urdf.replace('name="simple3"', 'name="$(arg title)"')
    (tmp_path / "it's ß.xacro").write_text(urdf, "utf-8")
    options = ["--prefix", "left_", "--tip", "flange", "--arg", 'title=my "arm"/2']
    done = run_arm("moveit-config", "it's ß.xacro", "src/My Arm-2", *options, cwd=tmp_path)
    assert "ros2 launch my_arm_2 moveit.launch.py" in done.stdout, done.stderr
    package = Package(tmp_path / "src/My Arm-2")
    model = package.launched_arm()
    assert (model.name, model.tip, model.urdf) == ('my "arm"/2', "left_flange", package.urdf)
    assert package.semantic.xpath("group/chain/@*") == ["left_base_link", "left_flange"]
    view = package.yaml("moveit.rviz")["Visualization Manager"]
    assert view["Global Options"]["Fixed Frame"] == "left_base_link"


def test_a_folder_with_files_is_refused_and_force_keeps_the_users_own(tmp_path):
    manifest = "<package><name>mine</name></package>"
    (tmp_path / "package.xml").write_text(manifest)
    with pytest.raises(ArmError, match="--force"):
        write_package("simple3", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["package.xml"]
    assert write_package("simple3", tmp_path, force=True) == "mine"
    assert (tmp_path / "package.xml").read_text() == manifest


def test_a_bad_arm_or_folder_is_named_and_nothing_is_written(tmp_path):
    with pytest.raises(ArmError, match="did you mean 'simple3'"):
        write_package("simple4", tmp_path / "new")
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(ArmError, match=r"cannot write .*file: Not a directory"):
        write_package("simple3", tmp_path / "file")
