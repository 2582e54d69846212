"""Free moves, judged by Coal and by what they promise."""

import math
from concurrent.futures import CancelledError
from dataclasses import replace

import numpy as np
import pytest
from lxml import etree

from arm_description import load_arm
from arm_description.cell.bodies import Body, Shape
from arm_motion import FreeMove, JointMove, LineMove, MoveError, Planner, Target
from arm_motion.cancellation import unless_cancelled
from support.arms import REAL_FOLDER, configurations
from support.judge import Judge, random_bodies, ticks
from support.motion import SCARA, planner_for, pose
from support.servo import assert_within_limits
from support.urdfs import write

LEFT, RIGHT = pose([350, 300, 250]), pose([350, -300, 250])


def box(name, size_mm, xyz_mm, held=False):
    return Body(name, Shape("box", tuple(np.divide(size_mm, 1000))), pose(xyz_mm, [0, 0, 0]), held)


def among(*bodies, planner=None):
    planner = planner or planner_for("industrial6")
    return planner.in_cell(replace(planner.state, added=bodies))


WALL = box("wall", [400, 20, 450], [550, 0, 225])


@pytest.fixture
def start():
    return planner_for("industrial6").kinematics.ik(LEFT)


def length(plan):
    return np.linalg.norm(np.diff(ticks(plan), axis=0), axis=1).sum()


def test_it_goes_round_what_a_joint_move_hits_by_a_short_smooth_way(start):
    planner = among(WALL)
    with pytest.raises(MoveError, match="would hit wall"):
        planner.plan(start, [JointMove(RIGHT)])
    plan = planner.plan(start, [FreeMove(RIGHT)])
    assert planner.tool_pose(plan.end) == pytest.approx(RIGHT, abs=1e-9)
    assert not any(map(Judge(planner.collisions).touches, ticks(plan)))
    assert_within_limits(planner.model, plan)
    straight = planner_for("industrial6").plan(start, [JointMove(RIGHT)])
    assert length(plan) < 1.4 * length(straight) and plan.duration < 2 * straight.duration


def test_with_nothing_in_the_way_it_is_straight(start):
    planner, step = planner_for("industrial6"), np.array([-1.0, -0.2, 0.1, 0.3, 0.2, 1.0])
    assert length(planner.plan(start, [FreeMove(start + step)])) == pytest.approx(math.hypot(*step))
    assert planner.plan(start, [FreeMove(start)]).duration == 0


def test_the_same_request_gives_the_same_path(start):
    first = ticks(among(WALL).plan(start, [FreeMove(RIGHT)]))
    other = among(WALL, planner=Planner(load_arm("industrial6")))
    other.plan(start, [FreeMove(pose([300, -300, 300]))])
    assert np.array_equal(ticks(other.plan(start, [FreeMove(RIGHT)])), first)


@pytest.mark.parametrize("clearance", [0.0, 0.005, 0.04])
def test_it_keeps_its_clearance(start, clearance):
    planner = among(WALL, box("carton", [80, 60, 50], [0, 0, 130], held=True))
    plan, judge = (
        planner.plan(start, [FreeMove(RIGHT, clearance=clearance)]),
        Judge(planner.collisions),
    )
    gaps = [d for q in ticks(plan)[::8] for pair, d in judge.distances(q).items() if "wall" in pair]
    assert clearance < min(gaps) < clearance + 0.03


def test_a_part_is_lifted_from_its_skin_and_set_down_again(start):
    part, table = (
        box("part", [40] * 3, [0, 0, 130], True),
        box("table", [300, 900, 99.5], [450, 0, 49.75]),
    )
    planner = among(part, table)
    plan, judge = planner.plan(start, [FreeMove(RIGHT, clearance=0.02)]), Judge(planner.collisions)
    rows = ticks(plan)[::8]
    gaps = np.array([judge.distances(q)[frozenset(("part", "table"))] for q in rows])
    away = np.minimum(*(np.linalg.norm(rows - end, axis=1) for end in (start, plan.end))) > 0.3
    assert gaps[0] == pytest.approx(5e-4, abs=1e-6) and gaps.min() > 2e-4
    assert away.any() and gaps[away].min() > 0.02


def test_a_part_is_drawn_out_of_a_close_pocket(start):
    sides = [([10, 60, 40], [350 + x, 300, 110]) for x in (-26, 26)]
    sides += [([60, 10, 40], [350, 300 + y, 110]) for y in (-26, 26)]
    pocket = [box(f"side_{i}", *side) for i, side in enumerate(sides)]
    planner = among(
        box("part", [40] * 3, [0, 0, 130], True),
        box("base", [60, 60, 10], [350, 300, 94.5]),
        *pocket,
    )
    for here, there in ((start, RIGHT), (planner.kinematics.ik(RIGHT), LEFT)):
        plan = planner.plan(here, [FreeMove(there)])
        assert not any(map(Judge(planner.collisions).touches, ticks(plan)))


@pytest.mark.parametrize("degrees", [1, 10])
@pytest.mark.parametrize("rpy", [(180, 0, 0), (0, 90, 0)])
def test_a_cup_stays_upright(degrees, rpy):
    planner, limit = among(WALL), math.radians(degrees)
    here, there = pose([400, 300, 300], rpy), pose([400, -300, 300], rpy)
    start = planner.kinematics.ik(here)

    def tilt(**options):
        poses = planner.kinematics.fk(ticks(planner.plan(start, [FreeMove(there, **options)])))
        return np.arccos((poses[:, 2, :3] @ here[2, :3]).min())

    assert tilt(upright=limit) < limit + 2e-4 < tilt()


def test_a_goal_that_is_tilted_too_far_is_refused(start):
    with pytest.raises(MoveError, match=r"tilted by 30\.0 deg, and upright allows 5\.7"):
        among().plan(start, [FreeMove(pose([350, -300, 250], [150, 0, 0]), upright=0.1)])


def test_it_blends_into_a_line(start):
    planner = among(WALL)
    plan = planner.plan(start, [FreeMove(RIGHT, blend=0.03), LineMove(pose([350, -300, 150]))])
    speeds = plan.sample(np.linspace(0.05, plan.duration - 0.05, 500))[1]
    assert np.abs(speeds).max(axis=1).min() > 0.02
    assert not any(map(Judge(planner.collisions).touches, ticks(plan)))


def test_a_blend_into_a_tilting_line_stays_upright_until_the_line_begins(start):
    planner, tipped = among(), pose([350, -300, 150], [140, 0, 0])
    plan = planner.plan(start, [FreeMove(RIGHT, upright=0.01, blend=0.05), LineMove(tipped)])
    poses = planner.kinematics.fk(plan.sample(np.linspace(0, plan.starts[1], 500))[0])
    assert np.arccos(-poses[:, 2, 2].max()) < 0.0102
    assert any("shrank" in note.text and "upright" in note.text for note in plan.notes)


def test_estimated_shapes_are_kept_clear_where_they_can_be(start, tmp_path):
    urdf = etree.fromstring(planner_for("industrial6").model.urdf)
    etree.strip_elements(urdf, "collision", "visual")
    bare = Planner(load_arm(write(tmp_path, "a.urdf", etree.tostring(urdf).decode()), tip="tool0"))
    planner = among(WALL, planner=bare)
    assert "estimated shape" in planner.plan(start, [JointMove(RIGHT)]).notes[0].text
    assert not planner.plan(start, [FreeMove(RIGHT)]).notes
    assert "estimated shape" in planner.plan(start, [FreeMove(pose([450, 0, 400]))]).notes[0].text


def test_an_end_in_collision_is_refused_with_the_pair(start):
    planner, inside = among(WALL), pose([450, 0, 440])
    joints = planner.kinematics.ik(inside)
    for here, there, words in (
        (joints, RIGHT, r"at the start, \w+ collides with wall"),
        (start, joints, r"at the goal, \w+ collides with wall"),
        (start, inside, "wall"),
    ):
        with pytest.raises(MoveError, match=words) as refusal:
            planner.plan(here, [FreeMove(there)])
        assert refusal.value.cause == "collision"
    with pytest.raises(MoveError, match="joint_1 would need"):
        planner.plan(start, [FreeMove(start + 3 * np.eye(6)[0])])


@pytest.fixture
def scara(tmp_path):
    """Its only shape is a ball at its elbow, so a post there parts its two branches for good."""
    ball = '<collision><geometry><sphere radius="0.03"/></geometry></collision>'
    ball = f'<link name="fore">{ball}</link>'
    planner = Planner(
        load_arm(write(tmp_path, "a.urdf", SCARA.replace('<link name="fore"/>', ball)))
    )
    return among(box("post", [50, 50, 900], [300, 0, 450]), planner=planner)


def test_another_branch_is_taken_if_the_nearest_cannot_be_reached(scara):
    start, nearest = np.array([0.3, 1.5, 0.1, 0.0]), np.array([-0.3, 1.5, 0.1, 0.0])
    target = scara.kinematics.fk(nearest)
    assert scara.kinematics.ik(target, start, collisions=scara.collisions)[0] < 0
    end = scara.plan(start, [FreeMove(target)]).end
    assert end[0] > 0 and scara.kinematics.fk(end) == pytest.approx(target, abs=1e-6)
    with pytest.raises(MoveError, match="in 40,000 samples, though there may be one"):
        scara.plan(start, [FreeMove(Target(joints=nearest, pose=target))])


def test_a_search_can_be_called_off(scara):
    class SetLater:
        looks = 0

        def is_set(self):
            self.looks += 1
            return self.looks > 10

    moves = [FreeMove([-0.3, 1.5, 0.1, 0.0])]
    with pytest.raises(CancelledError):
        unless_cancelled(lambda: scara.plan([0.3, 1.5, 0.1, 0.0], moves), SetLater())


@pytest.mark.parametrize("name", ["panda", "ur5"])
def test_an_arm_of_meshes_finds_its_way_and_measures_as_coal_does(name):
    path = REAL_FOLDER.parent / "planning" / name / f"{name}.urdf"
    if not path.exists():
        pytest.skip("the arms with their meshes are absent")
    empty, rng = Planner(load_arm(path)), np.random.default_rng(0)
    bodies, aside = random_bodies(rng, empty.kinematics, 5, held=False), pose([300, 0, 0], [0] * 3)
    planner = among(*(replace(body, pose=aside @ body.pose) for body in bodies), planner=empty)
    world, judge = planner.collisions, Judge(planner.collisions)
    rows = configurations(planner.model, 100)
    assert [bool(world.contact(q)) for q in rows] == [judge.touches(q) for q in rows]
    free = [q for q in rows if not judge.touches(q)][:3]
    for q in free:
        assert world.clearance(q).distance == pytest.approx(
            min(judge.distances(q).values()), abs=1e-5
        )
    plan = planner.plan(free[0], [FreeMove(q) for q in free[1:]])
    assert not any(map(judge.touches, plan.sample(np.linspace(0, plan.duration, 1500))[0]))
