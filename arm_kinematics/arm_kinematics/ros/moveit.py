"""`compute_fk` and `compute_ik`, with the meaning that MoveIt's move_group gives them."""

import dataclasses
import math

import numpy as np
from geometry_msgs.msg import PoseStamped
from moveit_msgs.msg import Constraints, PositionIKRequest
from moveit_msgs.msg import MoveItErrorCodes as Codes
from moveit_msgs.srv import GetPositionFK, GetPositionIK
from std_msgs.msg import Header

from arm_description.errors import ArmError
from arm_description.ros import pose_message
from arm_kinematics import Kinematics
from arm_kinematics.ros.cells import OURS
from arm_kinematics.ros.scene import Positions, Refusal, Scene

GROUP = "arm"


def compute_fk(
    scene: Scene, request: GetPositionFK.Request, response: GetPositionFK.Response
) -> GetPositionFK.Response:
    """The pose of each link asked for. Those that exist are given even if others do not."""
    try:
        positions = scene.positions(request.robot_state.joint_state)
        base_in_frame = np.linalg.inv(scene.frame(request.header.frame_id, positions))
        frames = scene.frames(positions)
        links = [link or scene.model.tip for link in request.fk_link_names or [""]]
        header = Header(
            stamp=request.header.stamp, frame_id=request.header.frame_id or scene.model.root
        )
        response.fk_link_names = [link for link in links if link in frames]
        response.pose_stamped = [
            PoseStamped(header=header, pose=pose_message(base_in_frame @ frames[link]))
            for link in response.fk_link_names
        ]
        if unknown := [link for link in links if link not in frames]:
            raise Refusal(
                Codes.INVALID_LINK_NAME,
                f"there is no link {', '.join(unknown)}; the links are {', '.join(frames)}",
            )
        response.error_code.val = Codes.SUCCESS
    except ArmError as error:
        _report(response.error_code, error, Codes.INVALID_ROBOT_STATE)
    return response


def compute_ik(
    scene: Scene, request: GetPositionIK.Request, response: GetPositionIK.Response
) -> GetPositionIK.Response:
    """The whole robot state, with the arm on the allowed branch nearest to the request's state."""
    try:
        solution = _solve(scene, request.ik_request)
    except ArmError as error:
        _report(response.error_code, error, Codes.NO_IK_SOLUTION)
    else:
        state = response.solution.joint_state
        state.header.frame_id = scene.model.root
        state.name = list(solution)
        state.position.extend(solution.values())
        response.error_code.val = Codes.SUCCESS
    return response


def _solve(scene: Scene, request: PositionIKRequest) -> Positions:
    if request.group_name != GROUP:
        message = f"there is no group {request.group_name!r}; the group is {GROUP!r}"
        raise Refusal(Codes.INVALID_GROUP_NAME, message)
    attached = {each.object.id for each in request.robot_state.attached_collision_objects}
    strange = {name for name in attached if not name.startswith(OURS)}
    if request.avoid_collisions and strange - {b.name for b in scene.collisions.bodies if b.held}:
        message = (
            "attached objects cannot be checked for collisions, unless MoveIt's scene has them"
        )
        raise Refusal(Codes.COLLISION_CHECKING_UNAVAILABLE, message)
    goals = request.pose_stamped_vector or [request.pose_stamped]
    links = request.ik_link_names or [request.ik_link_name]
    if len(goals) > 1 or len(links) > 1:
        raise Refusal(Codes.INVALID_LINK_NAME, "the arm has one tip: give one link and one pose")
    positions = scene.positions(request.robot_state.joint_state)
    q = _constrained(scene.kinematics, request.constraints).ik(
        scene.tip_target(goals[0], links[0], positions),
        scene.q(positions),
        collisions=scene.collisions if request.avoid_collisions else None,
    )
    positions.update(zip(scene.model.joint_names, q.tolist(), strict=True))
    return positions


def _constrained(kinematics: Kinematics, constraints: Constraints) -> Kinematics:
    """Joint constraints are narrower ranges, which the solver heeds as it picks turns."""
    if (
        constraints.position_constraints
        or constraints.orientation_constraints
        or constraints.visibility_constraints
    ):
        raise Refusal(Codes.INVALID_GOAL_CONSTRAINTS, "only joint constraints are supported")
    if not constraints.joint_constraints:
        return kinematics
    model = kinematics.model
    lower, upper = model.lower.copy(), model.upper.copy()
    for each in constraints.joint_constraints:
        name, below, above = each.joint_name, each.tolerance_below, each.tolerance_above
        if name not in model.joint_names:
            message = (
                f"{name!r} cannot be constrained; the joints are {', '.join(model.joint_names)}"
            )
            raise Refusal(Codes.INVALID_GOAL_CONSTRAINTS, message)
        if not (math.isfinite(each.position) and below >= 0.0 and above >= 0.0):
            message = (
                f"the constraint on {name} needs a finite position and tolerances of 0 or more"
            )
            raise Refusal(Codes.INVALID_GOAL_CONSTRAINTS, message)
        index = model.joint_names.index(name)
        lower[index] = max(lower[index], each.position - below)
        upper[index] = min(upper[index], each.position + above)
        if lower[index] > upper[index]:
            raise Refusal(Codes.NO_IK_SOLUTION, f"the constraints leave {name} none of its range")
    return Kinematics(dataclasses.replace(model, lower=lower, upper=upper))


def _report(error_code: Codes, error: ArmError, otherwise: int) -> None:
    error_code.val = error.code if isinstance(error, Refusal) else otherwise
    if hasattr(error_code, "message"):  # Humble's has only the number
        error_code.message = str(error)
        error_code.source = "arm_kinematics"
