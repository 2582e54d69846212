"""Pauses the motion of a client that has promised signs of life, and gives none."""

from arm_controller.errors import StoppedError
from arm_controller.ipc.executive import Executive, Script

# On a busy machine a client that is late is not lost. A simulation stands and waits this long.
SIMULATED_PATIENCE = 2.0  # s
_FORGOTTEN = 600.0  # s after its deadline, by when no request of that client is still on its way


class Leases:
    """Deadlines are on the DSP's clock."""

    def __init__(self, host: Executive) -> None:
        self._host = host
        self._patience = SIMULATED_PATIENCE if host.card.simulated else 0.0
        self._renewals: dict[str, float | None] = {}
        self._deadlines: dict[str, float] = {}

    def renew(self, client: str, timeout: float | None) -> None:
        """Any thread may, without the host's lock. None ends the lease."""
        self._renewals[client] = timeout

    def script(self) -> Script:
        """It has no end."""
        host = self._host
        while True:
            while self._renewals:
                client, timeout = self._renewals.popitem()
                self._deadlines.pop(client, None)
                if timeout is not None:
                    self._deadlines[client] = host.card.time + timeout
            host.waiting = False
            for client, deadline in tuple(self._deadlines.items()):
                if host.card.time > deadline:
                    self._lapse(client, host.card.time - deadline)
            yield

    def _lapse(self, client: str, late: float) -> None:
        host = self._host
        # A jog is left out, as it ends by itself.
        tasks = [task for task in host.motions if task.job.client == client]
        tasks = [task for task in tasks if task is not host.owner or host.source != "jog"]
        if late <= self._patience:
            host.waiting |= host.owner in tasks
        elif tasks or late > _FORGOTTEN:
            del self._deadlines[client]
            for task in tasks:
                if task is host.owner:
                    host.paused = True
                    host.monitor.note("note", "paused, as its client fell silent")
                else:
                    host.interrupt(task, StoppedError("its client fell silent"))
