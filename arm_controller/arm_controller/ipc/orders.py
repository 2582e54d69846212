"""The scripts that drive the state machine. Each ends once its order has taken full effect."""

from arm_controller.backend import Order
from arm_controller.errors import FaultError, RefusedError, StoppedError
from arm_controller.ipc.executive import OVERTAKEN, Executive, Waiting
from arm_controller.job import Job
from arm_controller.link.codes import Command, Phase

_RESET_TIME = 0.3  # s
_SWITCHING_OFF = (Phase.HALTING, Phase.CLAMPING)


class Orders:
    """No order undoes one that was given after it, however long it has had to wait."""

    def __init__(self, host: Executive) -> None:
        self._host, self._card = host, host.card
        self._disables = 0

    def give(self, order: Order, estops: int) -> Job:
        """`estops` counts the emergency stops before it. A stop's button is already pressed."""
        script = self._reset(estops) if order == "reset" else getattr(self, f"_{order}")()
        return self._host.spawn(script, moves=order == "reference").job

    def _enable(self) -> Waiting[None]:
        host, card, disables = self._host, self._card, self._disables
        yield from host.until(lambda: card.phase not in _SWITCHING_OFF)
        if fault := host.monitor.fault:
            raise RefusedError(f"reset the fault first: {fault}")
        if disables != self._disables:
            raise StoppedError("the arm was disabled")
        yield from host.ask(Command.ENABLE)
        yield from host.until(lambda: card.phase not in (Phase.POWERING, Phase.RELEASING))
        if fault := host.monitor.fault:
            raise FaultError(fault)
        host.require_ready()

    def _reference(self) -> Waiting[None]:
        host, card = self._host, self._card
        try:
            yield from host.ask(Command.REFERENCE)
            yield from host.until(lambda: card.phase is Phase.OFF)
        except GeneratorExit:
            card.send(Command.STOP)
            raise
        if fault := host.monitor.fault:
            raise FaultError(fault)
        if not card.sample["referenced"]:
            raise StoppedError("homing was stopped")

    def _disable(self) -> Waiting[None]:
        self._host.halt(StoppedError("the arm was disabled"))
        return self._estop()

    def _estop(self) -> Waiting[None]:
        """The DSP obeys the button before the command, so its answer tells of both."""
        card = self._card
        self._disables += 1
        ticket = card.send(Command.DISABLE)  # now, even if the job is cancelled before its turn
        return self._host.until(
            lambda: ticket.result is not None and card.phase not in _SWITCHING_OFF
        )

    def _stop(self) -> Waiting[None]:
        return self._host.until(lambda: self._host.feeder.stopped)

    def _pause(self) -> Waiting[None]:
        host = self._host
        if host.source == "jog":
            host.halt(StoppedError("the arm was stopped"))
            return self._stop()
        host.paused = host.owner is not None
        return host.until(lambda: not host.paused or self._card.sample["rate"] == 0.0)

    def _resume(self) -> Waiting[None]:
        self._host.paused = False
        return self._host.until(lambda: True)

    def _reset(self, estops: int) -> Waiting[None]:
        host, card, monitor = self._host, self._card, self._host.monitor
        yield from host.until(lambda: card.phase is Phase.OFF or not monitor.fault)
        # A real drive takes some ticks to clear its alarm, and until then the fault latches again.
        deadline = card.time + _RESET_TIME
        while True:
            yield from host.ask(Command.RESET, count=estops)
            if not card.fault or card.time >= deadline:
                break
        if card.buttons.presses.estop != estops:
            raise RefusedError(OVERTAKEN)
        monitor.clear(estops)
        if monitor.fault:
            raise RefusedError(f"the cause is still there: {monitor.fault}")
