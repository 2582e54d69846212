"""The host's cycle. It runs each job's script a step at a time, and says which one owns motion.

A script is a generator: it yields to wait for the next step, and returns the job's outcome.
"""

from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict, dataclass
from threading import Event, RLock, get_ident
from typing import Any

from arm_controller.errors import FaultError, RefusedError, StoppedError, not_ready
from arm_controller.ipc.card import Card, Ticket
from arm_controller.ipc.feeder import Feeder
from arm_controller.ipc.monitor import Monitor
from arm_controller.ipc.runners import Runner, Value
from arm_controller.job import Job, Outcome, ended
from arm_controller.link.codes import Command, Phase, Result
from arm_controller.status import Activity, Source, State
from arm_description.model import ArmModel, Array
from arm_motion.cancellation import unless_cancelled

Waiting = Generator[None, None, Value]
Script = Waiting[Outcome | None]

OVERTAKEN = "a stop came after this was asked for; when all is clear, ask again"


@dataclass(eq=False)
class Task:
    script: Script
    job: Job
    moves: bool  # the joints or the fingers, so a stop ends it


class Executive:
    """Whoever calls a method holds `lock`, except for `cycle` and `cancel`, which take it."""

    def __init__(self, model: ArmModel, runner: Runner) -> None:
        self.model, self.runner = model, runner
        self.card = Card(runner.ram, len(model.joint_names))
        self.feeder = Feeder(self.card, model, runner)
        self.monitor = Monitor(self.card, model)
        self.lock = RLock()
        self.source: Source | None = None  # what kind of job `owner` is
        self._activity: dict[str, Any] = {}
        self.owner: Task | None = None
        self.paused = False
        self.waiting = False  # for the owner's client, which is late
        self.override = 1.0
        self.closing = False
        self._stepper: int | None = None  # the thread that is in `step`
        self._tasks: list[Task] = []
        self._stopping: list[tuple[Job, Exception]] = []  # these end once the arm is at rest
        self._ended: list[tuple[Job, Outcome | Exception]] = []  # and these in this step
        self.stops = self.card.buttons.presses.stop  # those that it has obeyed
        self._rate, self._rate_sent = 1.0, Ticket(Result.OK)
        self._state = State.DISABLED

    @property
    def stepping(self) -> bool:
        """Whether this request comes from within a step: from a sink, or a job's callback."""
        return self._stepper is not None

    @property
    def powered(self) -> bool:
        """Whether the drives are on and the brakes open."""
        return self.card.phase in (Phase.ON, Phase.STOPPING)

    @property
    def interruption(self) -> StoppedError | None:
        """What ends every motion now, if anything does."""
        if self.monitor.fault:
            return FaultError(self.monitor.fault)
        return None if self.powered else StoppedError("the arm was disabled")

    @property
    def running(self) -> bool:
        """Whether time passes for the job that owns motion."""
        return not (self.paused or self.waiting) and self.override > 0

    @property
    def held(self) -> bool:
        """Whether the DSP has brought its clock to rest, and has no order to go on."""
        answered = self._rate_sent.result is not None
        still = self.card.sample["rate"] == 0.0 and not self.card.trailing
        return not self._rate and answered and still

    @property
    def motions(self) -> list[Task]:
        return [task for task in self._tasks if task.moves]

    @property
    def activity(self) -> Activity | None:
        return Activity(**self._activity) if self.owner else None

    @property
    def state(self) -> State:
        if self.monitor.fault:
            return State.EMERGENCY_STOP if self.monitor.emergency_stop else State.FAULT
        if not self.powered:
            return State.MOVING if self.card.phase is Phase.HOMING else State.DISABLED
        if self.owner:
            held = self.paused or not self.override
            return State.PAUSED if held and not self._rate else State.MOVING
        return State.MOVING if self._stopping else State.READY

    def cycle(self) -> None:
        """The periodic step."""
        with self.lock:
            self.monitor.check_pulse(self.runner.dsp_has_ended() and not self.closing)
            self.step()

    def step(self) -> None:
        """Read the DSP, let each job act, and feed the DSP. A request also runs it, at once."""
        if self.stepping or (self.card.stalled and not self.monitor.dsp_silent):
            return
        self._stepper = get_ident()
        try:
            self.monitor.look()
            self.feeder.listen()
            if self.owner and (error := self.interruption):
                self.halt(error)
            self.obey_stop()
            for task in tuple(self._tasks):
                self._advance(task)
            self._set_rate()
            self._feed()
            self._end_jobs()
            if (state := self.state) is not self._state:
                self._state = state
                self.monitor.note("state", state.value)
            self.monitor.publish()
        finally:
            self._stepper = None

    # Starting and ending jobs

    def spawn(self, script: Script, *, moves: bool = False) -> Task:
        """Run a script that sends no setpoints."""

        def wait(future: "Future[Any]", timeout: float | None) -> None:
            if self._stepper == get_ident() and not future.done():
                self.cancel(task)
                raise RefusedError("no time passes within a sink or a callback; give wait=False")
            self.runner.wait(future, timeout)

        task: Task = Task(script, Job(lambda: self.cancel(task), wait), moves)
        self._tasks.append(task)
        return task

    def answered(self, job: Job) -> Job:
        """Of an order or a setting. A sink cannot wait for its job, so it gets one that is done."""
        return ended() if self.stepping else job

    def own(self, activity: Activity, script: Script, *, replaces: bool = False) -> Task:
        """Give motion to a script. If it `replaces`, it takes over in flight from its own kind."""
        self.require_ready()
        if self.owner:
            source = self.source
            if not (replaces and source == activity.source):
                raise RefusedError(f"the arm is busy with a {source}; stop it, or wait for its end")
            self.finish(self.owner, StoppedError(f"replaced by a new {source}"), keep_pause=True)
        self.owner, self.source = self.spawn(script, moves=True), activity.source
        self._activity = asdict(activity)
        self.monitor.note("start", f"{activity.source} {activity.name}".strip())
        return self.owner

    def halt(self, error: Exception) -> None:
        """Stop on the path. The job that owned motion ends with `error`, once at rest."""
        if self.owner:
            self.interrupt(self.owner, error)

    def interrupt(self, task: Task, error: Exception) -> None:
        """End a job that moves something with `error`, once that is at rest."""
        if task is self.owner:
            self.feeder.stop()
            self._stopping.append((task.job, error))
            self._remove(task)
        else:
            self.finish(task, error)

    def obey_stop(self) -> None:
        """If the stop button was pressed the DSP is braking already. End what would move on."""
        before, self.stops = self.stops, self.card.buttons.presses.stop
        if self.stops != before:
            self.feeder.stop()
            for task in self.motions:
                self.interrupt(task, StoppedError("the arm was stopped"))

    def cancel(self, task: Task) -> None:
        with self.lock:
            if task in self._tasks:
                self.interrupt(task, StoppedError("cancelled"))
            self.step()

    def finish(self, task: Task, end: Outcome | Exception, *, keep_pause: bool = False) -> None:
        """End a job in this step."""
        if task is self.owner:
            self.monitor.note("end", str(end) if isinstance(end, Exception) else "done")
        self._remove(task, keep_pause)
        self._ended.append((task.job, end))

    def abandon(self, error: Exception) -> None:
        """End every job, as the DSP is gone."""
        for task in tuple(self._tasks):
            self.finish(task, error)
        self._end_jobs(at_rest=True)
        self.monitor.look()
        self.monitor.publish()

    # For scripts

    def require_ready(self) -> None:
        if self.monitor.fault or not self.powered:
            raise not_ready(self.monitor.fault)

    def report(self, **changes: Any) -> None:
        """Update the `Activity`. A job that is at a step has passed its checks."""
        if "step" in changes and changes["step"] != self._activity["step"]:
            self.monitor.note("step", changes["step"])
            if self.owner:
                self.owner.job.accept()
        self._activity.update(changes)

    def until(self, condition: Callable[[], object]) -> Waiting[None]:
        """Wait for something that needs the DSP to be alive."""
        while not condition():
            if self.monitor.dsp_silent and self.monitor.fault:
                raise FaultError(self.monitor.fault)
            yield

    def answer(self, ticket: Ticket) -> Waiting[None]:
        """Wait for the DSP to accept a command."""
        yield from self.until(lambda: ticket.result is not None)
        if ticket.result is Result.NOT_REFERENCED:
            raise RefusedError(
                "the joints are not referenced; home them first, with `arm check-driver --home`, "
                "the pendant's Find reference, or `reference()`"
            )
        if ticket.result is Result.TOO_LATE:  # the feeder sees to a path that is
            raise RefusedError(OVERTAKEN)
        if ticket.result in (Result.FAULT, Result.WRONG_STATE):
            raise not_ready(self.monitor.fault)
        if ticket.result is not Result.OK:
            raise RefusedError(ticket.text or "the DSP refused the command's values")

    def ask(self, code: Command, **fields: float | Array) -> Waiting[None]:
        yield from self.answer(self.card.send(code, **fields))

    def compute(self, work: Callable[[], Value]) -> Waiting[Value]:
        """Wait for long work, which is done outside the cycle."""
        unwanted = Event()
        future: Future[Value] = self.runner.compute(lambda: unless_cancelled(work, unwanted))
        try:
            while not future.done():
                yield
        finally:
            future.cancel()
            unwanted.set()
        return future.result()

    def _advance(self, task: Task) -> None:
        if task not in self._tasks:
            return
        try:
            next(task.script)
        except StopIteration as stop:
            self.finish(task, stop.value or Outcome())
        except Exception as error:
            if task is self.owner and not self.feeder.finished:
                self.halt(error)
            else:
                self.finish(task, error)

    def _set_rate(self) -> None:
        rate = self.override if self.running else 0.0
        if self.source == "jog":
            rate = 1.0  # or it would go on for more than its time after the commands cease
        if rate != self._rate:
            self._rate = rate
            self._rate_sent = self.card.send(Command.SET_RATE, value=rate)

    def _feed(self) -> None:
        self.runner.note_motion(bool(self.owner) or not self.feeder.finished)
        try:
            self.feeder.step()
        except Exception as error:
            self.halt(error)

    def _end_jobs(self, at_rest: bool = False) -> None:
        if self._stopping and (at_rest or self.monitor.dsp_silent or self.feeder.stopped):
            for _, error in self._stopping:
                self.monitor.note("end", str(error))
            self._ended += self._stopping
            self._stopping = []
        while self._ended:
            job, end = self._ended.pop(0)
            job.end(end)

    def _remove(self, task: Task, keep_pause: bool = False) -> None:
        self._tasks.remove(task)
        with suppress(ValueError):  # a script may end its own job
            task.script.close()
        if task is self.owner:
            self.owner = self.source = None
            self.paused &= keep_pause
