"""Faults made on purpose, in the fake hardware and on the link."""

import math
from numbers import Real

from arm_controller.checks import digital_line, gripper_of, joint_index, require_between
from arm_controller.errors import RefusedError
from arm_controller.ipc.executive import Executive, Script
from arm_controller.link.codes import Command, Disturbance
from arm_controller.link.ring import Ring, words
from arm_description.errors import suggest

_LONGEST_STALL = 60.0  # s

_DISTURBANCES = {
    "block": Disturbance.BLOCK,
    "push": Disturbance.PUSH,
    "drive_alarm": Disturbance.DRIVE_ALARM,
    "encoder_loss": Disturbance.ENCODER_LOSS,
    "encoder_jump": Disturbance.ENCODER_JUMP,
    "object": Disturbance.GRIP_OBJECT,
    "input": Disturbance.INPUT,
}


def _drop(ring: Ring, first: int) -> None:
    slots = words(ring.frames)
    slots[(first + 1) % len(slots)] = slots[(first + 2) % len(slots)]


def _repeat(ring: Ring, first: int) -> None:
    slots = words(ring.frames)
    slots[(first + 1) % len(slots)] = slots[first % len(slots)]


def _corrupt(ring: Ring, first: int) -> None:
    """One bit, low enough in the first joint's position that only the CRC can tell."""
    slots = words(ring.frames)
    slots[(first + 1) % len(slots), 2] ^= 1 << 20


_DAMAGE = {"dropped_frame": _drop, "repeated_frame": _repeat, "corrupt_frame": _corrupt}

KINDS = (*_DISTURBANCES, *_DAMAGE, "stalled_host")


def inject(
    executive: Executive, kind: str, target: str, value: float | None, duration: float | None
) -> Script:
    """`Arm.inject` documents the arguments."""
    if kind not in KINDS:
        raise RefusedError(f"there is no fault {kind!r}; {suggest(str(kind), KINDS)}")
    if duration is not None and not (isinstance(duration, Real) and duration > 0):
        raise RefusedError(f"a fault's duration must be above zero, not {duration!r:.40}")
    if value is not None and not (isinstance(value, Real) and math.isfinite(value)):
        raise RefusedError(f"a fault's value must be a finite number, not {value!r:.40}")
    if kind == "stalled_host":
        require_between("a stall's duration in seconds", duration or 1.0, 0.0, _LONGEST_STALL)
        return _stall(executive, duration or 1.0)
    if kind in _DAMAGE:
        executive.require_ready()
        executive.card.damage = _DAMAGE[kind]
        return _await_damage(executive)
    index, usual = _locate(executive, kind, target)
    return executive.ask(
        Command.INJECT,
        count=_DISTURBANCES[kind],
        index=index,
        value=usual if value is None else value,
        second_value=duration or math.inf,
    )


def _locate(executive: Executive, kind: str, target: str) -> tuple[int, float]:
    """The index of the target, and the value to use if none is given."""
    model = executive.model
    if kind == "input":
        return digital_line(int(target) if target.isdecimal() else target), 1.0
    if kind == "object":
        gripper = gripper_of(model)
        return 0, (gripper.open + gripper.closed) / 2
    joint = joint_index(model, target)
    if kind == "push":
        return joint, 1.5 * model.peak_torque[joint]
    return joint, 10 * model.max_velocity[joint] * executive.card.period


def _stall(executive: Executive, seconds: float) -> Script:
    executive.card.stall(seconds)
    yield from ()
    return None


def _await_damage(executive: Executive) -> Script:
    try:
        yield from executive.until(lambda: executive.interruption)
    finally:
        executive.card.damage = None
    return None
