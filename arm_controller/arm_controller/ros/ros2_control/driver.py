"""A driver for any arm that has a ros2_control driver, or that speaks JointState both ways.

It runs in the DSP's process. Nothing spins there: each tick takes what DDS has received.
"""

import math
import os
import time
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

import numpy as np
import rclpy
from pydantic import Field, PositiveFloat
from rclpy.duration import Duration
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64MultiArray, Int32MultiArray, UInt32

from arm_controller.hardware.interface import Hardware, HardwareError, HardwareSettings
from arm_controller.ros.ros2_control.controller_watch import ControllerWatch
from arm_description.files.documents import Word
from arm_description.model import ArmModel, Array
from arm_description.ros import LATCHED, Inbox, seconds

_RESOLUTION = 1e-7  # rad or m: positions come as floats, and the DSP counts
_GRAPH_PERIOD = 0.5  # s between looks at who else uses the topics
_SEAM_SLACK = 1e-3  # rad by which a wrapped angle may lie outside its one turn


class Ros2ControlSettings(HardwareSettings):
    """A topic that is left out is not used."""

    mode: Annotated[Literal["position", "velocity"], Word] = "position"
    message: Annotated[Literal["array", "joint_state"], Word] = "array"
    commands: str | None = None  # by default, the usual topic for `mode` and `message`
    states: str | None = None
    joints: list[str] | None = None  # in the forward controller's order
    rate: float = Field(default=100.0, ge=20, le=1000)
    delay: Annotated[float, Field(ge=0, le=1)] | None = None
    connect_timeout: PositiveFloat = 10.0
    controller_manager: str | None = None  # by default, the one beside the commands' controller
    gripper: str | None = None  # Float64MultiArray, to the gripper's own forward controller
    power: str | None = None  # Bool, latched
    outputs: str | None = None  # UInt32, latched
    inputs: str | None = None  # UInt32
    alarms: str | None = None  # Int32MultiArray: an error code or 0 for each of `joints`


class Ros2ControlHardware(Hardware):
    """Streams commands while the arm is enabled, and reads joint states."""

    Settings = Ros2ControlSettings

    def __init__(self, model: ArmModel, settings: Ros2ControlSettings) -> None:
        super().__init__(model, settings)
        self.mode, self.period = settings.mode, 1 / settings.rate
        usual_delay = 0.1 if self.mode == "position" else 2 * self.period
        self.delay = usual_delay if settings.delay is None else settings.delay
        self.resolution[:] = _RESOLUTION
        self.has_gripper = bool(settings.gripper and model.gripper)
        own_names = [name.removeprefix(model.prefix) for name in model.joint_names]
        self._names = settings.joints or own_names
        self._order = self.joint_order(self._names)
        self._as_joint_state = settings.message == "joint_state"
        self._turning = ~model.prismatic[self._order]
        self._reported, self._turns = np.full(len(own_names), np.nan), np.zeros(len(own_names))
        self._streaming = self._gripper_seen = False
        self._heard = self._next_look = -math.inf
        self._latched: dict[Any, object] = {}

        os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        context = rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        name = f"arm_hardware_{os.getpid()}"
        self._node = Node(name, context=context, start_parameter_services=False)
        try:
            self._open_topics(settings)
            self._await_other_side(settings.connect_timeout)
        except BaseException:
            self._release()
            raise

    def read(self) -> None:
        for message in self._take_states():
            self._accept(message)
        for message in self._take_alarms():
            if len(message.data) != len(self._order):
                raise HardwareError(f"the alarms topic must have {len(self._order)} codes")
            self.axes["alarm"][self._order] = message.data
        for message in self._take_inputs():
            self.tool["inputs"] = message.data
        if self.has_gripper and not self._gripper_seen:
            self.estimate_gripper()
        self._check_graph()
        self.axes["powered"] = self._watch.confirms(self._commanded_topics())

    def write(self) -> None:
        power = bool(self.axes["power"].any())
        if power:
            self._command()
            if self._gripping:
                self._gripper.publish(Float64MultiArray(data=self.tool["gripper_target"].tolist()))
        elif self._streaming:
            self._let_go()
        self._streaming = power
        self._latch(self._power, Bool, power)
        self._latch(self._outputs, UInt32, self.tool["outputs"].item())

    def close(self) -> None:
        self.axes["power"], self.axes["velocity"] = False, 0.0
        self.write()
        for publisher in filter(None, (self._commands, self._power)):
            publisher.wait_for_all_acked(Duration(seconds=0.5))
        self._release()

    @property
    def _gripping(self) -> bool:
        return bool(self._gripper and self.tool["gripper_max_effort"].item())

    def _commanded_topics(self) -> list[str]:
        if not self.axes["power"].any():
            return []
        return [self._commands.topic_name, *([self._gripper.topic_name] if self._gripping else [])]

    def _open_topics(self, settings: Ros2ControlSettings) -> None:
        node = self._node
        commands, states = f"/forward_{self.mode}_controller/commands", "/joint_states"
        if self._as_joint_state:
            commands, states = "/robot_joint_commands", "/robot_joint_states"

        def publisher(kind: Any, topic: str | None, qos: Any) -> Any:
            return topic and node.create_publisher(kind, topic, qos)

        def source(kind: Any, topic: str | None, depth: int = 1) -> Any:
            return Inbox(node, kind, topic, depth).take if topic else list

        try:
            kind = JointState if self._as_joint_state else Float64MultiArray
            self._commands = publisher(kind, settings.commands or commands, 1)
            self._states_topic = node.resolve_topic_name(settings.states or states)
            # A gripper's driver may put messages of its own on the same topic.
            self._take_states = source(JointState, self._states_topic, depth=8)
            self._take_alarms = source(Int32MultiArray, settings.alarms)
            self._take_inputs = source(UInt32, settings.inputs)
            self._gripper = publisher(Float64MultiArray, settings.gripper, 1)
            self._power = publisher(Bool, settings.power, LATCHED)
            self._outputs = publisher(UInt32, settings.outputs, LATCHED)
            beside = PurePosixPath(self._commands.topic_name).parent.parent / "controller_manager"
            self._watch = ControllerWatch(node, settings.controller_manager or str(beside))
        except (NameValidationException, RuntimeError) as error:
            raise HardwareError(f"a topic in the settings has a bad name: {error}") from None

    def _await_other_side(self, timeout: float) -> None:
        deadline, seen = time.monotonic() + timeout, set[str]()
        while self.stamp is None or not self._commands.get_subscription_count():
            for message in self._take_states():
                seen.update(message.name)
                self._accept(message)
            if time.monotonic() > deadline:
                raise HardwareError(self._absence(seen))
            time.sleep(self.period)

    def _absence(self, seen: set[str]) -> str:
        if self.stamp is not None:
            return f"nothing subscribes to {self._commands.topic_name}; is its controller active?"
        if missing := seen and [name for name in self._names if name not in seen]:
            return f"{self._states_topic} has no {missing[0]}, only {', '.join(sorted(seen))}"
        return (
            f"no message with every joint's position came on {self._states_topic}. Is the arm's "
            "driver running, with the same ROS_DOMAIN_ID and discovery range?"
        )

    def _accept(self, message: JointState) -> None:
        places = {name: i for i, name in enumerate(message.name[: len(message.position)])}
        if gripper := self.model.gripper:
            name = gripper.joint.removeprefix(self.model.prefix)
            place = places.get(name, places.get(gripper.joint))
            if place is not None and math.isfinite(message.position[place]):
                self._accept_gripper(message, place)
        if not places.keys() >= set(self._names):
            return
        picks, axes, order = [places[name] for name in self._names], self.axes, self._order
        position = np.take(message.position, picks)
        sound = np.abs(position) < 1e6  # ros2_control reports NaN for what it could not read
        position = self._unwrapped(np.where(sound, position, self._reported))
        axes["encoder_lost"][order] = ~sound
        axes["counter"][np.compress(sound, order)] = np.rint(position[sound] / _RESOLUTION)
        if len(message.effort) == len(message.name):
            axes["torque"][order] = np.nan_to_num(np.take(message.effort, picks))
        axes["referenced"] = True
        # Small boards have no clock to stamp by.
        stamp = seconds(message.header.stamp) or time.monotonic()
        if stamp != self.stamp:
            self.stamp, self._heard = stamp, time.monotonic()

    def _unwrapped(self, position: Array) -> Array:
        """Count the turns of a driver that wraps its angles, at half a turn or at a whole one.

        Only a step from one end of that span to the other counts: any other is an encoder's jump.
        """
        before, self._reported = self._reported, position
        low, high = np.minimum(before, position), np.maximum(before, position)
        for start in -math.pi, 0.0:
            inside = (low > start - _SEAM_SLACK) & (high < start + math.tau + _SEAM_SLACK)
            wrapped = self._turning & inside & (high - low > 1.5 * math.pi)
            self._turns[wrapped] += np.sign(before - position)[wrapped]
        return position + math.tau * self._turns

    def _accept_gripper(self, message: JointState, place: int) -> None:
        self._gripper_seen = True
        for field in ("position", "velocity", "effort"):
            values = getattr(message, field)
            if place < len(values):
                self.tool[f"gripper_{field}"] = np.nan_to_num(values[place])

    def _check_graph(self) -> None:
        if self.axes["power"].any() and not self._commands.get_subscription_count():
            raise HardwareError(self._absence(set()))
        if self._streaming or time.monotonic() < self._next_look:
            return
        # Our own joint states, read back, would hide the arm's silence.
        publishers = self._node.get_publishers_info_by_topic(self._states_topic)
        if any(publisher.node_name == "arm_controller" for publisher in publishers):
            raise HardwareError(
                f"this controller also publishes on {self._states_topic}; give it a namespace"
            )
        self._next_look = time.monotonic() + _GRAPH_PERIOD

    def _command(self) -> None:
        values = self.axes[self.mode][self._order].tolist()
        if self._as_joint_state:
            message = JointState(name=self._names, **{self.mode: values})
            message.header.stamp = self._node.get_clock().now().to_msg()
            self._commands.publish(message)
        else:
            self._commands.publish(Float64MultiArray(data=values))

    def _let_go(self) -> None:
        """A forward controller keeps its last command, so leave it with "stay where you are"."""
        heard_lately = time.monotonic() - self._heard < 3 * self.period
        # A position is the DSP's, which leaves out any jump that it did not believe.
        if self.mode == "velocity" or (heard_lately and not self.axes["encoder_lost"].any()):
            self._command()

    def _latch(self, publisher: Any, kind: Any, value: object) -> None:
        if publisher and self._latched.get(publisher) != value:
            self._latched[publisher] = value
            publisher.publish(kind(data=value))

    def _release(self) -> None:
        self._node.destroy_node()
        self._node.context.try_shutdown()
