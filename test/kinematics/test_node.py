"""The kinematics node over real DDS. Poses are checked with Pinocchio's FK of the same URDF."""

import math

import numpy as np
import pinocchio
import pytest
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, TransformStamped
from moveit_msgs.msg import (
    AttachedCollisionObject,
    Constraints,
    JointConstraint,
    OrientationConstraint,
    PositionConstraint,
    PositionIKRequest,
    RobotState,
    VisibilityConstraint,
)
from moveit_msgs.srv import GetPositionFK, GetPositionIK
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from arm_description.poses import pose_from_rpy
from arm_description.ros import LATCHED, from_pose, pose_message, transform_message
from arm_interfaces.msg import Obstacles
from arm_interfaces.srv import GetJacobian, SolveIK
from arm_kinematics import Box, Collisions
from arm_kinematics.ros.boxes import box_message
from support.arms import arm
from support.ros import Client, new_namespace, start_node

# A base other than the root shows up any confusion of the two.
MODEL = arm("industrial6", base="base")
NAMES = list(MODEL.joint_names)
ORACLE = pinocchio.buildModelFromXML(MODEL.urdf)
Q = np.array([0.3, 0.4, 0.2, -0.5, -1.0, 0.7])
FLIPPED = np.array([0.3, 0.4, 0.2, -0.5 + math.pi, 1.0, 0.7 - math.pi])
STEP = pose_from_rpy((0.1, -0.2, 0.3), (0.4, 0.5, -0.6))

BAD_STATES = {
    "2 names and 1 positions": JointState(name=NAMES[:2], position=[0.0]),
    "twice": JointState(name=["joint_1", "joint_1"], position=[0.0, 0.1]),
    "names elbow, but the joints are joint_1": JointState(name=["elbow"], position=[0.0]),
    "not finite": JointState(name=["joint_1"], position=[math.nan]),
}


@pytest.fixture(scope="module")
def client():
    namespace = new_namespace()
    with start_node("arm_kinematics.ros.node", namespace, base="base"), Client(namespace) as client:
        yield client


def true_pose(q, link="tool0", frame="base_link"):
    data, everything = ORACLE.createData(), np.zeros(ORACLE.nq)
    everything[:6] = q
    pinocchio.framesForwardKinematics(ORACLE, data, everything)
    frame_pose, link_pose = (data.oMf[ORACLE.getFrameId(name)] for name in (frame, link))
    return frame_pose.actInv(link_pose).homogeneous


def joints(q):
    return JointState(name=NAMES, position=list(q))


def goal(q, link="tool0", frame=""):
    pose = true_pose(q, link, frame or "base_link")
    return PoseStamped(header=Header(frame_id=frame), pose=pose_message(pose))


def fk(client, state=None, links=(), frame=""):
    request = GetPositionFK.Request(header=Header(frame_id=frame), fk_link_names=list(links))
    request.robot_state.joint_state = state or JointState()
    return client.call(GetPositionFK, "arm_kinematics/compute_fk", request)


def ik(client, seed=Q, **fields):
    state = RobotState(joint_state=joints(seed))
    fields = {"group_name": "arm", "pose_stamped": goal(Q), "robot_state": state, **fields}
    request = GetPositionIK.Request(ik_request=PositionIKRequest(**fields))
    return client.call(GetPositionIK, "arm_kinematics/compute_ik", request)


def solve_ik(client, **fields):
    request = SolveIK.Request(**{"pose": goal(Q), "seed": joints(Q), **fields})
    return client.call(SolveIK, "arm_kinematics/solve_ik", request)


def solution(response):
    assert response.error_code.val == 1, response.error_code.message
    assert response.solution.joint_state.name == [*NAMES, "gripper_joint"]
    return np.array(response.solution.joint_state.position[:6])


def assert_refused(response, code, words):
    assert response.error_code.val == code
    assert words in response.error_code.message


def within(joint, position, tolerance):
    constraint = JointConstraint(
        joint_name=joint, position=position, tolerance_above=tolerance, tolerance_below=tolerance
    )
    return Constraints(joint_constraints=[constraint])


@pytest.mark.parametrize("links", [[], [""]])
def test_fk_gives_the_tip_in_the_root_by_default(client, links):
    response = fk(client, joints(Q), links)
    assert (response.error_code.val, response.fk_link_names) == (1, ["tool0"])
    assert response.pose_stamped[0].header.frame_id == "base_link"
    assert np.allclose(from_pose(response.pose_stamped[0].pose), true_pose(Q), atol=1e-12)


@pytest.mark.parametrize("frame", ["base_link", "base", "/base", "link_3"])
def test_fk_gives_any_link_in_any_other(client, frame):
    links = ["tcp", "link_2", "base_link"]
    response = fk(client, joints(Q), links, frame)
    assert response.fk_link_names == links
    for link, stamped in zip(links, response.pose_stamped, strict=True):
        assert np.allclose(from_pose(stamped.pose), true_pose(Q, link, frame.strip("/")))


def test_fk_with_a_bad_link_still_gives_the_others(client):
    response = fk(client, joints(Q), ["link_1", "hand", "tool0"])
    assert_refused(response, -18, "no link hand")
    assert response.fk_link_names == ["link_1", "tool0"]
    assert np.allclose(from_pose(response.pose_stamped[1].pose), true_pose(Q))


def test_a_request_overlays_the_published_state(client):
    publisher = client.publisher(JointState, "joint_states")

    def is_at(q, overlay=None):
        return np.allclose(from_pose(fk(client, overlay).pose_stamped[0].pose), true_pose(q))

    assert is_at(MODEL.home)
    client.spin_until(lambda: publisher.publish(joints(FLIPPED)) or is_at(FLIPPED))
    assert is_at([-1.0, *FLIPPED[1:]], JointState(name=["joint_1"], position=[-1.0]))
    assert is_at(FLIPPED)
    assert np.allclose(solution(ik(client, robot_state=RobotState())), FLIPPED)
    client.spin_until(lambda: publisher.publish(joints(MODEL.home)) or is_at(MODEL.home))


def test_fk_moves_both_fingers_with_the_gripper_joint(client):
    def gap(position):
        state = JointState(name=["gripper_joint"], position=[position])
        response = fk(client, state, ["finger_left"], "finger_right")
        return from_pose(response.pose_stamped[0].pose)[:3, 3]

    assert np.linalg.norm(gap(0.01) - gap(0.0)) == pytest.approx(0.02)


@pytest.mark.parametrize("words", BAD_STATES)
def test_every_service_refuses_a_bad_state(client, words):
    state = BAD_STATES[words]
    assert_refused(fk(client, state), -17, words)
    assert_refused(ik(client, robot_state=RobotState(joint_state=state)), -17, words)
    request = GetJacobian.Request(joint_state=state)
    jacobian = client.call(GetJacobian, "arm_kinematics/jacobian", request)
    for response in jacobian, solve_ik(client, seed=state):
        assert not response.success
        assert words in response.message


def test_an_unknown_frame_is_refused(client):
    assert_refused(fk(client, frame="map"), -21, "'map'")
    assert_refused(
        ik(client, pose_stamped=PoseStamped(header=Header(frame_id="map"))), -21, "'map'"
    )


@pytest.mark.parametrize("q", [Q, FLIPPED])
def test_ik_returns_the_branch_nearest_the_requests_state(client, q):
    assert np.allclose(solution(ik(client, seed=q + 0.2)), q)


@pytest.mark.parametrize(("link", "frame"), [("tcp", ""), ("flange", "base"), ("tool0", "link_2")])
def test_ik_places_any_link_of_the_tool_in_any_frame(client, link, frame):
    target = goal(Q, link, frame)
    assert np.allclose(solution(ik(client, ik_link_name=link, pose_stamped=target)), Q)
    as_lists = {"ik_link_names": [link], "pose_stamped_vector": [target]}
    assert np.allclose(solution(ik(client, pose_stamped=PoseStamped(), **as_lists)), Q)


def test_ik_accepts_a_quaternion_typed_to_three_decimals(client):
    pose = Pose(position=Point(x=0.4, z=0.4), orientation=Quaternion(x=0.707, y=0.707, w=0.0))
    reached = true_pose(solution(ik(client, pose_stamped=PoseStamped(pose=pose))))
    assert np.allclose(reached[:3], [[0, 1, 0, 0.4], [1, 0, 0, 0], [0, 0, -1, 0.4]])


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"pose_stamped": PoseStamped(pose=Pose(position=Point(x=2.0)))}, -31, "reach"),
        ({"group_name": "manipulator"}, -15, "the group is 'arm'"),
        ({"group_name": ""}, -15, "the group is 'arm'"),
        ({"ik_link_name": "hand"}, -18, "tool0"),
        ({"ik_link_name": "link_3"}, -18, "not fixed to the tip"),
        ({"pose_stamped_vector": [goal(Q)] * 2}, -18, "one tip"),
        ({"pose_stamped": PoseStamped(pose=Pose(orientation=Quaternion(w=0.0)))}, -16, "zero"),
        ({"pose_stamped": PoseStamped(pose=Pose(position=Point(x=math.nan)))}, -16, "finite"),
        ({"constraints": Constraints(position_constraints=[PositionConstraint()])}, -16, "only"),
        (
            {"constraints": Constraints(orientation_constraints=[OrientationConstraint()])},
            -16,
            "only",
        ),
        (
            {"constraints": Constraints(visibility_constraints=[VisibilityConstraint()])},
            -16,
            "only",
        ),
        ({"constraints": within("elbow", 0.0, 1.0)}, -16, "'elbow'"),
        ({"constraints": within("joint_1", 0.0, -1.0)}, -16, "tolerances"),
        ({"constraints": within("joint_1", 1.5, 0.1)}, -31, "joint_"),
        ({"constraints": within("joint_1", 4.0, 0.1)}, -31, "none of its range"),
    ],
)
def test_ik_says_why_it_has_no_answer(client, fields, code, words):
    response = ik(client, **fields)
    assert_refused(response, code, words)
    assert not response.solution.joint_state.name


def test_a_joint_constraint_chooses_the_branch_and_the_turn(client):
    assert np.allclose(solution(ik(client, constraints=within("joint_5", 1.0, 0.5))), FLIPPED)
    turned = Q - [0, 0, 0, 0, 0, 2 * math.pi]
    assert np.allclose(solution(ik(client, constraints=within("joint_6", -5.5, 0.5))), turned)


def test_collisions_are_avoided_only_on_request(client):
    # Pointing down with the flange 50 mm up, the fingers are in the floor.
    pose = Pose(position=Point(x=0.4, z=0.05), orientation=Quaternion(x=1.0, w=0.0))
    low = {"pose_stamped": PoseStamped(pose=pose)}
    assert "floor" in str(Collisions(MODEL).contact(solution(ik(client, **low))))
    assert_refused(ik(client, avoid_collisions=True, **low), -31, "floor")
    assert np.allclose(solution(ik(client, avoid_collisions=True)), Q)
    response = solve_ik(client, pose=low["pose_stamped"], avoid_collisions=True)
    assert not response.success
    assert "collision" in {branch.excluded_by for branch in response.branches}


def test_collisions_with_the_controllers_obstacles_are_avoided(client):
    topic = client.publisher(Obstacles, "arm_controller/obstacles", LATCHED)
    crate = Box("crate", np.full(3, 0.1), true_pose(Q, frame="base"))
    topic.publish(Obstacles(boxes=[box_message(crate)]))
    client.spin_until(lambda: ik(client, avoid_collisions=True).error_code.val != 1)
    assert_refused(ik(client, avoid_collisions=True), -31, "crate")
    assert "crate" in solve_ik(client, avoid_collisions=True).message
    assert np.allclose(solution(ik(client)), Q)
    topic.publish(Obstacles())
    client.spin_until(lambda: ik(client, avoid_collisions=True).error_code.val == 1)


def tf_message(**parents):
    """Each child is at STEP in its parent."""
    return TFMessage(
        transforms=[
            TransformStamped(
                header=Header(frame_id=parent),
                child_frame_id=child,
                transform=transform_message(STEP),
            )
            for child, parent in parents.items()
        ]
    )


def test_frames_that_only_tf_knows_are_found(client):
    static = client.publisher(TFMessage, "/tf_static", LATCHED)
    moving = client.publisher(TFMessage, "/tf")
    static.publish(tf_message(base_link="hall", bench="hall", lens="link_3", hen="egg", egg="hen"))
    in_root = {"hall": np.linalg.inv(STEP), "tag": STEP, "lens": true_pose(Q, "link_3") @ STEP}
    tag = tf_message(tag="bench")
    client.spin_until(lambda: moving.publish(tag) or fk(client, frame="tag").error_code.val == 1)
    for frame, pose in in_root.items():
        tool = np.linalg.solve(pose, true_pose(Q))
        assert np.allclose(from_pose(fk(client, joints(Q), frame=frame).pose_stamped[0].pose), tool)
        stamped = PoseStamped(header=Header(frame_id=frame), pose=pose_message(tool))
        assert np.allclose(solution(ik(client, pose_stamped=stamped)), Q)
    assert_refused(fk(client, frame="hen"), -21, "'hen'")
    client.destroy_publisher(static)


def test_collisions_of_attached_objects_are_refused_and_not_ignored(client):
    state = RobotState(attached_collision_objects=[AttachedCollisionObject(link_name="tool0")])
    assert_refused(ik(client, robot_state=state, avoid_collisions=True), -22, "attached")


def test_solve_ik_lists_every_branch_with_the_usable_ones_first(client):
    response = solve_ik(client, weights=[1.0] * 6)
    branches = response.branches
    assert response.success
    assert response.joint_names == NAMES
    assert np.allclose(branches[0].position, Q)
    assert len({(each.shoulder, each.elbow, each.wrist) for each in branches}) == len(branches) >= 4
    order = [(bool(each.excluded_by), each.cost) for each in branches]
    assert order == sorted(order)
    for branch in branches:
        q = np.array(branch.position)
        assert np.allclose(true_pose(q), true_pose(Q))
        assert branch.cost == pytest.approx(np.sum((q - Q) ** 2))
        in_range = np.all((MODEL.lower <= q) & (q <= MODEL.upper))
        assert branch.excluded_by == ("" if in_range else "range")
        assert bool(branch.reason) != in_range


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"pose": PoseStamped(pose=Pose(position=Point(x=2.0)))}, "reach"),
        ({"seed": joints(Q + 0.2), "max_step": [0.1] * 6}, "step"),
        ({"weights": [1.0, 2.0]}, "weights"),
    ],
)
def test_solve_ik_says_why_it_has_no_answer(client, fields, words):
    response = solve_ik(client, **fields)
    assert not response.success
    assert words in response.message


def test_the_jacobian_matches_pinocchios(client):
    def ask(q):
        request = GetJacobian.Request(joint_state=joints(q))
        return client.call(GetJacobian, "arm_kinematics/jacobian", request)

    expected = pinocchio.computeFrameJacobian(
        ORACLE,
        ORACLE.createData(),
        np.append(Q, np.zeros(ORACLE.nq - 6)),
        ORACLE.getFrameId("tool0"),
        pinocchio.LOCAL_WORLD_ALIGNED,
    )[:, :6]
    response = ask(Q)
    assert (response.success, response.base, response.tip) == (True, "base", "tool0")
    assert np.allclose(np.reshape(response.jacobian, (6, 6)), expected)
    assert response.manipulability == pytest.approx(abs(np.linalg.det(expected)))
    straight = ask([0.3, 0.4, 0.2, -0.5, 0.0, 0.7])
    assert straight.singularity == "wrist"
    assert straight.singularity_distance == pytest.approx(0.0, abs=1e-9)
