"""Lines, arcs, circles and splines of the tool: their shape, their speed, and their frames."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from arm_motion import (
    ArcMove,
    CircleMove,
    JointMove,
    LineMove,
    MoveError,
    SplineMove,
    Target,
)
from support.motion import (
    angle_between,
    distance_to_circle,
    distance_to_line,
    planner_for,
    pose,
    tool_trace,
)

A, B, C = pose([400, -150, 350]), pose([450, 0, 350]), pose([400, 150, 350])


@pytest.fixture
def planner():
    return planner_for("industrial6")


@pytest.fixture
def at_a(planner):
    return planner.kinematics.ik(A)


def middle(values):
    return values[len(values) // 4 : -len(values) // 4]


@pytest.mark.parametrize("speed", [0.02, 0.1, 0.25])
@pytest.mark.parametrize(
    "move",
    [
        lambda speed: LineMove(pose([400, 150, 450], [170, 20, 60]), speed),
        lambda speed: ArcMove(B, C, speed),
        lambda speed: CircleMove([0.4, -0.1, 0.35], [0, 0, 1], 2 * np.pi, speed),
        lambda speed: SplineMove([pose([430, -80, 400]), pose([380, 50, 380]), C], speed),
    ],
    ids=["line", "arc", "circle", "spline"],
)
def test_the_tool_cruises_at_the_speed_asked_for(planner, at_a, move, speed):
    plan = planner.plan(at_a, [move(speed)])
    _, speeds = tool_trace(planner, plan)
    np.testing.assert_allclose(speeds[200:-220], speed, rtol=0.002)  # between the two ramps
    assert speeds.max() < 1.002 * speed
    assert not plan.notes


def test_too_fast_a_line_slows_on_the_same_path_and_names_the_joint(planner, at_a):
    goal = pose([400, 150, 350], [180, 0, 170])
    plan = planner.plan(at_a, [LineMove(goal, 1.5)])
    poses, speeds = tool_trace(planner, plan)
    [note] = plan.notes
    assert (note.index, note.kind, note.joint) == (0, "slowed", "joint_6")
    assert "speed limit of joint_6" in str(note)
    assert speeds.max() < 1.5
    assert distance_to_line(poses[:, :3, 3], A[:3, 3], C[:3, 3]).max() < 1e-5


def test_a_line_too_short_to_reach_its_speed_says_so(planner, at_a):
    [note] = planner.plan(at_a, [LineMove(pose([400, -148, 350]), 0.5)]).notes
    assert "acceleration limit of joint_1" in note.text


def test_a_line_in_a_given_time_has_a_steady_cruise(planner, at_a):
    plan = planner.plan(at_a, [LineMove(C, duration=2)])
    speeds = middle(tool_trace(planner, plan)[1])
    assert plan.duration == pytest.approx(2)
    assert np.ptp(speeds) < 1e-3 * speeds.mean()


@pytest.mark.parametrize(("yaw", "turn"), [(100, 100), (200, -160)])
def test_the_tool_turns_evenly_and_the_short_way(planner, at_a, yaw, turn):
    plan = planner.plan(at_a, [LineMove(pose([400, 150, 350], [180, 0, yaw]))])
    poses, _ = tool_trace(planner, plan)
    turned = Rotation.from_matrix(poses[:, :3, :3] @ A[:3, :3].T).as_rotvec(degrees=True)
    along = (poses[:, 1, 3] + 0.15) / 0.3
    np.testing.assert_allclose(turned, np.outer(along, [0, 0, turn]), atol=1e-3)


def test_turning_on_the_spot_keeps_the_tool_point_and_the_angular_speed(planner, at_a):
    move = LineMove(pose([400, -150, 350], [150, 0, 40]), angular_speed=0.5, tool=None)
    poses, _ = tool_trace(planner, planner.plan(at_a, [move]))
    assert np.abs(poses[:, :3, 3] - A[:3, 3]).max() < 1e-6
    np.testing.assert_allclose(middle(angle_between(poses[1:], poses[:-1])), 0.5e-3, rtol=0.01)


@pytest.mark.parametrize("via", [pose([470, -120, 350]), pose([400, -110, 430])])
def test_an_arc_goes_by_its_via_point(planner, at_a, via):
    end = pose([400, -100, 350])  # so that the arc is the long way round
    points = tool_trace(planner, planner.plan(at_a, [ArcMove(via, end)]))[0][:, :3, 3]
    assert distance_to_circle(points, A[:3, 3], via[:3, 3], end[:3, 3]).max() < 1e-5
    assert np.linalg.norm(points - via[:3, 3], axis=1).min() < 2e-4


@pytest.mark.parametrize("turns", [1, -1, 2.5])
def test_a_circle_goes_round_any_number_of_times(planner, at_a, turns):
    move = CircleMove([0.4, -0.1, 9], [0, 0, 3], 2 * np.pi * turns)
    poses, _ = tool_trace(planner, planner.plan(at_a, [move]))
    x, y, z = (poses[:, :3, 3] - [0.4, -0.1, 0.35]).T
    assert np.hypot(np.hypot(x, y) - 0.05, z).max() < 1e-5
    assert np.unwrap(np.arctan2(x, -y))[-1] == pytest.approx(2 * np.pi * turns)
    assert angle_between(poses, A).max() < 1e-5


def test_a_circle_can_turn_the_tool_with_it(planner, at_a):
    plan = planner.plan(at_a, [CircleMove([0.4, -0.1, 0], [0, 0, 1], 4.5, turn_tool=True)])
    poses, _ = tool_trace(planner, plan)
    centre_in_tool = np.linalg.solve(poses, np.array([[[0.4], [-0.1], [0.35], [1]]]))
    assert np.ptp(centre_in_tool, axis=0).max() < 1e-5


def test_a_spline_passes_through_each_pose(planner, at_a):
    targets = [pose([450, -50, 400], [170, 0, 30]), pose([380, 50, 380], [190, 10, -20]), C]
    poses, _ = tool_trace(planner, planner.plan(at_a, [SplineMove(targets, 0.05)]))
    for target in targets:
        nearest = poses[np.linalg.norm(poses[:, :3, 3] - target[:3, 3], axis=1).argmin()]
        np.testing.assert_allclose(nearest, target, atol=5e-4)


def test_a_spline_may_double_back(planner, at_a):
    poses, _ = tool_trace(planner, planner.plan(at_a, [SplineMove([B, A])]))
    assert distance_to_line(poses[:, :3, 3], A[:3, 3], B[:3, 3]).max() < 1e-5
    assert np.linalg.norm(poses[:, :3, 3] - B[:3, 3], axis=1).min() < 1e-5


@pytest.mark.parametrize("tool", ["tcp", pose([30, -20, 120], [0, 20, 0])], ids=["link", "offset"])
def test_it_is_the_tool_that_goes_straight_in_the_work_frame(planner, at_a, tool):
    frame, target = pose([400, 0, 250], [0, 0, 90]), pose([60, 10, 30], [160, 10, -60])
    plan = planner.plan(at_a, [LineMove(target, tool=tool, frame=frame)])
    offset = tool
    if isinstance(tool, str):
        offset = np.linalg.inv(A) @ planner.kinematics.frames(at_a)[tool]
    poses = tool_trace(planner, plan)[0] @ offset
    assert distance_to_line(poses[:, :3, 3], poses[0, :3, 3], poses[-1, :3, 3]).max() < 1e-5
    np.testing.assert_allclose(poses[-1], frame @ target, atol=1e-9)
    np.testing.assert_allclose(planner.tool_pose(plan.end, tool, frame), target, atol=1e-9)


@pytest.mark.parametrize("kind", [JointMove, LineMove])
def test_a_frame_may_be_a_link(planner, at_a, kind):
    plan = planner.plan(at_a, [kind(pose([400, 0, 50]), frame="base")])
    np.testing.assert_allclose(planner.tool_pose(plan.end), pose([400, 0, 350]), atol=1e-9)


@pytest.mark.parametrize("kind", [JointMove, LineMove])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"relative": "frame"}, pose([410, -130, 380], [180, 0, 15])),
        ({"relative": "tool"}, pose([410, -170, 320], [180, 0, -15])),
        (
            {"relative": "frame", "frame": pose([7, 8, 9], [0, 0, 90])},
            pose([380, -140, 380], [180, 0, 15]),
        ),
    ],
)
def test_relative_moves_go_along_the_axes_named(planner, at_a, kind, options, expected):
    plan = planner.plan(at_a, [kind(pose([10, 20, 30], [0, 0, 15]), **options)])
    np.testing.assert_allclose(planner.tool_pose(plan.end), expected, atol=1e-9)


def test_relative_joints_are_added(planner, at_a):
    plan = planner.plan(at_a, [JointMove([0.1, 0, 0, 0, 0, 0], relative="frame")] * 2)
    np.testing.assert_allclose(plan.end - at_a, [0.2, 0, 0, 0, 0, 0], atol=1e-12)


@pytest.mark.parametrize("kind", [JointMove, LineMove])
def test_a_three_joint_arm_places_its_tool_point_and_ignores_orientation(kind):
    planner, tool = planner_for("simple3"), pose([40, 10, 25], [0, 0, 0])
    target = pose([80, 250, 300], [12, 34, 56])
    plan = planner.plan(planner.model.home, [kind(target, tool=tool)])
    np.testing.assert_allclose(tool_trace(planner, plan, tool)[0][-1, :3, 3], target[:3, 3])


def test_a_five_joint_arm_holds_the_line_and_reports_the_orientation_that_it_cannot():
    planner = planner_for("so101")
    home, sideways = planner.model.home, np.array([0, 0.04, 0])
    plan = planner.plan(home, [LineMove(Target(position=sideways), relative="frame")])
    points = tool_trace(planner, plan)[0][:, :3, 3]
    assert distance_to_line(points, points[0], points[0] + sideways).max() < 1e-5
    assert "orientation" in [note.kind for note in plan.notes]

    impossible = planner.tool_pose(home)
    impossible[:3, 3] += sideways
    with pytest.raises(MoveError, match="from the target's orientation"):
        planner.plan(home, [LineMove(impossible)])


def test_a_seven_joint_arm_arrives_with_its_elbow_as_taught():
    planner = planner_for("franka_panda")
    taught = planner.model.home + np.array([0.5, 0.2, -0.7, 0.1, 0.3, 0.2, -0.2])
    plan = planner.plan(planner.model.home, [LineMove(taught)])
    points = tool_trace(planner, plan)[0][:, :3, 3]
    assert distance_to_line(points, points[0], planner.tool_pose(taught)[:3, 3]).max() < 1e-5
    np.testing.assert_allclose(plan.end, taught, atol=1e-3)


def test_moves_of_no_length_succeed_and_take_no_time(planner, at_a):
    moves = [
        JointMove(at_a),
        LineMove(A, blend=0.01),
        ArcMove(A, A),
        CircleMove([0, 0, 0], [0, 0, 1], 0),
        SplineMove([A, A]),
    ]
    for run in (moves, []):
        plan = planner.plan(at_a, run)
        assert plan.duration == 0
        np.testing.assert_array_equal(plan.sample([0.0, 1.0]), [[at_a] * 2, np.zeros((2, 6))])
