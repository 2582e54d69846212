"""The tool follows a drawing within its tolerance, holds its speed, and lifts between strokes."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from arm_description import load_arm, load_cell
from arm_description.files.units import Units
from arm_kinematics import Box
from arm_motion import FreeMove, MoveError, Planner
from arm_motion.drawings import Follow, preview
from arm_motion.moves import TraceMove
from support.drawings import TABLE, apart, circle, csv_of, traced, write
from support.motion import SCARA, planner_for, pose

SQUARE = [(0, 0), (30, 0), (30, 30), (0, 30), (0, 0)]
LEVEL = (0, 0, 0)


def test_an_arc_stays_an_arc_whatever_the_tolerance(tmp_path):
    path = write(tmp_path, "slot.nc", "G21\nG0 X-30 Y-8\nG1 X0\nG3 Y8 J8\nG1 X-30\n")
    result = traced(path, tolerance=2)
    slot = np.vstack([(-30, -8), circle((0, 0), 8, -90, 90), (-30, 8)])
    assert apart(result.drawn, [slot]) < 0.004
    assert result.speeds()[200:-200] == pytest.approx(50, rel=0.002)


@pytest.mark.parametrize(("step", "digits"), [(2, 3), (0.5, 3), (0.1, 2), (0.01, 2)])
def test_the_speed_holds_over_short_lines_with_rounded_numbers(tmp_path, step, digits):
    points = circle((0, 0), 40, 0, 200, int(140 / step)).round(digits)
    result = traced(csv_of(tmp_path, points), speed=80)
    assert apart(result.drawn, [points]) < 0.02
    assert result.speeds()[200:-200] == pytest.approx(80, rel=0.01)
    assert not result.notes


def test_a_corner_is_a_stop_unless_the_tolerance_can_round_it(tmp_path):
    path = csv_of(tmp_path, SQUARE)
    exact, rounded = traced(path), traced(path, tolerance=2)
    assert apart(exact.drawn, [SQUARE]) < 0.004
    assert exact.speeds()[200:-200].min() < 0.1
    assert 1 < apart(rounded.drawn, [SQUARE]) < 2
    assert rounded.speeds()[200:-200] == pytest.approx(50, rel=0.01)


def test_a_small_bump_in_a_long_line_is_not_skipped(tmp_path):
    points = [(0, 0), (73, 0), (73.5, 0.1), (74, 0), (150, 0)]
    assert (
        apart(
            traced(csv_of(tmp_path, points), offset=(-70, 0, 0)).drawn,
            [np.subtract(points, (70, 0))],
        )
        < 0.02
    )


def scribble(rng):
    """Lines from a micron to centimetres long, that go on, turn a little, or double back."""
    count = rng.integers(2, 30)
    lengths = 10 ** rng.uniform(rng.uniform(-3, 0), 1, count)
    turns = rng.choice([0, 0.02, 0.3, 1.5, np.pi], count) * rng.choice([-1, 1, 0.99], count)
    heading = turns.cumsum()
    steps = np.column_stack([np.cos(heading), np.sin(heading), rng.choice([0, 0, 0, 0.5], count)])
    return np.vstack([(-2, 0, 0), (0, 0, 0), (steps * lengths[:, None]).cumsum(axis=0)])


@pytest.mark.parametrize("seed", range(12))
def test_any_scribble_is_traced_within_its_tolerance(tmp_path, seed):
    rng = np.random.default_rng(seed)
    points, tolerance = scribble(rng), (0.02, 0.1, 1.0)[seed % 3]
    result = traced(csv_of(tmp_path, points), tolerance=tolerance)
    assert apart(result.drawn, [points]) < tolerance
    assert result.speeds().max() < 50.5


def test_the_output_is_off_while_the_tool_hops_over_the_highest_point(tmp_path):
    strokes = [(0, 0, -6), (20, 0, -6)], [(20, 40, -2), (0, 40, 3)], [(0, 40.1, 0), (0, 60, 0)]
    result = traced(csv_of(tmp_path, *strokes), lift=5, travel_speed=100)
    for drawn, stroke in zip(result.drawn, strokes, strict=True):
        assert drawn[[0, -1]] == pytest.approx(np.array(stroke), abs=0.003)
    for hop in result.lifted:
        sideways = np.linalg.norm(hop[:, None, :2] - hop[[0, -1], :2], axis=2).min(axis=1) > 0.01
        assert hop[:, 2].max() == pytest.approx(8, abs=0.01)
        assert (hop[sideways, 2] > 3).all()
        assert np.linalg.norm(np.diff(hop, axis=0), axis=1).max() < 0.101
    assert result.lifted[-1][-1] == pytest.approx([0, 60, 8], abs=0.003)


def test_with_no_lift_the_tool_slides_to_the_next_stroke(tmp_path):
    result = traced(csv_of(tmp_path, [(0, 0), (9, 0)], [(9, 9), (0, 9)]), lift=0)
    assert apart(result.lifted[:1], [[(9, 0), (9, 9)]]) < 0.004


def test_a_drawing_is_scaled_turned_and_moved_as_its_preview_shows(tmp_path):
    path = csv_of(tmp_path, [(0, 0), (10, 0), (10, 5)])
    keys = {"scale": 2, "rotate": 90, "offset": (5, 6, 7)}
    expected = [[(5, 6, 7), (5, 26, 7), (-5, 26, 7)]]
    assert apart(traced(path, **keys).drawn, expected) < 0.004
    shown = preview(Follow(drawing=path.name, **keys), Units(), tmp_path)
    assert 1000 * np.array(shown) == pytest.approx(np.array(expected))


def test_on_a_wall_the_tool_points_at_it_and_lifts_off_it(tmp_path):
    wall = pose((600, 0, 500), (0, -90, 0))
    result = traced(csv_of(tmp_path, SQUARE), frame=wall, tool=pose((0, 0, 80), LEVEL))
    assert apart(result.drawn, [SQUARE]) < 0.004
    assert np.abs(result.axes - (0, 0, -1)).max() < 2e-4
    assert result.lifted[-1][-1] == pytest.approx([0, 0, 10], abs=0.003)


def test_a_direction_tilts_the_tool(tmp_path):
    result = traced(csv_of(tmp_path, SQUARE), direction=(3, 0, -4))
    assert np.abs(result.axes - (0.6, 0, -0.8)).max() < 2e-4


def stiff_wrist(degrees):
    """industrial6 with a last joint that turns only so far each way."""
    model = planner_for("industrial6").model
    upper = np.append(model.upper[:5], np.radians(degrees))
    return Planner(replace(model, lower=np.append(model.lower[:5], -upper[5]), upper=upper))


def test_the_tool_turns_about_its_axis_to_keep_a_joint_in_range(tmp_path):
    planner, frame = stiff_wrist(40), pose((0, 0, 300), LEVEL)
    path = write(tmp_path, "round.nc", "G21\nG0 X-270 Y-360\nG3 Y360 I270 J360\n")
    with pytest.raises(MoveError, match=r"round.nc:3: at \(.*\) mm in the frame, joint_6") as error:
        traced(path, planner, frame, speed=250, rpy=(180, 0, 53))
    assert error.value.cause == "range"
    result = traced(path, planner, frame, speed=250)
    assert np.abs(np.linalg.norm(result.drawn[0][:, :2], axis=1) - 450).max() < 0.004
    assert np.abs(result.joints[:, 5]).max() < np.radians(40)
    assert np.abs(result.axes - (0, 0, -1)).max() < 2e-4
    assert result.speeds()[300:-300] == pytest.approx(250, rel=0.01)


def test_it_turns_in_the_air_between_strokes_round_the_base(tmp_path):
    marks = [circle((0, 0), 450, angle, angle + 2, 2) for angle in (-120, -40, 40, 120)]
    result = traced(csv_of(tmp_path, *marks), stiff_wrist(40), pose((0, 0, 300), LEVEL), speed=200)
    assert apart(result.drawn, marks) < 0.004
    assert all(hop[:, 2].min() > -0.003 for hop in result.lifted)


def pitching(name, roll):
    """An arm that turns and pitches three times, and perhaps rolls its tool."""
    rows = [("0 0 0.3", "0 0 1"), ("0 0 0.1", "0 1 0"), ("0 0 0.3", "0 1 0"), ("0.3 0 0", "0 1 0")]
    rows += [("0.05 0 0", "1 0 0")] * roll
    joints = "".join(
        f'<link name="l{i + 1}"/><joint name="j{i}" type="revolute"><parent link="l{i}"/>'
        f'<child link="l{i + 1}"/><origin xyz="{xyz}"/><axis xyz="{axis}"/>'
        '<limit lower="-2.6" upper="2.6" velocity="3" effort="50"/></joint>'
        for i, (xyz, axis) in enumerate(rows)
    )
    return (
        f'<robot name="{name}"><link name="l0"/>{joints}<link name="tool0"/>'
        f'<joint name="flange" type="fixed"><parent link="l{len(rows)}"/><child link="tool0"/>'
        '<origin xyz="0.08 0 0" rpy="0 1.5707963267949 0"/></joint></robot>'
    )


FEW_JOINTS = {"scara": SCARA, "four": pitching("four", False), "five": pitching("five", True)}


@pytest.mark.parametrize("name", FEW_JOINTS)
def test_an_arm_of_four_or_five_joints_keeps_the_tool_pointing_down(tmp_path, name):
    planner = Planner(load_arm(write(tmp_path, "arm.urdf", FEW_JOINTS[name])))
    strokes = [[(0, -200), (0, 200)], SQUARE]
    result = traced(csv_of(tmp_path, *strokes), planner, pose((330, 0, 250), LEVEL), speed=150)
    assert apart(result.drawn, strokes) < 0.01
    assert np.abs(result.axes[:, :2]).max() < 1e-3
    assert not [note for note in result.notes if "strays" in note]


@pytest.mark.parametrize(
    ("name", "place"),
    [("simple3", None), ("so101", (200, 0, 30)), ("franka_panda", None)],
)
def test_other_arms_trace_too(tmp_path, name, place):
    planner = planner_for(name)
    place = place or 1000 * planner.tool_pose(planner.model.home)[:3, 3] - (30, 0, 40)
    strokes = [SQUARE, circle((15, 15), 10, count=100)]
    result = traced(csv_of(tmp_path, *strokes), planner, pose(place, LEVEL))
    assert apart(result.drawn, strokes) < 0.02


def test_a_refusal_names_the_line_and_the_point(tmp_path):
    path = csv_of(tmp_path, [(0, 0), (0, 50), (900, 50)])
    with pytest.raises(MoveError, match=r"points.csv:4: at \(\d+.?\d, 50, 0\) mm") as error:
        traced(path)
    assert error.value.cause == "reach"
    clamp = Box("clamp", np.full(3, 0.02), TABLE @ pose((0, 150, 5)))
    planner = planner_for("industrial6").with_obstacles([clamp])
    with pytest.raises(MoveError, match=r"points.csv:4: .* would hit clamp"):
        traced(csv_of(tmp_path, [(0, -50), (0, 0), (0, 250)]), planner)


def test_the_arm_goes_round_what_stands_before_the_first_stroke(tmp_path):
    planner = planner_for("industrial6")
    start = planner.kinematics.ik(TABLE @ pose((0, -250, 10)), planner.model.home)
    planner = planner.with_obstacles([Box("post", (0.04, 0.04, 0.1), TABLE @ pose((60, 0, 0)))])
    result = traced(csv_of(tmp_path, [(0, 250), (10, 250)]), planner, start=start)
    assert isinstance(result.moves[0], FreeMove)


def test_the_bundled_bead_is_laid_at_a_steady_speed():
    path = Path(str(files("arm_motion.programs"))) / "examples/cells/bead.svg"
    result = traced(path, Planner(load_cell("gluing")), "fixture", "nozzle", offset=(0, 0, 2))
    assert len(result.drawn) == 3
    assert not result.notes
    for stroke in range(3):
        assert result.speeds(stroke)[200:-200] == pytest.approx(50, rel=0.01)
    assert apart([result.drawn[1] - (0, 0, 2)], [circle((45, 45), 18)]) < 0.004


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"positions": np.zeros((4, 3))}, "each other than the one before"),
        ({"positions": "abc"}, r"shape \(N, 3\)"),
        ({"turns": [0, 0, np.nan, 0]}, "turns must be finite"),
        ({"turns": [0, 0]}, r"shape \(4,\)"),
        ({"rotation": np.zeros((3, 3))}, "rotation"),
        ({}, "from the first position"),
    ],
)
def test_a_malformed_trace_is_refused(change, words):
    planner = planner_for("industrial6")
    move = TraceMove(np.linspace((0.4, 0, 0.3), (0.5, 0, 0.3), 4), np.eye(3), np.zeros(4))
    with pytest.raises(MoveError, match=words):
        planner.plan(planner.model.home, [replace(move, **change)])
