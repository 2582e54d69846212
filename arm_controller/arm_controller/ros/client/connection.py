"""A client's node, with a context and a thread of its own, so that it disturbs no other rclpy."""

import os
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from arm_controller.errors import RefusedError, StoppedError
from arm_description.ros import LATCHED
from arm_interfaces.msg import ControllerStatus

_SILENCE = 5.0  # s without a status, which comes twice a second, after which waiting is in vain


class Connection:
    """Its futures always end: with the answer, or once the controller has gone silent."""

    def __init__(self, namespace: str, timeout: float) -> None:
        # DDS would otherwise announce this client to the whole network.
        os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        self._timeout, self._context = timeout, rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        try:
            self.node = rclpy.create_node(
                f"arm_client_{secrets.token_hex(4)}",
                namespace=namespace,
                context=self._context,
                start_parameter_services=False,
                enable_rosout=False,
            )
        except InvalidNamespaceException:
            self._context.try_shutdown()
            raise RefusedError(f"{namespace!r} is not a ROS namespace") from None
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._pending: set[Future[Any]] = set()
        self._lock = threading.Lock()
        self._heard, self._closed = time.monotonic(), False
        self.has_heard = False
        self.node.create_subscription(
            ControllerStatus, "arm_controller/status", self._hear, LATCHED, raw=True
        )
        self._thread = threading.Thread(target=self._spin, name="arm-client", daemon=True)
        self._thread.start()

    def await_controller(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + self._timeout
        while not condition():
            if time.monotonic() > deadline:
                raise RefusedError(
                    f"no controller answered in the namespace {self.node.get_namespace()} within "
                    f"{self._timeout:g} s. Is `arm up` running, in the same ROS domain?"
                )
            time.sleep(0.005)

    def do(self, work: Callable[[], Any]) -> "Future[Any]":
        """The result of `work`, or of the request that it sends.

        It is done on the connection's thread: rclpy's entities are not safe to make, use or
        destroy while another thread spins them.
        """
        future: Future[Any] = Future()

        def attempt() -> None:
            try:
                result = work()
            except Exception as error:
                return _settle(future.set_exception, error)
            if isinstance(result, rclpy.Future):
                return result.add_done_callback(
                    lambda _: _settle(future.set_result, result.result())
                )
            return _settle(future.set_result, result)

        with self._lock:
            if self._closed:
                raise RefusedError("the connection is closed")
            self._pending.add(future)
            self._executor.create_task(attempt)
        future.add_done_callback(self._pending.discard)
        return future

    def close(self) -> None:
        with self._lock:
            if self._closed:
                return
            self._closed = True
        self._executor.wake()
        self._thread.join()
        self._fail("the connection was closed")
        self._executor.shutdown()
        for waitable in tuple(self.node.waitables):
            if isinstance(waitable, ActionClient):
                waitable.destroy()
        self.node.destroy_node()
        self._context.try_shutdown()

    def _hear(self, _: bytes) -> None:
        self._heard, self.has_heard = time.monotonic(), True

    def _spin(self) -> None:
        while not self._closed:
            before = time.monotonic()
            self._executor.spin_once(timeout_sec=0.25)
            now = time.monotonic()
            if now - before > 1.0:  # it was this process that stood still
                self._heard = now
            elif now - self._heard > _SILENCE:
                self._fail("the controller has stopped answering")

    def _fail(self, reason: str) -> None:
        for future in tuple(self._pending):
            _settle(future.set_exception, StoppedError(reason))


def _settle(finish: Callable[[Any], None], value: Any) -> None:
    with suppress(InvalidStateError):  # an answer may yet come after it was given up
        finish(value)
