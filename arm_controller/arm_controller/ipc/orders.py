"""The scripts that drive the state machine. Each ends once its order has taken full effect."""

from collections.abc import Callable

from arm_controller.errors import FaultError, RefusedError, StoppedError
from arm_controller.ipc.executive import Executive, Script, Waiting
from arm_controller.link.codes import Command, Phase

_RESET_TIME = 0.3  # s


def enable(host: Executive) -> Waiting[None]:
    card = host.card
    yield from host.until(lambda: card.phase not in (Phase.HALTING, Phase.CLAMPING))
    if fault := host.monitor.fault:
        raise RefusedError(f"reset the fault first: {fault}")
    yield from host.ask(Command.ENABLE)
    yield from host.until(lambda: card.phase not in (Phase.POWERING, Phase.RELEASING))
    if fault := host.monitor.fault:
        raise FaultError(fault)
    host.require_ready()


def reference(host: Executive) -> Waiting[None]:
    card = host.card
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


def disable(host: Executive) -> Waiting[None]:
    host.halt(StoppedError("the arm was disabled"))
    return _switch_off(host, Command.DISABLE)


def estop(host: Executive) -> Waiting[None]:
    return _switch_off(host, Command.EMERGENCY_STOP)


def stop(host: Executive) -> Waiting[None]:
    host.halt(StoppedError("the arm was stopped"))
    if host.card.phase in (Phase.POWERING, Phase.HOMING):
        return _switch_off(host, Command.STOP)
    return host.until(lambda: host.feeder.stopped)


def pause(host: Executive) -> Waiting[None]:
    if host.source == "jog":
        return stop(host)
    host.paused = host.owner is not None
    return host.until(lambda: not host.paused or host.card.sample["rate"] == 0.0)


def resume(host: Executive) -> Waiting[None]:
    host.paused = False
    return host.until(lambda: True)


def reset(host: Executive) -> Waiting[None]:
    card, monitor = host.card, host.monitor
    if monitor.fault is None:
        return
    yield from host.until(lambda: card.phase is Phase.OFF or not monitor.fault)
    # A real drive takes some ticks to clear its alarm, and until then the fault latches again.
    deadline = card.time + _RESET_TIME
    while True:
        yield from host.ask(Command.RESET)
        if not card.fault or card.time >= deadline:
            break
    monitor.fault = None
    monitor.look()
    if monitor.fault:
        raise RefusedError(f"the cause is still there: {monitor.fault}")


def _switch_off(host: Executive, command: Command) -> Waiting[None]:
    ticket = host.card.send(command)  # now, even if the job is cancelled before its first step
    busy = (Phase.HALTING, Phase.CLAMPING)
    return host.until(lambda: ticket.result is not None and host.card.phase not in busy)


ORDERS: dict[str, Callable[[Executive], Script]] = {
    order.__name__: order
    for order in (enable, disable, stop, pause, resume, estop, reset, reference)
}
