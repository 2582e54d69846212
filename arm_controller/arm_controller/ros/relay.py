"""A small process that serves the controller's orders, so that a stop waits for nothing.

In the controller's own process a large goal can hold the executor, and Python itself, for seconds.
This one presses the DSP's stop buttons directly, and then tells the controller.
"""

import gc
import itertools
import os
import signal
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.context import ForkProcess
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple, get_args

import rclpy
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from std_srvs.srv import Trigger

from arm_controller import priority
from arm_controller.backend import Order
from arm_controller.errors import RefusedError
from arm_controller.ipc.runners.dsp_process import DspProcess
from arm_controller.link.buttons import Buttons, Panel, Presses
from arm_controller.link.ring import WRAP
from arm_controller.ros.messages import outcome_message
from arm_description.errors import suggest
from arm_description.ros import BaseNode
from arm_interfaces import msg, srv

ORDERS: tuple[Order, ...] = get_args(Order)
SERVICES = (*ORDERS, "order")
TOPIC = "keep_alive"
_ENDING_TIME = 2.0  # s
_BACKLOG = 100  # messages, past which signs of life are dropped. An order never is.


class Names(NamedTuple):
    """The controller's first word. It has applied the user's remappings."""

    node: str
    namespace: str
    resolved: dict[str, str]


class Relayed(NamedTuple):
    """An order. The controller answers with its number and an `msg.Outcome`."""

    number: int
    order: Order
    client: str
    after: Presses  # the stops that it is sure to have come after


class SignOfLife(NamedTuple):
    client: str
    timeout: float


class Relay(ForkProcess):
    """The process as the controller sees it. Make it before DDS or any thread has started."""

    def __init__(self, dsp: DspProcess) -> None:
        super().__init__()
        self._dsp = dsp
        self.pipe, self._far_end = Pipe()
        self.start()
        self._far_end.close()

    def run(self) -> None:
        os.setsid()  # it must outlast a Ctrl-C, to serve for as long as the arm is braking
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        Path("/proc/self/comm").write_text("arm_relay")
        self._dsp.let_go()
        self.pipe.close()
        with suppress(EOFError, ConnectionError):
            if names := self._far_end.recv():
                _serve(names, self._far_end, self._dsp.ram.buttons)

    def close(self) -> None:
        with suppress(OSError):
            self.pipe.send(None)
        self.join(_ENDING_TIME)
        self.kill()
        self.join()


class _RelayNode(BaseNode):
    def __init__(self, names: Names, pipe: Connection, buttons: Buttons) -> None:
        super().__init__(
            f"{names.node}_relay",
            namespace=names.namespace,
            use_global_arguments=False,
            start_parameter_services=False,
        )
        self._pipe, self._buttons = pipe, buttons
        self._numbers = itertools.count()
        self._answers: dict[int, Future] = {}
        self._outbox: SimpleQueue[Relayed | SignOfLife] = SimpleQueue()
        # Presses so new that an order which is taken now may have been waiting since before them.
        self._fresh: Counter[str] = Counter()
        serve = partial(self.create_service, callback_group=ReentrantCallbackGroup())
        for order in ORDERS:
            serve(Trigger, names.resolved[order], self._trigger(order))
        serve(srv.Order, names.resolved["order"], self._on_order)
        self.create_subscription(msg.KeepAlive, names.resolved[TOPIC], self._on_keep_alive, 10)

    def take_answers(self) -> None:
        """Until the controller ends."""
        with suppress(EOFError, ConnectionError):
            while answer := self._pipe.recv():
                self._answers.pop(answer[0]).set_result(answer[1])

    def send_news(self) -> None:
        """On a thread, as a controller that hangs fills the pipe, and the buttons must work on."""
        with suppress(OSError):
            while True:
                self._pipe.send(self._outbox.get())

    def _trigger(self, order: Order) -> Callable[[Any, Any], Any]:
        async def serve(_: Any, response: Any) -> Any:
            outcome = await self._relay(order, "")
            response.success, response.message = not outcome.error, outcome.message
            return response

        return serve

    async def _on_order(self, request: Any, response: Any) -> Any:
        if request.order in ORDERS:
            response.outcome = await self._relay(request.order, client_name(request.client))
        else:
            unknown = f"there is no such order; {suggest(request.order[:40], ORDERS)}"
            response.outcome = outcome_message(RefusedError(unknown))
        return response

    def _on_keep_alive(self, message: msg.KeepAlive) -> None:
        if self._outbox.qsize() < _BACKLOG or not message.timeout:
            self._outbox.put(SignOfLife(client_name(message.client), message.timeout))

    async def _relay(self, order: Order, client: str) -> msg.Outcome:
        if order in Presses._fields:
            self._buttons.press(Panel.RELAY, order)
        number, answer = next(self._numbers), self.future()
        self._answers[number] = answer
        presses = self._buttons.presses._asdict()
        after = Presses(*((count - self._fresh[name]) & WRAP for name, count in presses.items()))
        self._outbox.put(Relayed(number, order, client, after))
        if order in Presses._fields:
            self._fresh[order] += 1
            drained = self.future()
            self.when_drained(lambda: drained.set_result(None))
            await drained
            self._fresh[order] -= 1
        return await answer


def client_name(uuid: Any) -> str:
    """Of the client that made a goal's id."""
    return bytes(uuid[:8]).hex()


def _serve(names: Names, pipe: Connection, buttons: Buttons) -> None:
    priority.ask_for_priority(priority.RELAY)  # before DDS starts the threads that receive
    gc.freeze()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node, executor = _RelayNode(names, pipe, buttons), SingleThreadedExecutor()
    executor.add_node(node)
    listener = threading.Thread(target=node.take_answers, daemon=True)
    listener.start()
    try:
        pipe.send("ready")
        threading.Thread(target=node.send_news, daemon=True).start()
        while listener.is_alive():
            executor.spin_once(timeout_sec=0.1)
    finally:
        executor.shutdown()
        node.destroy_node()
        rclpy.try_shutdown()
