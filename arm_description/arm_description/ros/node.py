"""What our nodes have in common."""

import concurrent.futures
import logging
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.exceptions import InvalidParameterTypeException
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from rclpy.task import Future
from std_msgs.msg import Header

from arm_description import load_cell
from arm_description.errors import ArmError
from arm_description.ros.convert import seconds

Value = TypeVar("Value", str, float, int, bool)

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
QUEUE_DEPTH = 10  # ROS's default for services and actions, and the most of our command topics
NO_SIM_TIME = "use_sim_time is not supported: the servo loop runs on the real clock"


class Inbox:
    """A subscription with no callback: the last `depth` messages wait in DDS until wanted.

    Waking Python for each message of a 100 Hz topic costs up to a tenth of a core.
    """

    def __init__(self, node: Node, message_type: Any, topic: str, depth: int) -> None:
        qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        # In Fast DDS, unread data also wakes whoever waits for the subscription's QoS events.
        no_events = SubscriptionEventCallbacks(use_default_callbacks=False)
        self.subscription = node.create_subscription(
            message_type, topic, lambda _: None, qos, event_callbacks=no_events
        )

    def take(self) -> list[Any]:
        """What has come, oldest first."""
        handle, messages = self.subscription.handle, []
        with handle:
            while taken := handle.take_message(self.subscription.msg_type, False):
                messages.append(taken[0])
        return messages


class BaseNode(Node):
    """A node that `run` can serve."""

    def __init__(self, name: str, **options: Any) -> None:
        self._polled: list[Subscription] = []
        self.periodic: list[tuple[float, Callable[[], None]]] = []
        super().__init__(name, **options)
        self._round = self.create_guard_condition(self._on_round)
        self._after_rounds: deque[tuple[int, Callable[[], object]]] = deque()
        if self.get_parameter("use_sim_time").value:
            raise ArmError(NO_SIM_TIME)
        self.add_on_set_parameters_callback(_refuse_sim_time)

    def setting(self, name: str, default: Value, description: str) -> Value:
        """Declare a parameter that is fixed once the node has started, and return its value."""
        descriptor = ParameterDescriptor(description=description, read_only=True)
        try:
            return cast(Value, self.declare_parameter(name, default, descriptor).value)
        except InvalidParameterTypeException as error:
            kind = type(default).__name__
            raise ArmError(f"the parameter {name} must be a {kind}, like {default!r}") from error

    def every(self, period: float, callback: Callable[[], None]) -> None:
        """Have `run` call `callback` each `period` seconds, on a thread of its own.

        This is for fast publishing. A timer wakes the executor, which at 100 Hz costs a tenth of a
        core before the callback has done anything.
        """
        self.periodic.append((period, callback))

    def future(self) -> Future:
        """A future for a callback to await. Any thread may finish it."""
        future: Future = Future(executor=self.executor)
        future.add_done_callback(lambda _: None)  # scheduling this is what wakes the executor
        return future

    async def finished(self, work: "concurrent.futures.Future[Any]") -> None:
        """Wait for another thread's work without holding up the executor."""
        if not work.done():
            future = self.future()
            work.add_done_callback(lambda _: future.set_result(None))
            await future

    def when_drained(self, callback: Callable[[], object], rounds: int = QUEUE_DEPTH) -> None:
        """Have the executor call back once it has been through all that waits for it now.

        Each of its rounds takes one request or message from every queue. Any thread may ask.
        """
        self._after_rounds.append((rounds, callback))
        self._round.trigger()

    def _on_round(self) -> None:
        for _ in range(len(self._after_rounds)):
            rounds, callback = self._after_rounds.popleft()
            if rounds:
                self.when_drained(callback, rounds - 1)
            else:
                callback()

    def subscribe(
        self, message_type: Any, topic: str, callback: Callable[[Any], object], qos: Any
    ) -> None:
        """Subscribe to a topic of commands. Its refusals are logged, once a second at most."""

        def obey(message: Any) -> None:
            try:
                callback(message)
            except ArmError as error:
                self.get_logger().warning(f"{topic} refused: {error}", throttle_duration_sec=1.0)

        self.create_subscription(message_type, topic, obey, qos)

    def age(self, header: Header) -> float | None:
        """Seconds since a message's stamp; None for the stamp zero, which means now."""
        stamp = seconds(header.stamp)
        return self.get_clock().now().nanoseconds / 1e9 - stamp if stamp else None

    def poll(self, message_type: Any, topic: str, depth: int) -> Callable[[], list[Any]]:
        """An `Inbox` that this node's executor leaves alone."""
        inbox = Inbox(self, message_type, topic, depth)
        self._polled.append(inbox.subscription)
        return inbox.take

    @property
    def subscriptions(self) -> Iterator[Subscription]:
        """Those that an executor is to serve."""
        return (each for each in super().subscriptions if each not in self._polled)

    def wind_down(self) -> bool:
        """After SIGINT or SIGTERM the node spins on, for at most 2 s, until this returns true."""
        return True


class ArmNode(BaseNode):
    """A node with the parameters `arm`, `base`, `tip`, `prefix`, `args.NAME` and what they name.

    `cell` is the file's. The live one is the controller's.
    """

    def __init__(self, name: str, *, warn_of_estimates: bool = False) -> None:
        super().__init__(name)
        if not warn_of_estimates:  # every node loads the same arm, and one warning is enough
            logging.getLogger("arm_description").setLevel(logging.ERROR)
        # rclpy has no public way to list what was passed but is not yet declared.
        xacro_args = [key for key in self._parameter_overrides if key.startswith("args.")]
        self.cell = load_cell(
            self.setting("arm", "industrial6", "An arm or a cell: a bundled one, or a file"),
            base=self.setting("base", "", "The link that poses are given in") or None,
            tip=self.setting("tip", "", "The link whose pose is meant") or None,
            prefix=self.setting("prefix", "", "Put before the name of every link and joint"),
            args={key.removeprefix("args."): self._xacro_arg(key) for key in xacro_args},
        )
        self.model = self.cell.arm

    def _xacro_arg(self, name: str) -> str:
        """ROS has already read `true` or `0.5` as a value, and xacro wants the text."""
        descriptor = ParameterDescriptor(
            description="A xacro argument", read_only=True, dynamic_typing=True
        )
        value = self.declare_parameter(name, None, descriptor).value
        return str(value).lower() if isinstance(value, bool) else str(value)


def _refuse_sim_time(parameters: list[Parameter]) -> SetParametersResult:
    wanted = any(each.name == "use_sim_time" and each.value for each in parameters)
    return SetParametersResult(successful=not wanted, reason=NO_SIM_TIME if wanted else "")
