"""`arm info` and `arm urdf`: what was understood of an arm."""

import logging
import math
import re
import textwrap
from collections import Counter
from typing import TYPE_CHECKING

import typer

from arm_bringup.cli.common.options import (
    DEFAULT_ARM,
    Arm,
    Base,
    Prefix,
    Tip,
    XacroArgs,
    load,
    load_cell,
)
from arm_bringup.cli.common.tables import columns, fixed

if TYPE_CHECKING:
    from arm_description import ArmModel, Cell
    from arm_description.cell.bodies import Body
    from arm_description.cell.model import Part
    from arm_description.model import Array

commands = typer.Typer()
PANEL = "Look at an arm"


@commands.command(rich_help_panel=PANEL)
def info(
    arm: Arm = DEFAULT_ARM,
    base: Base = None,
    tip: Tip = None,
    prefix: Prefix = "",
    arg: XacroArgs = None,
) -> None:
    """Show an arm's joints, drives and IK solver, its cell, and what had to be estimated."""
    logging.disable(logging.WARNING)  # what it warns of follows below
    try:
        cell = load_cell(arm, base, tip, prefix, arg)
    finally:
        logging.disable(logging.NOTSET)
    model = cell.arm
    parts = [_summary(model), _joints(model), _drives(model), *filter(None, [_contents(cell)])]
    parts.append(_listed("Estimated", model.estimates) or "Nothing was estimated.")
    print(*parts, *filter(None, [_listed("Warnings", model.doubts)]), sep="\n\n")


@commands.command(rich_help_panel=PANEL)
def urdf(
    arm: Arm = DEFAULT_ARM,
    base: Base = None,
    tip: Tip = None,
    prefix: Prefix = "",
    arg: XacroArgs = None,
) -> None:
    """Write an arm's URDF, with estimates filled in, to standard output."""
    typer.echo(load(arm, base, tip, prefix, arg).urdf.encode(), nl=False)


def unit_of(model: "ArmModel", joint: str) -> tuple[str, float]:
    """The unit in which people see a joint's position, and how many make a metre or a radian."""
    return ("mm", 1000.0) if model.joint(joint).kind == "prismatic" else ("deg", math.degrees(1))


def _listed(heading: str, sentences: tuple[str, ...]) -> str:
    """What is in backticks is to be copied, so it stays on one line."""
    wrap = textwrap.TextWrapper(100, "- ", "  ", break_long_words=False, break_on_hyphens=False)
    whole = [re.sub("`.*?`", lambda m: m[0].replace(" ", "\0"), each) for each in sentences]
    return "\n".join([heading, *map(wrap.fill, whole)]).replace("\0", " ") if sentences else ""


def _short(value: float) -> str:
    return f"{round(value, 2) + 0.0:g}"


def _summary(model: "ArmModel") -> str:
    from arm_kinematics import Kinematics

    kinematics, hand = Kinematics(model), "none"
    if gripper := model.gripper:
        unit, scale = unit_of(model, gripper.joint)
        opened, closed = _short(scale * gripper.open), _short(scale * gripper.closed)
        hand = f"{gripper.joint}, open at {opened} {unit} and closed at {closed}"
    at_home = ", ".join(fixed(1000 * kinematics.fk(model.home)[:3, 3], 1))
    rows = [
        ("Arm", model.name),
        ("Base", model.base + (f", fixed to {model.root}" if model.base != model.root else "")),
        ("Tip", f"{model.tip}, at ({at_home}) mm when home"),
        (
            "Tool axis",
            next(f"{'-' * (x < 0)}{a}" for a, x in zip("xyz", model.tool_axis, strict=True) if x),
        ),
        ("Gripper", hand),
        ("Payload", f"{model.max_payload:g} kg"),
        ("Solver", str(kinematics.solver)),
    ]
    for name, shares in zip(model.joint_names, model.to_motors, strict=True):
        terms = [f"{x:+g} {j}" for x, j in zip(shares, model.joint_names, strict=True) if x]
        if terms != [f"+1 {name}"]:
            rows.append(("Coupling", f"the motor of {name} turns by {' '.join(terms)}"))
    if model.resonance:
        rows.append(("Resonance", f"{model.resonance:g} Hz, against which motion is shaped"))
    if model.truth:
        rows.append(("Truth", "the simulated arm differs from this description"))
    return columns(rows, "<<")


def _contents(cell: "Cell") -> str:
    """Each thing in the cell, with where it is: in the world, or for a tool in the tip."""

    def at(point: "Array") -> str:
        return f"({', '.join(map(_short, 1000 * point))}) mm"

    def placed(thing: "Body | Part") -> str:
        size = " x ".join(_short(1000 * edge) for edge in thing.shape.size)
        return f"{thing.shape.kind} of {size} mm, centred at {at(thing.pose[:3, 3])}"

    rows = []
    for name, tool in cell.tools.items():
        grips = f", grips with {tool.grips}" * bool(tool.grips)
        rows.append(("Tool", name, f"{at(tool.point[:3, 3])} in the tip, {tool.mass:g} kg{grips}"))
    rows += [("Frame", name, at(pose[:3, 3])) for name, pose in cell.frames.items()]
    rows += [("Obstacle", name, placed(body)) for name, body in cell.obstacles.items()]
    counts = Counter(part.kind for part in cell.parts.values())
    for kind, first in {part.kind: part for part in reversed([*cell.parts.values()])}.items():
        more = f", and {counts[kind] - 1} more" * (counts[kind] > 1)
        rows.append(("Part", kind, f"{first.mass:g} kg, {placed(first)}{more}"))
    for name, belt in cell.conveyors.items():
        way = f"{at(belt.start)} to {at(belt.end)} at {_short(1000 * belt.speed)} mm/s"
        rows.append(("Conveyor", name, way + (f", feeds {belt.feeds.kind}" if belt.feeds else "")))
    rows += [("Signal", n, f"{each.direction} {each.line}") for n, each in cell.signals.items()]
    return columns(rows, "<<<") if rows else ""


def _joints(model: "ArmModel") -> str:
    rows = [
        ["Joint", "Type", "Unit", "Lower", "Upper", "Home", "Speed /s", "Accel /s2", "Jerk /s3"]
    ]
    figures = (
        *(model.lower, model.upper, model.home),
        *(model.max_velocity, model.max_acceleration, model.max_jerk),
    )
    for index, name in enumerate(model.joint_names):
        unit, scale = unit_of(model, name)
        numbers = [_short(scale * figure[index]) for figure in figures]
        rows.append([name, model.joint(name).kind, unit, *numbers])
    return columns(rows, "<<<")


def _drives(model: "ArmModel") -> str:
    rows = [
        ["Motor of", "Gear", "Rated N m", "Peak N m", "rpm", "Rotor kg m2", "Counts/turn", "Kind"]
    ]
    for name, drive, slides in zip(model.joint_names, model.drives, model.prismatic, strict=True):
        gear = f"{2000 * math.pi / drive.gear:.3g} mm/turn" if slides else f"{drive.gear:g}"
        torques = f"{drive.rated_torque:.3g}", f"{drive.peak_torque:.3g}"
        rpm, rotor = f"{drive.rated_speed * 30 / math.pi:.0f}", f"{drive.rotor_inertia:.1e}"
        rows.append([name, gear, *torques, rpm, rotor, str(drive.counts_per_turn), drive.kind])
    return columns(rows)
