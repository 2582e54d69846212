"""Moves that start in collision, judged by the depth of the arm's own points."""

import numpy as np
import pytest
from lxml import etree

from arm_description import load_arm
from arm_kinematics import Box
from arm_motion import (
    ArcMove,
    CircleMove,
    JointJog,
    JointMove,
    LineMove,
    MoveError,
    Planner,
    SplineMove,
    ViaMove,
)
from arm_motion.jog import Jogger
from arm_motion.programs import parse_program, plan_program
from support.arms import REAL_FOLDER
from support.controller import simulated
from support.motion import planner_for, pose, random_move


def fingers(x, y, z):
    """The pose that has their ends there, pointing down."""
    return pose([x, y, z + 110])


@pytest.fixture
def planner():
    return planner_for("industrial6")


@pytest.fixture
def sunk(planner):
    """The fingers are 50 mm into the floor."""
    joints = planner.kinematics.ik(fingers(400, 0, -50))
    assert planner.collisions.contact(joints).second == "floor"
    return joints


WAYS_OUT = {
    "line": lambda: LineMove(fingers(400, 0, 100)),
    "joint": lambda: JointMove(fingers(400, 0, 100)),
    "arc": lambda: ArcMove(fingers(410, 0, 25), fingers(400, 0, 100)),
    "circle": lambda: CircleMove([0.3, 0, 0.06], [0, -1, 0], 1.2),
    "spline": lambda: SplineMove([fingers(400, 10, 20), fingers(400, 0, 100)]),
    "via": lambda: ViaMove([fingers(400, 0, -20), fingers(400, 0, 100)]),
}


@pytest.mark.parametrize("kind", WAYS_OUT)
def test_any_kind_of_move_may_lead_out(planner, sunk, kind):
    plan = planner.plan(sunk, [WAYS_OUT[kind]()])
    assert planner.collisions.contact(plan.end) is None
    (note,) = [note for note in plan.notes if note.kind == "collision"]
    assert "50.0 mm inside floor" in note.text


@pytest.mark.parametrize("kind", [LineMove, JointMove])
def test_it_may_take_several_moves_and_they_blend(planner, sunk, kind):
    moves = [kind(fingers(400, 0, -30), blend=0.005), kind(fingers(420, 0, 100))]
    plan = planner.plan(sunk, moves)
    assert [note.index for note in plan.notes if note.kind != "slowed"] == [0, 1]
    assert np.abs(plan.end - sunk).max() < 1.0  # on the same branch


def test_a_program_may_start_in_collision(planner, sunk):
    text = "format: 1\nsteps:\n  - move_line: {to: {xyz: [400, 0, 210], rpy: [180, 0, 0]}}"
    playback = plan_program(parse_program(text, "out"), planner, sunk, approach=True)
    assert planner.collisions.contact(playback.end) is None


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        ([LineMove(fingers(400, 0, -51))], "deeper into floor"),
        ([JointMove(fingers(400, 0, -70))], "deeper into floor"),
        ([SplineMove([fingers(420, 0, -60), fingers(440, 0, 100)])], "deeper into floor"),
        ([ArcMove(fingers(430, 0, -20), fingers(460, 0, -40))], "deeper into floor"),
        ([ArcMove(fingers(450, 0, 60), fingers(500, 0, -20))], "would hit floor"),
        ([LineMove(fingers(400, 0, 100)), LineMove(fingers(400, 0, -20))], "move 2 .* hit floor"),
    ],
)
def test_going_deeper_or_coming_back_in_is_refused(planner, sunk, moves, words):
    with pytest.raises(MoveError, match=words) as refusal:
        planner.plan(sunk, moves)
    assert refusal.value.cause == "collision"


def test_nothing_new_may_be_touched_on_the_way_out(planner, sunk):
    post = Box("post", [0.02, 0.02, 0.6], pose([400, 90, 300]))
    planner = planner.with_obstacles([post])
    assert {each.second for each in planner.collisions.clearances(sunk, 0.0)} == {"floor"}
    with pytest.raises(MoveError, match=r"would hit post\. As it starts with .* inside floor"):
        planner.plan(sunk, [LineMove(fingers(400, 80, -45))])


def test_the_way_out_that_a_refusal_names_works_as_a_move_and_as_a_jog(planner, sunk):
    with pytest.raises(MoveError, match="joint_2 in its negative direction"):
        planner.plan(sunk, [LineMove(fingers(400, 0, -60))])
    way = -0.3 * np.eye(6)[1]
    jog = Jogger(planner).plan(JointJog(way, step=0.3), (sunk, np.zeros(6)))
    assert jog.end == pytest.approx(planner.plan(sunk, [JointMove(sunk + way)]).end)
    assert planner.collisions.contact(jog.end) is None


def test_an_obstacle_that_was_put_round_the_tool_is_left(planner):
    home = planner.model.home
    below = pose([0, 0, -130], [0, 0, 0]) @ planner.kinematics.fk(home)
    planner = planner.with_obstacles([Box("crate", [0.3, 0.3, 0.2], below)])
    assert planner.collisions.contact(home)
    plan = planner.plan(home, [LineMove(pose([0, 0, 100], [0, 0, 0]), relative="frame")])
    assert planner.collisions.contact(plan.end) is None


def test_the_controller_drives_out_of_an_obstacle():
    with simulated() as arm:
        arm.set_obstacles([Box("crate", [0.3, 0.3, 0.2], pose([0, 0, -130], [0, 0, 0]) @ arm.pose)])
        up, down = (pose([0, 0, z], [0, 0, 0]) @ arm.pose for z in (100, -10))
        with pytest.raises(MoveError, match="deeper into crate"):
            arm.move_line(down)
        arm.move_line(up)
        assert arm.pose == pytest.approx(up, abs=1e-3)


def test_a_random_move_is_allowed_just_if_the_tool_never_sinks(tmp_path):
    """The arm's only shape is a ball at its tip, so the tip's height is the whole truth."""
    urdf = etree.fromstring(planner_for("industrial6").model.urdf)
    for shape in urdf.findall("link/collision"):
        shape.getparent().remove(shape)
    tip = planner_for("industrial6").model.tip
    ball = '<collision><geometry><sphere radius="0.03"/></geometry></collision>'
    urdf.find(f"link[@name='{tip}']").append(etree.fromstring(ball))
    (tmp_path / "ball.urdf").write_bytes(etree.tostring(urdf))
    planner = Planner(load_arm(tmp_path / "ball.urdf", tip=tip))
    free = planner.with_obstacles(())
    free.collisions = type(planner.collisions)(planner.model, floor=False)
    start, rng, verdicts = planner.kinematics.ik(pose([400, 0, 0])), np.random.default_rng(0), []
    for _ in range(150):
        move = random_move(planner, start, rng, blends=False)
        try:
            plan = free.plan(start, [move])
        except MoveError:
            continue
        joints = plan.sample(np.linspace(0, plan.duration, 2000))[0]
        height = np.minimum(planner.kinematics.fk(joints)[:, 2, 3], 0.03)
        sinking = (np.maximum.accumulate(height) - height).max()
        try:
            planner.plan(start, [move])
        except MoveError:
            assert sinking > 1e-5
            verdicts.append(False)
        else:
            assert sinking < 0.0025  # what fits between two checks, 5 mm apart
            verdicts.append(True)
    assert min(verdicts.count(True), verdicts.count(False)) > 15


def test_meshes_leave_a_thin_plate_but_do_not_pass_through_it():
    files = sorted((REAL_FOLDER.parent / "planning/ur5").glob("*.urdf"))
    if not files:
        pytest.skip("the UR5 with its meshes is absent")
    planner = Planner(load_arm(files[0]))
    start = np.array([0.0, -1.2, 1.4, -1.77, -1.57, 0.0])
    plate = np.eye(4)
    plate[:3, 3] = planner.kinematics.fk(start)[:3, 3] - (0, 0, 0.25)
    while not planner.with_obstacles([Box("plate", [0.3, 0.3, 0.001], plate)]).collisions.contact(
        start
    ):
        plate[2, 3] += 0.001
    plate[2, 3] += 0.005
    planner = planner.with_obstacles([Box("plate", [0.3, 0.3, 0.001], plate)])
    lift = pose([0, 0, 50], [0, 0, 0])
    assert not planner.collisions.contact(
        planner.plan(start, [LineMove(lift, relative="frame")]).end
    )
    with pytest.raises(MoveError, match="deeper into plate"):
        planner.plan(start, [LineMove(np.linalg.inv(lift), relative="frame")])
