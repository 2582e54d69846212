"""No accepted motion touches anything between two checks, by Coal's verdict on each tick."""

from dataclasses import replace

import numpy as np
import pytest

from arm_description import load_arm
from arm_description.cell.bodies import Body, Shape
from arm_description.cell.model import Part
from arm_description.cell.state import CellState
from arm_kinematics import Box
from arm_motion import FreeMove, JointJog, JointMove, LineMove, MoveError, Planner
from arm_motion.jog import Jogger
from support.judge import Judge, cabinet, random_bodies, ticks
from support.motion import planner_for, pose, random_move
from support.urdfs import fixed, joint, robot, write


def among(planner, bodies):
    return planner.in_cell(replace(planner.state, added=tuple(bodies)))


def random_cell(name, rng, count=12):
    empty = planner_for(name)
    while True:
        bodies = random_bodies(rng, empty.kinematics, count)
        hit = {c.second for c in among(empty, bodies).collisions.clearances(empty.model.home, 1e-3)}
        planner = among(empty, [body for body in bodies if body.name not in hit])
        if not planner.collisions.contact(empty.model.home):
            return planner


@pytest.mark.parametrize("name", ["industrial6", "desktop6"])
def test_distances_in_a_random_cell_are_coals(name):
    rng, touching = np.random.default_rng(0), 0
    for _ in range(4):
        world = random_cell(name, rng).collisions
        judge = Judge(world)
        for q in world.model.home + rng.normal(0, 0.5, (10, 6)):
            expected = {names: max(d, 0) for names, d in judge.distances(q).items() if d < 0.05}
            found = world.clearances(q, 0.05)
            found = {frozenset((c.first, c.second)): max(c.distance, 0) for c in found}
            assert found == pytest.approx(expected, abs=1e-5)
            assert bool(world.contact(q)) == judge.touches(q)
            touching += judge.touches(q)
    assert 5 < touching < 35


@pytest.mark.parametrize("name", ["industrial6", "desktop6", "simple3"])
def test_no_accepted_move_touches_anything(name):
    rng, accepted, refused = np.random.default_rng(1), 0, 0
    for _ in range(4):
        planner = random_cell(name, rng)
        model, judge, start = planner.model, Judge(planner.collisions), planner.model.home
        for _ in range(16):
            far = np.clip(model.home + rng.normal(0, 0.6, len(start)), model.lower, model.upper)
            kind = JointMove if rng.random() < 0.6 else FreeMove
            moves = [kind(far, blend=0.1), random_move(planner, far, rng)]
            if kind is FreeMove:
                moves[0] = replace(moves[0], clearance=0.0)
            try:
                plan = planner.plan(start, moves)
            except MoveError as error:
                refused += error.cause == "collision"
                continue
            if plan.duration < 3:
                assert not any(map(judge.touches, ticks(plan)))
                start, accepted = plan.end, accepted + 1
    assert accepted > 8 and refused > 8


def test_a_refusal_is_at_the_first_contact():
    rng, refusals = np.random.default_rng(2), 0
    for _ in range(4):
        planner = random_cell("industrial6", rng)
        judge, start = Judge(planner.collisions), planner.model.home
        for step in rng.uniform(-0.7, 0.7, (10, 6)):
            try:
                planner.plan(start, [JointMove(start + step)])
            except MoveError as error:
                refusals += 1
                before = np.linspace(0, error.fraction - 1e-4, 200)
                assert not any(judge.touches(start + x * step) for x in before)
                assert min(judge.distances(start + error.fraction * step).values()) < 1e-5
    assert refusals > 8


@pytest.fixture
def whip(tmp_path):
    """A needle, 0.2 mm thick, that swings round z at a radius of half a metre."""
    needle = '<origin xyz="0.5 0 0"/><geometry><box size="0.1 0.0002 0.0002"/></geometry>'
    swing = joint(
        "swing", "base", "bob", xyz="0 0 0.3", axis="0 0 1", link=f"<collision>{needle}</collision>"
    )
    return Planner(load_arm(write(tmp_path, "arm.urdf", robot(swing, fixed("bob", "tool0")))))


@pytest.mark.parametrize("angle", np.linspace(0.3, 0.32, 5))
def test_a_needle_does_not_pass_through_a_foil(whip, angle):
    at = whip.kinematics.frames([angle])["bob"] @ pose([500, 0, 0], [0, 0, 0])
    planner = whip.with_obstacles([Box("foil", [0.2, 1e-5, 0.2], at)])
    with pytest.raises(MoveError, match="bob would hit foil") as refusal:
        planner.plan([0.0], [JointMove([1.0])])
    assert refusal.value.fraction == pytest.approx(angle - 1.05e-4 / 0.45, abs=5e-5)
    jog = Jogger(planner).plan(JointJog([1.0], step=1.0), (np.zeros(1), np.zeros(1)))
    assert jog.blocked.subject == "foil" and angle - 0.02 < jog.end[0] < angle - 3e-4


def test_a_held_part_slides_along_a_table_at_its_skin():
    empty = planner_for("industrial6")
    start = empty.kinematics.ik(pose([400, -150, 300]))
    part = Body("part", Shape("box", (0.04, 0.04, 0.04)), pose([0, 0, 130], [0, 0, 0]), held=True)
    table = Body("table", Shape("box", (0.3, 0.6, 0.1)), pose([450, 0, 99.5]))
    planner = among(empty, [part, table])
    assert planner.collisions.clearance(start).distance == pytest.approx(5e-4)
    plan = planner.plan(start, [LineMove(pose([400, 150, 300]))])
    assert not any(map(Judge(planner.collisions).touches, ticks(plan)))
    with pytest.raises(MoveError, match="part would hit table") as refusal:
        planner.plan(start, [LineMove(pose([400, 150, 299]))])
    assert refusal.value.fraction == pytest.approx(0.5, abs=1e-3)


def test_the_arm_reaches_into_a_hollow_mesh_and_leaves_its_wall():
    empty = planner_for("industrial6")
    outside, inside = pose([400, 0, 500], [0, 90, 0]), pose([560, 0, 500], [0, 90, 0])
    start = empty.kinematics.ik(outside)
    planner = among(
        empty, [Body("lathe", cabinet((0.2, 0.3, 0.3)), pose([620, 0, 500], [0, 0, 0]))]
    )
    within = planner.plan(start, [LineMove(inside)]).end
    with pytest.raises(MoveError, match="would hit lathe"):
        planner.plan(within, [LineMove(pose([560, 200, 500], [0, 90, 0]))])
    stuck = empty.plan(within, [LineMove(pose([615, 0, 500], [0, 90, 0]))]).end
    assert planner.collisions.contact(stuck).second == "lathe"
    assert not planner.collisions.contact(planner.plan(stuck, [LineMove(inside)]).end)
    with pytest.raises(MoveError, match="deeper into lathe"):
        planner.plan(stuck, [LineMove(pose([618, 0, 500], [0, 90, 0]))])


@pytest.mark.parametrize("kind", ["box", "cylinder", "sphere", "mesh"])
def test_a_bare_tool_is_warned_of_an_obstacle_but_not_of_a_part(kind):
    empty, size = planner_for("industrial6"), (0.06, 0.06, 0.06)
    shape = cabinet(size) if kind == "mesh" else Shape(kind, size)
    thing = Body("thing", shape, pose([400, 0, 100], [0, 0, 0]))
    start = empty.kinematics.ik(pose([400, 0, 500]))
    move = LineMove(pose([400, 0, 110]), tool=pose([0, 0, 300], [0, 0, 0]))
    (note,) = among(empty, [thing]).plan(start, [move]).notes
    assert note.kind == "unchecked" and note.text.endswith("into thing")
    assert kind == "mesh" or " 20 mm " in note.text
    parts = {"thing": Part("thing", "thing", shape, 1.0, thing.pose)}
    assert not empty.in_cell(CellState(empty.state.cell, parts)).plan(start, [move]).notes
