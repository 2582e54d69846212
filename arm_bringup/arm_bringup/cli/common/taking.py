"""The arm that a command moves: one that it starts, or that of `arm up`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import typer

from arm_bringup.environment import use_ros
from arm_controller import Arm
from arm_controller.feed_forward import parse_terms
from arm_controller.gains import load_gains
from arm_controller.hardware import find_driver
from arm_description.cell.model import Cell


@dataclass(frozen=True)
class Control:
    """The options of these names. None is the default, or leaves a running arm as it is."""

    hardware: str | None = None
    hardware_settings: str | None = None
    loop: str | None = None
    gains: str | None = None
    feed_forward: str | None = None
    shaping: float | None = None


@contextmanager
def start_arm(cell: Cell, control: Control, *, realtime: bool) -> Iterator[Arm]:
    """With a controller in this process."""
    terms = parse_terms(control.feed_forward)
    with Arm.simulated(
        cell,
        realtime=realtime,
        loop=control.loop or "fuzzy",
        gains=control.gains,
        hardware=control.hardware or "fake",
        hardware_settings=control.hardware_settings,
    ) as arm:
        arm.set_feed_forward(shaping=control.shaping, **terms)
        yield arm


@contextmanager
def take_arm(
    cell: Callable[[], Cell], control: Control, live: bool, namespace: str
) -> Iterator[Arm]:
    """In simulation; or if `live`, the arm of `arm up`, or else a driver's, which it enables."""
    if control.hardware and not live and not find_driver(control.hardware).simulated:
        raise typer.BadParameter(
            "a driver moves a real arm, so it needs --live", param_hint="--hardware"
        )
    if live and not control.hardware:
        taken = _connect(namespace, control)
    else:
        taken = start_arm(cell(), control, realtime=live)
    with taken as arm:
        if control.hardware:
            arm.enable()
        yield arm


@contextmanager
def _connect(namespace: str, control: Control) -> Iterator[Arm]:
    terms, file = parse_terms(control.feed_forward), control.gains
    use_ros()
    with Arm.connect(namespace) as arm:
        if control.loop or file:
            loop = control.loop or arm.status.loop
            arm.set_loop(loop, load_gains(arm.model, file, loop)[loop] if file else None)
        arm.set_feed_forward(shaping=control.shaping, **terms)
        yield arm
