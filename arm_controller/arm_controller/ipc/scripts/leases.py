"""Pauses the motion of a client that has promised signs of life, and gives none."""

from arm_controller.errors import StoppedError
from arm_controller.ipc.executive import Executive, Script

# On a busy machine a client that is late is not lost. A simulation stands and waits this long.
SIMULATED_PATIENCE = 2.0  # s
_FORGOTTEN = 600.0  # s after its deadline, by when no request of that client is still on its way


class Leases:
    """Deadlines are on the DSP's clock."""

    def __init__(self, executive: Executive) -> None:
        self._executive = executive
        self._patience = SIMULATED_PATIENCE if executive.card.simulated else 0.0
        self._renewals: dict[str, float | None] = {}
        self._leases: dict[str, tuple[float, float]] = {}  # when each was renewed, and its timeout

    def renew(self, client: str, timeout: float | None) -> None:
        """Any thread may, without the host's lock. None ends the lease."""
        self._renewals[client] = timeout

    def script(self) -> Script:
        """It has no end."""
        executive = self._executive
        while True:
            while self._renewals:
                client, timeout = self._renewals.popitem()
                self._leases.pop(client, None)
                if timeout is not None:
                    self._leases[client] = executive.card.time, timeout
            executive.waiting = False
            now, job = executive.card.time, executive.owner and executive.owner.job
            for client, (renewed, timeout) in tuple(self._leases.items()):
                if job and job.client == client and not job.accepted.done():
                    self._leases[client] = now, timeout  # its own planning may be what delays it
                elif now > renewed + timeout:
                    self._lapse(client, now - renewed - timeout)
            yield

    def _lapse(self, client: str, late: float) -> None:
        executive = self._executive
        tasks = [task for task in executive.motions if task.job.client == client]
        if late <= self._patience:
            executive.waiting |= executive.owner in tasks
        elif tasks or late > _FORGOTTEN:
            del self._leases[client]
            for task in tasks:
                if task is executive.owner and executive.source != "jog":
                    executive.paused = True
                    executive.monitor.note("note", "paused, as its client fell silent")
                else:
                    executive.interrupt(task, StoppedError("its client fell silent"))
