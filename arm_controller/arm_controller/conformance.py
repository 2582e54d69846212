"""The check that every driver must pass before it is trusted with a program."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import compress

import numpy as np

from arm_controller.arm import Arm, File
from arm_controller.checks import joint_index
from arm_controller.dsp.settings import SafetyLimits, radian_of
from arm_controller.dsp.standstill import FLICKER_COUNTS
from arm_controller.hardware import Hardware, open_hardware
from arm_controller.telemetry import Telemetry
from arm_description.errors import ArmError
from arm_description.model import ArmModel

__all__ = ["Verdict", "check_driver"]

_WATCH_TIME = 1.0  # s
_NUDGE = np.radians(2.0)
_STILL = np.radians(0.2)  # what a joint at rest may drift, and sag as its brake opens
_COMMANDS = ["power", "brake", "homing", "quick_stop", "velocity", "position", "added_torque"]


@dataclass(frozen=True)
class Verdict:
    subject: str
    passed: bool
    detail: str


def check_driver(
    model: ArmModel,
    name: str,
    settings: File | None = None,
    *,
    home: bool = False,
    move: str | None = None,
) -> Iterator[Verdict]:
    """Watch a driver with its drives off. Only `home` and `move` ever switch them on.

    Args:
        home: Run its homing, if all is well so far.
        move: A joint to move 2 degrees and back, slowly, if all is well so far. Drives that
            droop move it three times as far as they may droop.
    """
    joint = None if move is None else joint_index(model, move)
    passed = True
    with closing(open_hardware(name, model, settings)) as hardware:
        for verdict in _drives_off(hardware):
            passed &= verdict.passed
            yield verdict
    if passed and (home or move):
        live = not hardware.simulated
        with Arm.simulated(model, realtime=live, hardware=name, hardware_settings=settings) as arm:
            try:
                yield from _drives_on(arm, home, joint, hardware.droop)
            except ArmError as error:
                yield Verdict("motion", False, str(error))


def _drives_off(hardware: Hardware) -> Iterator[Verdict]:
    declared = _declarations(hardware)
    yield declared
    if not declared.passed:
        return
    try:
        watch = _Watch(hardware)
    except Exception as error:
        yield Verdict("ticks", False, f"{type(error).__name__}: {error}")
        return
    model, axes, limits = hardware.model, hardware.axes, SafetyLimits().for_hardware(hardware)

    def unless(subject: str, wrong: Iterable[object], bad: str, good: str) -> Verdict:
        joints = ", ".join(compress(model.joint_names, wrong))
        return Verdict(subject, not joints, f"{joints}: {bad}" if joints else good)

    # The median, as a busy machine can hold up any one tick.
    work = float(np.median(watch.work))
    took = f"read and write take {work * 1e3:.3f} ms of each {hardware.period * 1e3:g} ms"
    yield Verdict("ticks", work < hardware.period / 2, f"{took}; the limit is half")
    gap = f"the longest gap is {watch.gap * 1e3:.0f} ms"
    limit = f"the limit is {limits.hardware_silence * 1e3:g} ms"
    yield Verdict("readings", watch.gap <= limits.hardware_silence, f"{gap}; {limit}")
    yield unless("commands", watch.overwritten, "the driver changed a command", "left as given")
    yield unless("drives", watch.powered, "on, though not asked to be", "all off")
    unsound = (axes["alarm"] != 0) | axes["encoder_lost"] | ~np.isfinite(axes["torque"])
    yield unless("alarms", unsound, "an alarm, a lost encoder or a torque of NaN", "none")
    scale = radian_of(model)
    if hardware.health is not None:
        load, heat, volts = (hardware.health[key] for key in ("load", "temperature", "voltage"))
        worst = f"at most {abs(load).max():.0%} load and {heat.max():.0f} °C"
        yield Verdict("health", True, f"{worst}, and at least {volts.min():.1f} V")
    still = np.maximum(_STILL * scale, FLICKER_COUNTS * hardware.resolution)
    yield unless("at rest", watch.drift > still, "moved with the drives off", "all still")
    if axes["referenced"].all():
        position, slack = model.to_joints @ hardware.locate(), limits.overtravel * scale
        inside = (model.lower - slack <= position) & (position <= model.upper + slack)
        yield unless(
            "positions", ~inside, "out of range; check signs, gears and offsets", "in range"
        )
    elif hardware.can_home:
        yield Verdict("positions", True, "unknown until it is homed")
    else:
        yield unless("positions", ~axes["referenced"], "not referenced, and there is no homing", "")


def _declarations(hardware: Hardware) -> Verdict:
    resolution = np.asarray(hardware.resolution, float)
    rules = {
        "mode must be velocity or position": hardware.mode in ("velocity", "position"),
        "period must be from 0.0002 to 0.05 s": 0.0002 <= hardware.period <= 0.05,
        "delay must be from 0 to 1 s": 0 <= hardware.delay <= 1,
        "counter_bits must be from 8 to 64": 8 <= hardware.counter_bits <= 64,
        "resolution must be positive for each joint": resolution.shape == hardware.axes.shape
        and bool((resolution > 0).all()),
    }
    broken = [rule for rule, holds in rules.items() if not holds]
    if not broken:
        per_tick = hardware.model.max_motor_velocity * hardware.period / resolution
        if (2 * per_tick >= 2.0 ** (hardware.counter_bits - 1)).any():
            broken = ["the counters are too narrow for one tick at full speed"]
    summary = f"{hardware.mode} mode, {1 / hardware.period:g} Hz" if not broken else ""
    return Verdict("interface", not broken, "; ".join(broken) or summary)


class _Watch:
    """What a driver does in a second of ticks with `power` off."""

    def __init__(self, hardware: Hardware) -> None:
        axes, wrap = hardware.axes, 64 - hardware.counter_bits
        self.work: list[float] = []
        self.gap = silence = 0.0
        self.powered, self.overwritten = np.zeros((2, len(axes)), bool)
        self.drift = np.zeros(len(axes))
        given = axes[_COMMANDS].copy()
        hardware.read()
        start = axes["counter"].copy()
        for _ in range(round(_WATCH_TIME / hardware.period)):
            given["position"] = hardware.locate()
            axes[_COMMANDS] = given
            stamp, began = hardware.stamp, time.monotonic()
            hardware.write()
            written = time.monotonic()
            time.sleep(0 if hardware.simulated else hardware.period)
            woke = time.monotonic()
            hardware.read()
            self.work.append(written - began + time.monotonic() - woke)
            silence = silence + hardware.period if stamp == hardware.stamp is not None else 0.0
            self.gap = max(self.gap, silence)
            self.powered |= axes["powered"]
            self.overwritten |= axes[_COMMANDS] != given
            moved = abs((axes["counter"] - start) << wrap >> wrap) * hardware.resolution
            self.drift = np.maximum(self.drift, moved)


def _drives_on(arm: Arm, home: bool, j: int | None, droop: float) -> Iterator[Verdict]:
    """`j` is the joint to move."""
    arm.disable()
    if home:
        arm.reference()
        yield Verdict("homing", True, "every joint is referenced")
    if j is None:
        return
    model, start, scale = arm.model, arm.joints, radian_of(arm.model)

    def shown(distance: float, joint: int = j) -> str:
        return (
            f"{distance * 1e3:.3f} mm" if model.prismatic[joint] else f"{np.degrees(distance):.3f}°"
        )

    # A soft drive needs a longer way, or standing still would pass for arriving.
    slack, nudge = max(_STILL, droop), max(_NUDGE, 3 * droop) * scale[j]
    arm.enable()
    sag = abs(arm.joints - start)
    worst = int((sag / scale).argmax())
    held = bool(sag[worst] <= slack * scale[worst])
    most = f"{model.joint_names[worst]} moved the most, by {shown(sag[worst], worst)}"
    yield Verdict("enable", held, most)
    if not held:
        return
    start = arm.status.command
    goal = start.copy()
    goal[j] += nudge * (1 if start[j] + nudge < model.upper[j] else -1)
    batches: list[Telemetry] = []
    arm.watch(batches.append)
    for target in (goal, start):
        arm.move_joint(target, duration=1.0)
        miss = abs(arm.joints - target) / scale
        lag = abs(Telemetry.join(list(batches)).error[:, j]).max()
        went = f"{model.joint_names[j]} went to {shown(arm.joints[j])}"
        wanted = f"for {shown(target[j])}, at most {shown(lag)} behind"
        strays = (
            f"; {model.joint_names[k]} is {shown(miss[k] * scale[k], k)} from where it should be"
            for k in np.flatnonzero(~(miss <= slack)).tolist()
        )
        yield Verdict("motion", bool((miss <= slack).all()), f"{went} {wanted}{''.join(strays)}")
    arm.disable()
    yield Verdict("disable", arm.status.state == "disabled", f"the arm is {arm.status.state}")
