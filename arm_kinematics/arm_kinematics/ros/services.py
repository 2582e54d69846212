"""`solve_ik` and `jacobian`: what MoveIt's services do not tell."""

from typing import Any

from arm_description.errors import ArmError
from arm_interfaces.msg import IKBranch
from arm_interfaces.srv import GetJacobian, SolveIK
from arm_kinematics import Branch
from arm_kinematics.ros.scene import Scene


def solve_ik(
    scene: Scene, request: SolveIK.Request, response: SolveIK.Response
) -> SolveIK.Response:
    """Every branch with its flags and cost, and why each excluded one is."""
    response.joint_names = list(scene.model.joint_names)
    try:
        positions = scene.positions(request.seed)
        problem = scene.tip_target(request.pose, request.link, positions), scene.q(positions)
        rules: dict[str, Any] = {
            "weights": request.weights or None,
            "max_step": request.max_step or None,
            "position_only": request.position_only or None,
            "collisions": scene.collisions if request.avoid_collisions else None,
        }
        branches = scene.kinematics.branches(*problem, **rules)
        response.branches = [_branch_message(branch) for branch in branches]
        response.success = bool(branches) and branches[0].excluded is None
        if not response.success:
            scene.kinematics.ik(*problem, **rules)  # raises with the rule that left no branch
    except ArmError as error:
        response.message = str(error)
    return response


def jacobian(
    scene: Scene, request: GetJacobian.Request, response: GetJacobian.Response
) -> GetJacobian.Response:
    """The Jacobian, the manipulability and the nearest singularity."""
    response.base, response.tip = scene.model.base, scene.model.tip
    response.joint_names = list(scene.model.joint_names)
    try:
        q = scene.q(scene.positions(request.joint_state))
        singularity = scene.kinematics.singularity(q)
        response.jacobian = scene.kinematics.jacobian(q).ravel().tolist()
        response.manipulability = float(scene.kinematics.manipulability(q))
        response.singularity = singularity.kind
        response.singularity_distance = float(singularity.distance)
        response.success = True
    except ArmError as error:
        response.message = str(error)
    return response


def _branch_message(branch: Branch) -> IKBranch:
    shoulder, elbow, wrist = map(int, branch.configuration)
    message = IKBranch(position=branch.q.tolist(), shoulder=shoulder, elbow=elbow, wrist=wrist)
    message.cost = float(branch.cost)
    if branch.excluded is not None:
        message.excluded_by, message.reason = branch.excluded.rule, str(branch.excluded)
    return message
