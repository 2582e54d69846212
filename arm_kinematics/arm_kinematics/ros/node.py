"""The kinematics node: four services on one `Scene`."""

from functools import partial

from moveit_msgs.srv import GetPositionFK, GetPositionIK
from sensor_msgs.msg import JointState

from arm_description.ros import ArmNode, run
from arm_interfaces.srv import GetJacobian, SolveIK
from arm_kinematics.ros.moveit import compute_fk, compute_ik
from arm_kinematics.ros.scene import Scene
from arm_kinematics.ros.services import jacobian, solve_ik


class KinematicsNode(ArmNode):
    """Answers from the newest `joint_states`, overlaid with each request's own joints."""

    def __init__(self) -> None:
        super().__init__("arm_kinematics", warn_of_estimates=True)
        # Two, so that a gripper with a publisher of its own does not hide the arm.
        scene = Scene(self.model, self.poll(JointState, "joint_states", depth=2))
        # Compile now, and not while a client waits.
        kinematics, home = scene.kinematics, self.model.home
        kinematics.ik(kinematics.fk(home))
        kinematics.branches(kinematics.fk(home))
        kinematics.jacobian(home)
        self.create_service(GetPositionFK, "~/compute_fk", partial(compute_fk, scene))
        self.create_service(GetPositionIK, "~/compute_ik", partial(compute_ik, scene))
        self.create_service(SolveIK, "~/solve_ik", partial(solve_ik, scene))
        self.create_service(GetJacobian, "~/jacobian", partial(jacobian, scene))


def main() -> None:
    """Run the kinematics node."""
    run(KinematicsNode)
