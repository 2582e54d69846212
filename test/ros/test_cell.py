"""The live cell: through `Arm`, in lockstep and over ROS, and as the other nodes see it."""

from dataclasses import replace

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, TwistStamped
from moveit_msgs.srv import GetPositionIK
from numpy.testing import assert_allclose
from rclpy.serialization import serialize_message
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from arm_controller import Arm
from arm_controller.ros.messages import from_variables, variable_messages
from arm_controller.ros.moves import from_moves, move_message
from arm_description import load_cell
from arm_description.cell.bodies import Body, Shape
from arm_description.cell.model import SignalError
from arm_description.cell.state import CellState
from arm_description.errors import DescriptionError
from arm_description.poses import pose_from_rpy
from arm_description.ros import LATCHED, from_pose, pose_message
from arm_interfaces import action, msg, srv
from arm_kinematics.ros.cells import CellReader, body_message, cell_message, state_message
from arm_motion import MoveError, Target, ToolJog
from arm_motion.moves import FreeMove, Switch
from arm_motion.programs import ProgramError, parse_program
from support.cells_in_ros import CELL, down_at, pick_plank, tidy_cell, write_cell
from support.controller import Tape, until
from support.marker import Viewer
from support.processes import START_TIMEOUT
from support.ros import Transforms, new_namespace, start_node
from support.urdfs import write


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return write_cell(tmp_path_factory.mktemp("cell"))


@pytest.fixture(scope="module")
def namespace(file):
    """A base other than the world, and a prefix, show up any confusion."""
    namespace, arm = new_namespace(), {"arm": file, "base": "base_link", "prefix": "left_"}
    with (
        start_node("arm_controller.ros.node", namespace, **arm) as controller,
        start_node("arm_kinematics.ros.node", namespace, **arm) as kinematics,
        start_node("arm_controller.ros.dragging.node", namespace) as marker,
    ):
        yield namespace
    assert all("Traceback" not in node.output for node in (controller, kinematics, marker))


@pytest.fixture
def arm(connected, file):
    return tidy_cell(connected, file)


@pytest.fixture(params=["lockstep", "ros"])
def either(request, file):
    if request.param == "ros":
        yield request.getfixturevalue("arm")
    else:
        with Arm.simulated(load_cell(file, base="base_link", prefix="left_")) as arm:
            yield arm


def test_a_part_is_picked_counts_in_the_checks_and_is_put_back_by_a_reset(either):
    arm = either
    pick_plank(arm)
    plank = arm.cell.parts["plank"]
    assert (plank.held_by, plank.mass, plank.shape.size) == ("cup", 0.5, (0.04, 0.3, 0.03))
    assert_allclose(plank.pose[:3, 3], (0.41, 0, 0.265), atol=5e-4)
    with pytest.raises(MoveError, match="plank would hit table"):
        arm.move_line(down_at(0.41, 0, 0.22), tool="cup", frame="world")
    arm.set_output("vacuum", False)
    arm.cell.reset()
    assert arm.cell.parts["plank"].held_by is None
    assert_allclose(arm.cell.parts["plank"].pose[:3, 3], (0.41, 0, 0.215))


def test_signals_have_names_and_doors_and_belts_obey_them(either):
    arm = either
    arm.cell.force("holding", True)
    assert arm.cell.signals["holding"] and arm.cell.state.forced == {"holding"}
    arm.cell.force("holding", None)
    assert not arm.cell.signals["holding"]
    arm.set_output("open", True)
    assert arm.status.outputs[1] and arm.cell.obstacles["door"].pose[2, 3] == pytest.approx(0.4)
    arm.set_output("go", True)
    until(arm, lambda: (ball := arm.cell.parts.get("ball_1")) and ball.pose[0, 3] > -0.2001)
    with pytest.raises(SignalError, match="did you mean 'holding'"):
        arm.cell.force("holdin", True)
    with pytest.raises(SignalError, match="is an input"):
        arm.set_output("holding", True)


def test_another_layout_is_taken_and_a_bad_one_changes_nothing(either, file):
    arm = either
    arm.cell.revise(CELL.replace("[410, 0, 200]", "[410, 30, 190]"), str(file))
    with pytest.raises(DescriptionError, match=r"cell.yaml:10: there is no frame 'bank'"):
        arm.cell.revise(CELL.replace("frame: bench", "frame: bank"), str(file))
    assert_allclose(arm.cell.obstacles["table"].pose[:3, 3], (0.41, 0.03, 0.18))
    arm.move_line(Target(position=(0, 0, 0.15)), tool="cup", frame="bench")
    assert_allclose(arm.pose[:3, 3], (0.41, 0.03, 0.43), atol=3e-4)


def test_a_jog_goes_along_a_frames_axes(either):
    start = either.pose
    either.jog(ToolJog((0.1, 0, 0), frame="bench", step=0.02)).wait()
    assert_allclose((either.pose - start)[:3, 3], (0, 0.02, 0), atol=5e-4)


def test_a_free_move_switches_outputs_by_name_and_by_number(either):
    goal, switches = either.model.home + 0.1, [Switch("open", True, -0.01), Switch(7, True)]
    either.move_free(goal, clearance=0.0, switches=switches)
    assert_allclose(either.joints, goal, atol=1e-3)
    assert either.cell.signals["open"] and either.status.outputs[7]
    with pytest.raises(MoveError, match="did you mean 'open'"):
        either.move_free(either.model.home, switches=[Switch("opn", True)])


PROGRAM = """
variables: {count: 0, done: false}
routines:
  put:
    steps:
      - set: {count: count + 1}
      - move_line: {to: {xyz: [410, 0, 400]}}
steps:
  - call: {routine: put}
  - follow: {drawing: line.gcode, tool: cup, frame: bench, offset: [0, 0, 100], speed: 200}
  - set: {done: true}
  - message: "{count} drawn"
"""


def test_a_program_finds_its_drawing_and_shows_its_variables_messages_and_steps(either, tmp_path):
    write(tmp_path, "line.gcode", "G21 G90\nG0 X0 Y0\nG1 X20 Y0 F600\n")
    tape = Tape(either)
    either.run(parse_program(PROGRAM, "job", tmp_path / "job.yaml"), approach=False)
    until(either, lambda: tape.events("message") == ["1 drawn"])
    tape.stop()
    assert repr(either.variables) == repr({"count": 1.0, "done": True})
    far = parse_program(PROGRAM.replace("[410,", "[4100,"), "job", tmp_path / "job.yaml")
    with pytest.raises(ProgramError, match=r"^job:7: .*reach") as refusal:
        either.run(far)
    assert refusal.value.step.number == "put.2"


def test_a_moves_options_and_a_programs_variables_survive_their_messages():
    switches = [Switch("glue", True, -0.01, 0.2), Switch(0, False)]
    sent = FreeMove(Target(joints=np.ones(6)), clearance=0.0, upright=0.1, switches=switches)
    (move,) = from_moves([move_message(sent)])
    assert (move.kind, move.clearance, move.upright, move.switches) == ("free", 0, 0.1, switches)
    plain, pose = {"n": 0.0, "on": False, "word": ""}, pose_from_rpy((1, 2, 3), (0.1, 0.2, 0.3))
    back = from_variables(variable_messages(plain | {"at": pose}))
    assert_allclose(back.pop("at"), pose, atol=1e-12)
    assert repr(back) == repr(plain)


def test_a_thousand_parts_take_under_a_hundred_bytes_each_and_come_back_as_they_were(file):
    cell, random = load_cell(file), np.random.default_rng(0)
    plank = cell.parts["plank"]
    poses = [pose_from_rpy(*random.uniform(-3, 3, (2, 3))) for _ in range(1000)]
    parts = {f"p{i}": replace(plank, name=f"p{i}", pose=pose) for i, pose in enumerate(poses)}
    state = replace(CellState.at_start(cell), parts=parts, moving=frozenset({"p3"}))
    moment, reader = state_message(state), CellReader(cell)
    assert len(serialize_message(moment)) < 100_000
    first = reader.read(cell_message(state, 1), moment)
    assert_allclose([part.pose for part in first.parts.values()], poses, atol=1e-12)
    assert first.moving == {"p3"} and first.cell.obstacles["wedge"].shape.kind == "mesh"
    assert reader.read(None, moment).parts["p5"] is first.parts["p5"]


def test_the_released_move_action_takes_a_free_move(client, arm):
    goal = arm.model.home - 0.1
    step = msg.MoveStep(kind="free", targets=[msg.Target(joints=goal)])
    handle = client.send_goal(action.Move, "arm_controller/move", action.Move.Goal(moves=[step]))
    assert client.result(handle.get_result_async(), 60).result.outcome.error == ""
    assert_allclose(arm.joints, goal, atol=1e-3)


def test_the_topics_are_latched_and_speak_only_of_changes(client, arm):
    layouts = client.listen(msg.Cell, "arm_controller/cell", LATCHED)
    moments = client.listen(msg.CellState, "arm_controller/cell_state", LATCHED)
    client.spin_until(lambda: layouts and moments)
    assert from_pose(layouts[0].frames[0])[:3, 3] == pytest.approx((0.41, 0, 0.2))
    arm.move_joint(arm.model.home + 0.1)
    ask = srv.SetSignal.Request(name="open", value=True)
    assert not client.call(srv.SetSignal, "arm_controller/set_signal", ask).outcome.error
    client.spin_until(lambda: moments[-1].signal_values[1])
    assert (len(layouts), len(moments), moments[-1].revision) == (1, 2, layouts[0].revision)


def test_added_bodies_refuse_moves_and_bad_ones_are_refused(client, arm):
    def add(*shapes):
        bodies = [body_message(Body("crate", each, down_at(0.41, 0.2, 0.4))) for each in shapes]
        ask = srv.SetAdded.Request(bodies=bodies)
        return client.call(srv.SetAdded, "arm_controller/set_added", ask).outcome.message

    assert "above zero" in add(Shape("box", (0.1, np.nan, 0.1)))
    assert "not 'cone'" in add(Shape("cone", (0.1, 0.1, 0.1)))
    assert "mesh cache" in add(Shape("mesh", (0.1, 0.1, 0.1), __file__))
    assert not add(Shape("sphere", (0.1, 0.1, 0.1)))
    try:
        assert [body.name for body in arm.cell.state.added] == ["crate"]
        with pytest.raises(MoveError, match="would hit crate"):
            arm.move_line(Target(position=(0.41, 0.2, 0.41)))
    finally:
        add()


def test_tf_and_the_markers_follow_the_frames_and_the_parts(client, arm, file):
    transforms, messages = Transforms(client), client.listen(MarkerArray, "arm_controller/markers")

    def shown():
        markers = {}
        for each in (marker for message in messages for marker in message.markers):
            markers = (
                {} if each.action == Marker.DELETEALL else markers | {(each.ns, each.id): each}
            )
        return {each.text: each for each in markers.values() if each.action == Marker.ADD}

    def parent_is(link):
        plank = transforms.newest.get("left_parts/plank"), shown().get("plank")
        return all(each and each.header.frame_id == link for each in plank)

    client.spin_until(lambda: parent_is(arm.model.root) and "left_bench" in transforms.newest)
    assert_allclose(transforms.pose("left_parts/plank")[:3, 3], (0.41, 0, 0.215))
    assert shown().keys() >= {"stand", "table", "door", "belt"}
    assert shown()["wedge"].mesh_resource == f"file://{arm.cell.obstacles['wedge'].shape.mesh}"
    assert_allclose(from_pose(shown()["wedge"].pose)[:3, 3], (0.31, -0.33, 0.28))
    pick_plank(arm)
    client.spin_until(lambda: parent_is(arm.model.tip))
    assert from_pose(shown()["plank"].pose)[2, 3] == pytest.approx(0.1555, abs=5e-4)
    arm.set_output("vacuum", False)
    arm.cell.revise(
        CELL.replace("[410, 0, 200]", "[410, 30, 190]").replace("wedge:", "w:"), str(file)
    )
    client.spin_until(lambda: transforms.pose("left_bench")[1, 3] == pytest.approx(0.03))
    client.spin_until(lambda: "w" in shown() and "wedge" not in shown())


def test_ik_and_the_drag_marker_see_the_frames_the_meshes_and_the_held_part(client, arm):
    def ik(frame, pose):
        request = GetPositionIK.Request()
        ask = request.ik_request
        ask.group_name, ask.avoid_collisions, ask.ik_link_name = "arm", True, "left_cup"
        ask.pose_stamped = PoseStamped(header=Header(frame_id=frame), pose=pose_message(pose))
        return client.call(GetPositionIK, "arm_kinematics/compute_ik", request)

    beside = down_at(0.41, -0.22, 0.2)  # where the cup clears the table, and the plank would not
    client.spin_until(lambda: ik("", beside).error_code.val == 1)
    assert "wedge" in ik("", down_at(0.29, -0.4, 0.2)).error_code.message
    for frame, height in ("left_bench", 0.1), ("left_parts/plank", 0.085):
        q = ik(frame, down_at(0, 0, height)).solution.joint_state.position[:6]
        assert_allclose(arm.kinematics.fk(q)[:3, 3], (0.41, 0, 0.39), atol=1e-6)
    viewer = Viewer(client)
    viewer.drag(down_at(0.41, -0.22, 0.29))
    client.spin_until(lambda: viewer.ghost and not viewer.problem)
    pick_plank(arm)
    client.spin_until(lambda: "plank" in ik("", beside).error_code.message)
    client.spin_until(lambda: "plank" in viewer.problem)


def test_a_twist_goes_along_the_axes_of_the_frame_that_it_names(client, arm):
    start, twist = arm.pose, TwistStamped(header=Header(frame_id="left_bench"))
    twist.twist.linear.x = 0.05
    topic = client.publisher(TwistStamped, "arm_controller/delta_twist_cmds")
    client.spin_until(lambda: topic.publish(twist) or arm.pose[1, 3] > 0.01, START_TIMEOUT)
    assert_allclose(arm.pose[[0, 2], 3], start[[0, 2], 3], atol=1e-3)
