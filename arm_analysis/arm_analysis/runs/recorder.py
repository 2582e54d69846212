"""Cuts an arm's telemetry into runs, and writes them on a thread of its own."""

import logging
import queue
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from os import PathLike

from arm_analysis.runs import chunks
from arm_analysis.runs.database import MAX_BYTES, DatabaseError, RunDatabase
from arm_controller import Arm, Event, Telemetry
from arm_description.model import Array

_CHUNK = 0.5  # s of ticks in one write; a kill loses no more
_BACKLOG = 200  # chunks that may wait for a slow disk

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Take:
    """One run on its way to the database."""

    title: str
    began: float
    loop: str
    gains: dict[str, Array]
    payload: float
    batches: list[Telemetry] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    lost: int = 0
    paused: bool = False
    acted: bool = False  # one that is refused before it does anything is no run
    # The writer's:
    id: int | None = None
    unwritten: int = 0  # ticks


class Recorder:
    """Records every move, program and trajectory of `arm` until it is closed. Jogs are left out.

    Trouble with the disk is a warning, and never reaches the arm. In real time, ticks that a slow
    disk cannot take are counted as lost. In lockstep, time waits for the disk.

    Args:
        path: Of the database, if it is not to be the user's own.
        name: For the first run.
        max_bytes: Past this size, the oldest unnamed runs are dropped.
    """

    def __init__(
        self,
        arm: Arm,
        path: str | PathLike[str] | None = None,
        *,
        name: str | None = None,
        max_bytes: int = MAX_BYTES,
    ) -> None:
        #: The numbers of the runs that have been written, the last thousand at most.
        self.runs: deque[int] = deque(maxlen=1000)
        self._arm, self._path, self._name, self._max_bytes = arm, path, name, max_bytes
        self._units = chunks.units(arm.model)
        self._take: _Take | None = None
        # A motion that is stopped ends once at rest, and by then the next may have started.
        self._unended: deque[_Take | None] = deque()
        self._note_settings()
        self._override = f"{arm.status.override:g}"
        self._database: RunDatabase | None = None
        self._trouble = ""
        self._work: queue.Queue[Callable[[], None] | None] = queue.Queue()
        self._writer = threading.Thread(target=self._write_all, name="arm-recorder", daemon=True)
        self._writer.start()
        self._unwatch = arm.watch(self._sort)

    def close(self) -> None:
        """Write what is left."""
        self._unwatch()
        if self._take:
            self._flush(self._take)
        self._take = None
        self._work.put(None)
        self._writer.join()

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # On the controller's thread

    def _sort(self, batch: Telemetry) -> None:
        if self._take:
            self._take.lost += batch.lost
        first = 0
        for event in batch.events:
            last = int(batch.time.searchsorted(event.time + 1e-9))
            self._keep(batch.rows(first, last))
            self._note(event)
            first = last
        self._keep(batch.rows(first, len(batch)))

    def _keep(self, ticks: Telemetry) -> None:
        if take := self._take:
            take.batches.append(ticks)
            take.acted = take.acted or bool(ticks.command_velocity.any())
            oldest = next((batch.time[0] for batch in take.batches if len(batch)), None)
            if len(ticks) and ticks.time[-1] - oldest >= _CHUNK:
                self._flush(take)

    def _note(self, event: Event) -> None:
        if event.kind in ("loop", "payload"):
            self._note_settings()
        elif event.kind == "override":
            self._override = event.text
        if event.kind == "start":
            if self._take:
                self._flush(self._take)
            take = _Take(event.text, event.time, self._loop, self._gains, self._payload)
            if self._override != "1":
                take.events.append(Event(0.0, "override", self._override))
            self._take = None if event.text == "jog" else take
            self._unended.append(self._take)
        elif event.kind == "end" and self._unended:
            if ended := self._unended.popleft():
                self._flush(ended)
                self._work.put(lambda: self._finish(ended, event.text))
            if ended is self._take:
                self._take = None
        elif self._take:
            self._keep_event(self._take, event)

    def _keep_event(self, take: _Take, event: Event) -> None:
        """Of the states, only those that begin or end a pause."""
        if event.kind == "state":
            was_paused, take.paused = take.paused, event.text == "paused"
            if was_paused == take.paused:
                return
        take.events.append(replace(event, time=event.time - take.began))
        take.acted |= event.kind in ("step", "arrived")

    def _note_settings(self) -> None:
        status = self._arm.status
        self._loop, self._payload, self._gains = status.loop, status.payload, self._arm.gains

    def _flush(self, take: _Take) -> None:
        if not (take.batches and take.acted):
            return
        ticks, events = Telemetry.join(take.batches), take.events
        ticks = replace(ticks, time=ticks.time - take.began, lost=take.lost)
        if self._work.qsize() < _BACKLOG:
            take.batches, take.events, take.lost = [], [], 0
            self._work.put(lambda: self._append(take, ticks, events))
            if not self._arm.realtime:
                self._work.join()
        else:
            take.batches, take.lost = [ticks.rows(0, 0)], take.lost + len(ticks)

    # On the writer's thread

    def _write_all(self) -> None:
        while work := self._work.get():
            try:
                work()
            except Exception as error:
                if str(error) != self._trouble:
                    log.warning("the run is not being recorded: %s", error)
                self._trouble = str(error)
            self._work.task_done()
        if self._database:
            self._database.close()

    def _append(self, take: _Take, ticks: Telemetry, events: list[Event]) -> None:
        lost, take.unwritten = take.unwritten + ticks.lost, take.unwritten + ticks.lost + len(ticks)
        database = self._database = self._database or RunDatabase(self._path)
        if take.id is None:
            settings = take.title, take.loop, take.gains, take.payload
            take.id, self._name = database.begin(self._arm.model, *settings, self._name), None
            self.runs.append(take.id)
        limit = f"{self._max_bytes / 1e6:g} MB"
        if dropped := database.make_room(self._max_bytes, keep=take.id):
            numbers = ", ".join(map(str, dropped))
            log.warning(
                "to stay under %s, the oldest unnamed runs were dropped: %s", limit, numbers
            )
        if database.size > self._max_bytes:
            raise DatabaseError(f"{database.path} has reached its {limit}; delete some named runs")
        database.append(take.id, replace(ticks, lost=lost), events, self._units)
        take.unwritten, self._trouble = 0, ""

    def _finish(self, take: _Take, outcome: str) -> None:
        if self._database and take.id is not None:
            self._database.finish(take.id, outcome, take.unwritten)
