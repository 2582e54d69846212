"""Planning whole programs."""

import math
from functools import cache

import numpy as np
import pytest

from arm_description.poses import pose_from_rpy
from arm_kinematics import Box
from arm_motion import Planner
from arm_motion.programs import (
    Grip,
    Motion,
    ProgramError,
    SetOutput,
    SetPayload,
    Wait,
    WaitInput,
    example_programs,
    load_program,
    parse_program,
    plan_program,
)
from support.arms import arm
from support.programs import random_program
from support.servo import assert_within_limits, servo_signal

HEAD = """\
format: 1
arm: industrial6
obstacles: {table: {box: [600, 800, 20], xyz: [550, 0, 100]}}
points:
  ready: {joints: [0, 0, 0, 0, -90, 0]}
  a: {xyz: [400, -100, 350], rpy: [180, 0, 0]}
  b: {xyz: [450, 0, 350], rpy: [180, 0, 0]}
  c: {xyz: [400, 100, 350], rpy: [180, 0, 0]}
steps:
"""
FIRST_LINE = 10
TOUR = (
    "move_joint: {to: ready, speed: 50}",
    "move_line: {to: a, speed: 250, blend: 10}",
    "move_arc: {via: b, to: c, speed: 100}",
    "gripper: close",
    "payload: 2",
    "wait: 0.5",
    "repeat: {times: 3, steps: [{move_line: {to: a, speed: 250}}, {move_line: {to: c}}]}",
)


@cache
def planner_of(name="industrial6", **options):
    return Planner(arm(name, **options))


def program(*steps, head=HEAD):
    return parse_program(head + "".join(f"  - {step}\n" for step in steps), "job.yaml")


def plan(*steps, head=HEAD, **options):
    return plan_program(program(*steps, head=head), planner_of(), **options)


def motions(playback):
    return [item for item in playback.items if isinstance(item, Motion)]


def tool_path(motion, tool=None):
    """The tool's positions in mm and its speeds in mm/s, as the servo gets them."""
    poses = planner_of().kinematics.fk(servo_signal(motion.trajectory).positions)
    points = 1000 * (poses @ planner_of().tool_offset(tool))[:, :3, 3]
    return points, 1000 * np.linalg.norm(np.diff(points, axis=0), axis=1)


def place(playback, tool=None):
    return 1000 * planner_of().tool_pose(playback.end, tool)[:3, 3]


def assert_playable(model, playback):
    joints = playback.start
    for motion in motions(playback):
        signal = assert_within_limits(model, motion.trajectory)
        assert signal.positions[0] == pytest.approx(joints, abs=1e-8)
        assert signal.velocities[[0, -1]] == pytest.approx(0, abs=1e-8)
        joints = signal.positions[-1]
    assert playback.end == pytest.approx(joints, abs=1e-8)


def test_steps_become_items_in_order():
    playback = plan(
        *TOUR, "set_output: {number: 31, value: on}", "wait_input: {number: 2, timeout: 5}"
    )
    first, grip, payload, wait, second, output, waiting = playback.items
    gripper, step = arm("industrial6").gripper, program(*TOUR).step
    travel = (gripper.open - gripper.closed) / gripper.max_velocity
    assert grip == Grip(step(4), gripper.closed, pytest.approx(travel))
    assert (payload, wait) == (SetPayload(step(5), 2.0), Wait(step(6), 0.5))
    assert output == SetOutput(output.step, 31, True)
    assert waiting == WaitInput(waiting.step, 2, True, 5.0)
    assert playback.duration == pytest.approx(first.duration + travel + 0.5 + second.duration)
    assert place(playback) == pytest.approx([400, 100, 350], abs=0.01)
    assert_playable(arm("industrial6"), playback)


def test_the_active_step_is_known_at_every_time():
    motion = motions(plan(*TOUR))[1]
    points, _ = tool_path(motion)
    heading = np.diff(points[:, 1])
    for tick in np.flatnonzero(np.abs(heading) > 0.01)[::50]:
        assert motion.step_at(tick / 1000).number == ("7.1" if heading[tick] < 0 else "7.2")


def test_speeds_and_lengths_are_in_the_units_of_the_file():
    text = """\
units: {length: m, angle: rad}
steps:
  - move_line: {to: {xyz: [0, 0.2, 0], rpy: [0, 0, 0.5]}, relative: frame, speed: 0.1}
"""
    playback = plan(head=text)
    assert tool_path(playback.items[0])[1].max() == pytest.approx(100, rel=0.01)
    start, end = planner_of().kinematics.fk(np.array([playback.start, playback.end]))
    assert end[:3, 3] - start[:3, 3] == pytest.approx([0, 0.2, 0], abs=1e-5)
    turn = pose_from_rpy((0, 0, 0), (0, 0, 0.5))[:3, :3]
    assert end[:3, :3] == pytest.approx(turn @ start[:3, :3], abs=1e-4)


def test_points_and_obstacles_are_in_the_frame_and_are_the_tools():
    head = """\
tool: {xyz: [0, 0, 150]}
frame: {xyz: [400, 0, 200], rpy: [0, 0, 90]}
obstacles: {post: {box: [10, 10, 10], xyz: [-200, 0, 0]}}
points: {p: {xyz: [50, 0, 10]}}
steps:
"""
    playback = plan("move_line: {to: p}", head=head)
    assert place(playback) == pytest.approx([400, 50, 360], abs=0.01)
    (post,) = program(head=head).obstacles(planner_of())
    assert post.pose[:3, 3] == pytest.approx([0.4, -0.2, 0.2])
    assert program(head=head).point_poses(planner_of())["p"][:3, 3] == pytest.approx(
        [0.4, 0.05, 0.21]
    )


def test_a_program_is_in_the_root_whatever_the_base_of_the_model():
    other = plan_program(program(*TOUR), planner_of(base="base"))
    assert other.end == pytest.approx(plan(*TOUR).end, abs=1e-6)


def test_a_blend_keeps_the_tool_moving_and_single_stepping_drops_it():
    steps = ("move_line: {to: a, blend: 20}", "move_line: {to: c}")
    (blended,) = plan(*steps).items
    assert tool_path(blended)[1][200:-200].min() > 20
    first, second = plan(*steps, single_step=True).items
    assert (first.step.number, second.step.number) == ("1", "2")
    assert tool_path(first)[0][-1] == pytest.approx([400, -100, 350], abs=0.01)


def test_notes_name_their_step_once():
    body = "[move_line: {to: a, blend: 900}, move_line: {to: c, blend: 5}, wait: 0]"
    notes = plan("move_joint: {to: c}", f"repeat: {{times: 4, steps: {body}}}").notes
    assert sorted(note.step.number for note in notes if note.kind == "blend") == ["2.1", "2.2"]
    assert str(notes[0]).startswith(f"{notes[0].step}, line {FIRST_LINE + 1}: ")


@pytest.mark.parametrize("first_step", [3, "7", "7.2"])
def test_from_a_later_step_the_arm_first_goes_slowly_to_where_that_starts(first_step):
    model = arm("industrial6")
    whole = plan(*TOUR, single_step=True)
    playback = plan(*TOUR, start=model.home + 0.2, first_step=first_step, single_step=True)
    approach, resumed, *_ = motions(playback)
    original = next(item for item in whole.items if item.step == resumed.step)
    assert resumed.step.number == {3: "3", "7": "7.1", "7.2": "7.2"}[first_step]
    assert tool_path(resumed)[0] == pytest.approx(tool_path(original)[0], abs=1e-3)
    assert (np.abs(servo_signal(approach.trajectory).velocities) / model.max_velocity).max() < 0.101
    carried = [type(item) for item in playback.items[: playback.items.index(approach)]]
    assert carried == ([] if first_step == 3 else [SetPayload])
    assert_playable(model, playback)


@pytest.mark.parametrize("pace", ["speed: 900", "duration: 0.5", "speed: max, blend: 50"])
def test_an_approach_slows_the_first_move_only(pace):
    steps = (f"move_line: {{to: c, {pace}}}", "move_line: {to: a, speed: 300}")
    (motion,) = plan(*steps, approach=True).items
    speeds, change = tool_path(motion)[1], round(1000 * motion.starts[1])
    assert speeds[:change].max() < 101
    assert speeds[change:].max() == pytest.approx(300, rel=0.01)


def test_an_approach_never_hurries_a_slow_move():
    assert plan("move_line: {to: c, duration: 30}", approach=True).duration == pytest.approx(30)


@pytest.mark.parametrize(
    ("step", "cause", "along", "words"),
    [
        ("move_arc: {via: {xyz: [400, 0, 350]}, to: c}", "invalid", False, "line"),
        ("move_line: {to: {xyz: [2000, 0, 350]}}", "reach", True, "reach"),
        ("move_line: {to: {xyz: [400, -100, 150]}}", "collision", True, "table"),
        ("move_joint: {to: {joints: [175, 0, 0, 0, -90, 0]}}", "range", True, "joint_1"),
        ("move_joint: {to: {joints: [0, 0, 0]}}", "invalid", False, "6 joints, not 3"),
        ("move_line: {to: c, tool: link_2}", "invalid", False, "link_2"),
        ("move_circle: {centre: b, axis: [0, 0, 0], angle: 90}", "invalid", False, "axis"),
        ("payload: 30", "range", False, "3 kg at most"),
        ("gripper: 900", "range", False, "outside the range"),
    ],
)
def test_a_refusal_names_the_file_line_step_place_and_cause(step, cause, along, words):
    with pytest.raises(ProgramError, match=words) as caught:
        plan("move_line: {to: a, blend: 5}", step)
    error = caught.value
    assert (error.line, error.step.number, error.cause) == (FIRST_LINE + 1, "2", cause)
    assert str(error).startswith(f"job.yaml:{FIRST_LINE + 1}: step 2 ({step.partition(':')[0]})")
    assert (error.fraction is not None) == ("% along" in str(error)) == along


def test_a_program_that_does_not_fit_the_arm_is_refused():
    with pytest.raises(ProgramError, match=r"job\.yaml:2: .* industrial6, and this is desktop6"):
        plan_program(program(), planner_of("desktop6"))
    with pytest.raises(ProgramError, match=r"job\.yaml:2: .* no gripper"):
        plan_program(program("gripper: open", head="steps:\n"), planner_of("simple3"))
    with pytest.raises(ProgramError, match=r"job\.yaml:1: tool 'pen' is not a link"):
        plan(head="tool: pen\n")


def test_the_planners_obstacles_count_as_well():
    post = Box("post", np.full(3, 0.02), pose_from_rpy((0.4, -0.1, 0.33), (0, 0, 0)))
    with pytest.raises(ProgramError, match="post"):
        plan_program(program(*TOUR), planner_of().with_obstacles([post]))


def test_moves_of_zero_length_succeed_and_take_no_time():
    nowhere = (
        "move_joint: {to: home}",
        "move_line: {to: ready, blend: 9}",
        "move_line: {to: home}",
    )
    assert plan(*nowhere).duration == plan().duration == 0
    once = plan("move_line: {to: a}").duration
    assert plan("move_line: {to: a}", "move_line: {to: a}", "move_joint: {to: a}").duration == once


def test_relative_moves_add_up_in_a_repeat():
    step = "move_line: {to: {xyz: [0, 0, -10]}, relative: tool}"
    assert place(plan(f"repeat: {{times: 5, steps: [{step}]}}")) == pytest.approx(
        [410, 0, 460], abs=0.01
    )


def test_a_programs_ending_is_its_last_unrolled_steps():
    playback = plan_program(program(*TOUR).ending(3), planner_of(), single_step=True)
    assert [item.step.number for item in playback.items] == ["7.2", "7.1", "7.2"]


def test_the_passes_of_a_long_repeat_share_their_plans(monkeypatch):
    calls, original = [], Planner.plan
    monkeypatch.setattr(Planner, "plan", lambda *args: calls.append(1) or original(*args))
    playback = plan("repeat: {times: 5000, steps: [move_line: {to: a}, move_line: {to: c}]}")
    assert len(calls) < 20
    assert playback.duration > 10_000 * 200 / 250
    assert place(playback) == pytest.approx([400, 100, 350], abs=0.01)


@pytest.mark.parametrize("name", example_programs())
def test_each_example_runs_as_written_and_returns_home(name):
    playback = plan_program(load_program(example_programs()[name]), planner_of())
    assert playback.notes == ()
    assert playback.end == pytest.approx(playback.start)
    assert_playable(arm("industrial6"), playback)


def test_a_circle_goes_round_as_often_as_asked():
    circle = "move_circle: {centre: [400, 0, 350], axis: [0, 0, 1], angle: 720}"
    _, motion = plan("move_joint: {to: b}", circle, single_step=True).items
    x, y, _ = (tool_path(motion)[0] - [400, 0, 350]).T
    assert np.hypot(x, y) == pytest.approx(50, abs=0.01)
    assert np.unwrap(np.arctan2(y, x))[-1] == pytest.approx(2 * math.tau, abs=1e-3)


@pytest.mark.parametrize(
    "name", ["industrial6", "desktop6", "simple3", "ur5", "so101", "franka_panda"]
)
@pytest.mark.parametrize("seed", range(2))
def test_random_programs_stay_within_every_limit(name, seed):
    planner = planner_of(name)
    assert_playable(planner.model, plan_program(random_program(planner, seed), planner))
