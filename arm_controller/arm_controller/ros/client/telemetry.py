"""The controller's telemetry, for a client's sink."""

import logging
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace

import numpy as np

from arm_controller.errors import RefusedError
from arm_controller.ros import messages
from arm_controller.ros.client.connection import Connection
from arm_controller.telemetry import Sink
from arm_interfaces import msg


def watch(link: Connection, sinks: Executor, joint_count: int, sink: Sink) -> Callable[[], None]:
    """Have `sinks` call `sink` with each batch from now on. Returns what ends that."""
    last: list[float] = []  # the time of the last tick, and the period
    watching = True

    def take(message: msg.Telemetry) -> None:
        nonlocal watching
        batch = messages.from_telemetry(message, joint_count)
        if not last:  # the first message reaches back to before the call, so no sink gets it
            if len(batch) > 1:
                last[:] = batch.time[-1], np.diff(batch.time).min()
            return
        if len(batch):  # DDS too can lose a message
            missing = round((batch.time[0] - last[0]) / last[1]) - 1
            batch, last[0] = replace(batch, lost=max(missing, batch.lost)), batch.time[-1]
        try:
            if watching:
                sink(batch)
        except Exception:
            logging.getLogger(__name__).exception("a telemetry sink failed, and is dropped")
            watching = False

    def hand_over(message: msg.Telemetry) -> None:
        sinks.submit(take, message)

    def unwatch() -> None:
        nonlocal watching
        watching = False
        with suppress(RefusedError):  # closing has already ended it
            link.do(lambda: node.destroy_subscription(subscription))

    node = link.node
    subscription = link.do(
        lambda: node.create_subscription(msg.Telemetry, "arm_controller/telemetry", hand_over, 200)
    ).result()
    link.await_controller(lambda: last)
    return unwatch
