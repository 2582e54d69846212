"""As much of ros2_control's controller manager as its tools need to find the arm."""

from typing import Any

from controller_manager_msgs import srv
from controller_manager_msgs.msg import ControllerState

from arm_controller.ipc import Host
from arm_controller.status import State
from arm_description.ros import ArmNode

# Tools pick a controller by its type, so these are the stock ones whose interfaces ours have.
_ARM = "joint_trajectory_controller/JointTrajectoryController"
_GRIPPERS = {
    "gripper_controller": "position_controllers/GripperActionController",
    "parallel_gripper_controller": "parallel_gripper_action_controller/GripperActionController",
}
# rqt takes nothing for a controller manager that lacks one of these.
_REFUSED = {
    "load_controller": srv.LoadController,
    "unload_controller": srv.UnloadController,
    "switch_controller": srv.SwitchController,
    "reload_controller_libraries": srv.ReloadControllerLibraries,
}
_REFUSAL = "these controllers are built in; call arm_controller/enable or arm_controller/disable"


class ControllerManager:
    """Lists our actions as controllers, which are active while the arm is enabled."""

    def __init__(self, node: ArmNode, host: Host) -> None:
        self._node, self._host = node, host
        self._controllers = [("arm_controller", _ARM, host.model.joint_names)]
        if gripper := host.model.gripper:
            self._controllers += [(*each, (gripper.joint,)) for each in _GRIPPERS.items()]
        services: dict[str, tuple[Any, Any]] = {
            "list_controllers": (srv.ListControllers, self._list),
            "list_controller_types": (srv.ListControllerTypes, self._list_types),
            **{name: (kind, self._refuse) for name, kind in _REFUSED.items()},
        }
        for name, (kind, serve) in services.items():
            node.create_service(kind, f"controller_manager/{name}", serve)

    def _list(self, request: Any, response: Any) -> Any:
        active = self._host.status().state in (State.READY, State.MOVING, State.PAUSED)
        for name, kind, joints in self._controllers:
            positions = [f"{joint}/position" for joint in joints]
            entry = ControllerState(
                name=name,
                type=kind,
                state="active" if active else "inactive",
                claimed_interfaces=positions if active else [],
                required_command_interfaces=positions,
                required_state_interfaces=positions + [f"{joint}/velocity" for joint in joints],
            )
            response.controller.append(entry)
        return response

    def _list_types(self, request: Any, response: Any) -> Any:
        response.types = [kind for _, kind, _ in self._controllers]
        response.base_classes = ["controller_interface::ControllerInterface"] * len(response.types)
        return response

    def _refuse(self, request: Any, response: Any) -> Any:
        self._node.get_logger().warning(f"controller_manager refused: {_REFUSAL}")
        if hasattr(response, "message"):  # only the switch's has one, and not in older releases
            response.message = _REFUSAL
        return response
