"""The life of a node's process: start, spin on one thread, wind down."""

import gc
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from threadpoolctl import threadpool_limits

from arm_description.errors import ArmError
from arm_description.ros.node import BaseNode

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_WIND_DOWN_LIMIT = 2.0  # s
_LAST_SPINS = 20  # rclpy sends a goal's result some callbacks after the goal has ended


def run(make_node: Callable[[], BaseNode]) -> None:
    """Be a node's `main`: serve until SIGINT or SIGTERM. An ArmError is one line and status 1."""
    # Starting can mean a long compilation, and there is nothing to stop yet: a signal just ends it.
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    # Matrices here are tiny, and idle BLAS threads spin on the cores that the servo needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    threadpool_limits(1)
    # rclpy's own handlers would shut the context down at once, with the arm still moving.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        try:
            node = make_node()
        except ArmError as error:
            if _tell_supervisor(str(error)):
                sys.exit(1)
            raise
        try:
            _serve(node)
        finally:
            node.destroy_node()
    except ArmError as error:
        sys.exit(f"error: {error}")
    finally:
        rclpy.try_shutdown()


def _serve(node: BaseNode) -> None:
    # Not rclpy's EventsExecutor: it takes a whole core for as long as any callback awaits.
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    received: list[int] = []
    for number in _SIGNALS:
        signal.signal(number, lambda number, _: received.append(number))
    gc.freeze()  # a full collection of all that was imported would stall callbacks for 0.1 s
    # Beside a thread that parses or plans, the others wait this long at each call into C.
    sys.setswitchinterval(0.001)
    finished = threading.Event()
    with ThreadPoolExecutor(len(node.periodic) or 1) as pool:
        tickers = [pool.submit(_repeat, *job, finished) for job in node.periodic]
        try:
            _tell_supervisor("ready")
            while not received and not any(ticker.done() for ticker in tickers):
                executor.spin_once(timeout_sec=0.2)
            deadline = time.monotonic() + _WIND_DOWN_LIMIT
            while not node.wind_down() and time.monotonic() < deadline:
                executor.spin_once(timeout_sec=0.01)
            for _ in range(_LAST_SPINS):
                executor.spin_once(timeout_sec=0.005)
        finally:
            finished.set()
            executor.shutdown()
    for ticker in tickers:
        ticker.result()  # raises what ended it early


def _repeat(period: float, callback: Callable[[], None], finished: threading.Event) -> None:
    """Keep to a fixed grid of times, and skip those that were missed."""
    while not finished.wait(period - time.monotonic() % period):
        callback()


def _tell_supervisor(text: str) -> bool:
    """Write `ready`, or why not, to the pipe that `arm up` listens on. False if there is none."""
    descriptor = os.environ.pop("ARM_READY_FD", None)
    if descriptor is None:
        return False
    with os.fdopen(int(descriptor), "w", encoding="utf-8") as pipe:
        print(json.dumps(text), file=pipe)
    return True
