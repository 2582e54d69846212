"""Turns a stream of jog commands into one job, each command splicing a new course in."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from arm_controller.errors import RefusedError, StoppedError
from arm_controller.ipc.executive import Executive, Script, Task
from arm_controller.ipc.feeder import Start
from arm_controller.ipc.scripts.held_jog import HeldJog
from arm_controller.ipc.scripts.playback import arrive
from arm_controller.job import Job, Outcome, ended
from arm_controller.status import Activity, Source
from arm_motion import JointJog, Planner, ToolJog
from arm_motion.jog import Jog, Jogger
from arm_motion.jog.request import JogSpec, checked

JogCommand = JointJog | ToolJog | None

_MAX_WAITING = 10  # steps
_USUAL_DELAY = 0.025  # s from a command to its splice. Any more comes off the time that it holds.


class _Given(NamedTuple):
    command: JogCommand
    spec: JogSpec | None
    time: float  # on the DSP's clock


class Jogging:
    def __init__(self, executive: Executive, planner: Callable[[], Planner]) -> None:
        self._executive, self._planner = executive, planner
        self._jogger, self._held = lru_cache(1)(Jogger), HeldJog(executive)
        self._task: Task | None = None
        self._commands: list[_Given] = []
        self.released = False
        self.blocked = ""

    @property
    def active(self) -> bool:
        return self._task is not None and self._task is self._executive.owner

    def make_way(self, source: Source) -> None:
        """A jog that was let go gives up the arm to another source of motion."""
        if self.active and self.released:
            self._executive.halt(StoppedError(f"replaced by a {source}"))
        self.blocked = ""

    def command(self, command: JogCommand) -> Job:
        spec = None if command is None else checked(command, self._planner())
        if spec is None:
            command = None
        self._held.admit(command is not None and command.step is None)
        if not self.active:
            if command is None:
                return ended()
            self._commands.clear()
            self._task = self._executive.own(Activity("jog"), self._script())
            self._task.job.accept()
        assert self._task
        # Steps add up, so each one counts. Of held commands, only the last does.
        waiting = [
            each for each in self._commands if spec and spec.step and each.spec and each.spec.step
        ]
        if sum(_must_wait(a.spec, b.spec) for a, b in pairwise(waiting)) >= _MAX_WAITING:
            raise RefusedError(f"{_MAX_WAITING} steps are waiting already")
        self._commands[:] = [*waiting, _Given(command, spec, self._executive.card.time)]
        self.released = command is None
        return self._task.job

    def _script(self) -> Script:
        feeder, began = self._executive.feeder, self._executive.card.time
        running: JogSpec | None = None
        while self._commands or not feeder.finished:
            if self._commands and not feeder.splicing and feeder.stopped:
                if feeder.finished or not _must_wait(running, self._commands[0].spec):
                    given = self._commands.pop(0)
                    running = given.spec
                    feeder.follow(partial(self._plan, given))
            elif not feeder.stopped:
                self._commands.clear()  # by the end of a stop they are stale
            yield
            for _ in arrive(self._executive) if feeder.finished else ():
                if self._commands:
                    break
                yield
        return Outcome(self._executive.card.time - began, (self.blocked,) if self.blocked else ())

    def _plan(self, given: _Given, start: Start) -> Jog:
        previous = start.previous if isinstance(start.previous, Jog) else None
        jogger = self._jogger(self._planner())
        late = max(start.time - given.time - _USUAL_DELAY, 0.0)
        jog = jogger.plan(given.command, (start.position, start.velocity), previous, start.at, late)
        if given.command is not None:
            self.blocked = str(jog.blocked or "")
        return jog


def _must_wait(first: JogSpec | None, second: JogSpec | None) -> bool:
    """A step that goes another way would cut the one before it short."""
    return bool(first and first.step and second and second.step and not second.continues(first))
