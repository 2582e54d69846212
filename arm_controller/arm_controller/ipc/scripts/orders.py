"""The scripts that drive the state machine. Each ends once its order has taken full effect."""

from arm_controller.backend import Order
from arm_controller.errors import FaultError, RefusedError, StoppedError, not_ready
from arm_controller.ipc.executive import OVERTAKEN, Executive, Waiting
from arm_controller.ipc.scripts.program_run import ProgramRun
from arm_controller.job import Job
from arm_controller.link.buttons import Presses
from arm_controller.link.codes import Command, Phase

_RESET_TIME = 0.3  # s
_SWITCHING_OFF = (Phase.HALTING, Phase.CLAMPING)


class Orders:
    """No order undoes one that was given after it, however long it has had to wait."""

    def __init__(self, executive: Executive) -> None:
        self._executive, self._card = executive, executive.card
        self._disables = 0
        self.program: ProgramRun | None = None  # the last that was given motion

    def give(self, order: Order, after: Presses) -> Job:
        """`after` counts the stops before it. A stop's own button is already pressed."""
        match order:
            case "reset":
                script = self._reset(after.estop)
            case "reference":
                script = self._reference(after.stop)
            case _:
                script = getattr(self, f"_{order}")()
        return self._executive.spawn(script, moves=order == "reference").job

    def set_cycles(self, cycles: int) -> None:
        if not (run := self._running):
            raise RefusedError("no program is running")
        run.cycles = cycles

    @property
    def _running(self) -> ProgramRun | None:
        return self.program if self._executive.source == "program" else None

    def _enable(self) -> Waiting[None]:
        executive, card, disables = self._executive, self._card, self._disables
        yield from executive.until(lambda: card.phase not in _SWITCHING_OFF)
        if fault := executive.monitor.fault:
            raise not_ready(fault)
        if disables != self._disables:
            raise StoppedError("the arm was disabled")
        yield from executive.ask(Command.ENABLE)
        yield from executive.until(lambda: card.phase not in (Phase.POWERING, Phase.RELEASING))
        if fault := executive.monitor.fault:
            raise FaultError(fault)
        executive.require_ready()

    def _reference(self, stops: int) -> Waiting[None]:
        executive, card = self._executive, self._card
        try:
            yield from executive.ask(Command.REFERENCE, count=stops)
            yield from executive.until(lambda: card.phase is Phase.OFF)
        except GeneratorExit:
            card.send(Command.STOP)
            raise
        if fault := executive.monitor.fault:
            raise FaultError(fault)
        if not card.sample["referenced"]:
            raise StoppedError("homing was stopped")

    def _disable(self) -> Waiting[None]:
        self._executive.halt(StoppedError("the arm was disabled"))
        return self._estop()

    def _estop(self) -> Waiting[None]:
        """The DSP obeys the button before the command, so its answer tells of both."""
        card = self._card
        self._disables += 1
        ticket = card.send(Command.DISABLE)  # now, even if the job is cancelled before its turn
        return self._executive.until(
            lambda: ticket.result is not None and card.phase not in _SWITCHING_OFF
        )

    def _stop(self) -> Waiting[None]:
        return self._executive.until(lambda: self._executive.feeder.stopped)

    def _pause(self) -> Waiting[None]:
        executive = self._executive
        if executive.source == "jog":
            executive.halt(StoppedError("the arm was stopped"))
            return self._stop()
        executive.paused = executive.owner is not None
        return executive.until(lambda: not executive.paused or executive.held)

    def _resume(self) -> Waiting[None]:
        if run := self._running:
            run.performer.resume()
        return self._go_on()

    def _run_on(self) -> Waiting[None]:
        if run := self._running:
            run.performer.run_on()
        return self._go_on()

    def _step(self) -> Waiting[None]:
        executive, run = self._executive, self._running
        if not (run and executive.paused):
            raise RefusedError("only a paused program can be stepped")
        if not (executive.feeder.finished or executive.held):
            raise RefusedError("the arm is still braking; step once it is at rest")
        run.performer.step()
        return self._go_on()

    def _go_on(self) -> Waiting[None]:
        self._executive.paused = False
        return self._executive.until(lambda: True)

    def _reset(self, estops: int) -> Waiting[None]:
        executive, card, monitor = self._executive, self._card, self._executive.monitor
        yield from executive.until(lambda: card.phase is Phase.OFF or not monitor.fault)
        # A real drive takes some ticks to clear its alarm, and until then the fault latches again.
        deadline = card.time + _RESET_TIME
        while True:
            yield from executive.ask(Command.RESET, count=estops)
            if not card.fault or card.time >= deadline:
                break
        if card.buttons.presses.estop != estops:
            raise RefusedError(OVERTAKEN)
        monitor.clear(estops)
        monitor.note("reset", "")
        if monitor.fault:
            raise RefusedError(f"the cause is still there: {monitor.fault}")
