"""The controller node: a live host, and everything that translates for it."""

from contextlib import ExitStack, closing

from std_msgs.msg import String

from arm_controller.errors import RefusedError
from arm_controller.feed_forward import parse_terms
from arm_controller.ipc import start_host
from arm_controller.ipc.runners.dsp_process import DspProcess
from arm_controller.job import Job
from arm_controller.ros.actions import (
    CellMoveAction,
    JobAction,
    MoveAction,
    ProgramAction,
    ProgramFileAction,
)
from arm_controller.ros.cell.frames import CellFrames
from arm_controller.ros.cell.topics import CellTopics
from arm_controller.ros.controllers.gripper import GripperAction, ParallelGripperAction
from arm_controller.ros.controllers.manager import ControllerManager
from arm_controller.ros.controllers.trajectory import TrajectoryAction
from arm_controller.ros.markers import Markers
from arm_controller.ros.orders import RelayedOrders
from arm_controller.ros.publishers import JointStates, Reports
from arm_controller.ros.relay import Relay
from arm_controller.ros.services import Services
from arm_description.model_json import model_to_json
from arm_description.ros import LATCHED, ArmNode, run

_REPORT_PERIOD, _CELL_PERIOD = 0.05, 0.1  # s


class ControllerNode(ArmNode):
    def __init__(self, dsp: DspProcess, relay: Relay) -> None:
        self._open = ExitStack()  # first, as ROS also destroys a node whose start has failed
        super().__init__("arm_controller")
        rate = self.setting("publish_rate", 100.0, "Of joint_states, in Hz, from 1 to 1000")
        if not 1 <= rate <= 1000:
            raise RefusedError(f"publish_rate must be from 1 to 1000, not {rate}")
        self.host = host = start_host(
            self.cell,
            realtime=True,
            dsp=dsp,
            hardware=self.setting("hardware", "fake", "The driver"),
            hardware_settings=self.setting("hardware_settings", "", "The driver's file") or None,
            loop=self.setting("loop", "fuzzy", "The position loop at the start"),
            gains=self.setting("gains", "", "A gains file") or None,
        )
        actions = self._open.enter_context(ExitStack())  # they outlast the host
        self._open.callback(host.close)
        terms = self.setting("feed_forward", "", "all, none, or the terms that are on at the start")
        shaping = self.setting("shaping", self.model.resonance, "Hz, or 0 for none, at the start")
        host.set_feed_forward(parse_terms(terms), shaping).wait()
        self._orders = RelayedOrders(self, host, relay)
        self._reports, self._markers = Reports(self, host), Markers(self, host)
        self._cell, self._frames = CellTopics(self, host), CellFrames(self)
        self._actions: list[JobAction] = [
            TrajectoryAction(self, host),
            MoveAction(self, host),
            CellMoveAction(self, host),
            ProgramAction(self, host, self._markers.show),
            ProgramFileAction(self, host, self._markers.show),
        ]
        if self.model.gripper:
            self._actions += GripperAction(self, host), ParallelGripperAction(self, host)
        for action in self._actions:
            actions.callback(action.destroy)
        Services(self, host, self._cell)
        # With that driver and no namespace, the name is most likely the real manager's.
        if (host.status().hardware, self.get_namespace()) != ("ros2_control", "/"):
            ControllerManager(self, host)
        host.watch(JointStates(self, host, rate))
        model = String(data=model_to_json(self.model))
        self.create_publisher(String, "~/model", LATCHED).publish(model)
        # A thread for each: feedback waits while its action reads a goal, and the status must not.
        for task in (self._report, self._feed_back):
            self.every(_REPORT_PERIOD, task)
        self.every(_CELL_PERIOD, self._show_cell)
        self._fault: object = None
        self._disabling: Job | None = None
        self._orders.start()

    def wind_down(self) -> bool:
        """Stop on the path and switch off, and answer every goal."""
        self._disabling = self._disabling or self.host.order("disable")
        return self._disabling.done and not any(action.busy for action in self._actions)

    def destroy_node(self) -> None:
        self._open.close()
        super().destroy_node()

    def _report(self) -> None:
        self._orders.require_relay()
        status = self.host.status()
        if status.fault and status.fault is not self._fault:
            self.get_logger().error(f"{status.fault.message}. {status.fault.remedy}")
        self._fault = status.fault
        self._reports.publish(status)

    def _show_cell(self) -> None:
        self._cell.publish()
        self._frames.publish(self.host.cell_state())

    def _feed_back(self) -> None:
        status = self.host.status()
        self._markers.publish(status)
        for action in self._actions:
            action.report(status)


def main(kind: type[ControllerNode] = ControllerNode) -> None:
    """Run the controller node."""
    # Both are forks, so they come before DDS starts its threads.
    with closing(DspProcess(forked=True)) as dsp, closing(Relay(dsp)) as relay:
        run(lambda: kind(dsp, relay))
