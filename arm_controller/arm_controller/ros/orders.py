"""The controller's side of the relay: it carries the orders out, and answers them."""

import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from arm_controller.errors import RefusedError
from arm_controller.ipc import Host
from arm_controller.job import Outcome, ended
from arm_controller.link.buttons import Presses
from arm_controller.ros.messages import outcome_message
from arm_controller.ros.relay import SERVICES, TOPIC, Names, Relay, Relayed, SignOfLife
from arm_description.errors import ArmError
from arm_description.ros import ArmNode

_BUSY = 0.05  # s of the executor's own CPU time, after which it must be reading a large request


class RelayedOrders:
    """It has a thread of its own, so that no order waits for the executor.

    A stop thus overtakes the goals that wait for the executor, and they must not begin after it.
    So the host takes no motion until the executor has been through all of them.
    """

    def __init__(self, node: ArmNode, host: Host, relay: Relay) -> None:
        self._node, self._host, self._relay = node, host, relay
        self._executor_clock = time.pthread_getcpuclockid(threading.get_ident())
        self._sending = threading.Lock()
        self._listener = threading.Thread(target=self._listen, name="arm-orders", daemon=True)
        resolved = {name: node.resolve_service_name(f"~/{name}") for name in SERVICES}
        resolved[TOPIC] = node.resolve_topic_name(f"~/{TOPIC}")
        relay.pipe.send(Names(node.get_name(), node.get_namespace(), resolved))

    def start(self) -> None:
        """Return once the orders are served."""
        with suppress(EOFError):
            self._relay.pipe.recv()
        self._listener.start()
        self.require_relay()

    def require_relay(self) -> None:
        if not (self._relay.is_alive() and self._listener.is_alive()):
            raise ArmError("the process that serves the stops has ended, so the controller did too")

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                match self._relay.pipe.recv():
                    case SignOfLife(client, timeout):
                        with suppress(RefusedError):
                            self._host.keep_alive(timeout or None, client)
                    case Relayed() as relayed:
                        self._obey(relayed)

    def _obey(self, relayed: Relayed) -> None:
        drained = threading.Event()
        if relayed.order in Presses._fields:
            self._node.when_drained(partial(self._admit_motion, drained))
        else:
            drained.set()
        try:
            job = self._host.obey(relayed.order, relayed.after)
        except ArmError as error:
            job = ended(error)
        job.client = relayed.client
        used = time.clock_gettime(self._executor_clock)
        answer = partial(self._answer, relayed.number, job.future, drained, used)
        job.future.add_done_callback(lambda _: threading.Thread(target=answer, daemon=True).start())

    def _admit_motion(self, drained: threading.Event) -> None:
        self._host.relayed_stops += 1
        drained.set()

    def _answer(
        self, number: int, end: "Future[Outcome]", drained: threading.Event, used: float
    ) -> None:
        """Once the client's next goal would be taken, unless that means waiting for another's."""
        while time.clock_gettime(self._executor_clock) < used + _BUSY and not drained.wait(0.005):
            pass
        with self._sending, suppress(OSError):
            self._relay.pipe.send((number, outcome_message(end)))
