"""`arm fk` and `arm ik`, in millimetres and degrees."""

import math
import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arm_bringup.cli.common.options import (
    DEFAULT_ARM,
    Base,
    Prefix,
    Tip,
    XacroArgs,
    load,
    load_cell,
)
from arm_bringup.cli.common.output import warn
from arm_bringup.cli.common.tables import columns, fixed
from arm_bringup.cli.common.typed import joint_positions, numbers, pose_of
from arm_bringup.cli.description import PANEL, unit_of
from arm_description.errors import suggest

if TYPE_CHECKING:
    from arm_description.model import ArmModel, Array
    from arm_kinematics import Branch, Kinematics

commands = typer.Typer()

# The parser would take -90 for an option, so it passes on all that it does not know.
_NEGATIVE_NUMBERS = {"ignore_unknown_options": True}
_ARM_HELP = f"A bundled arm or a file ({DEFAULT_ARM} if left out), then "


@commands.command(rich_help_panel=PANEL, context_settings=_NEGATIVE_NUMBERS)
def fk(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ARM] [JOINT]...",
            help=_ARM_HELP + "each joint in degrees or mm (home if left out).",
        ),
    ] = None,
    frames: Annotated[
        bool, typer.Option("--frames", help="Show each joint's matrix and the running product.")
    ] = False,
    base: Base = None,
    tip: Tip = None,
    prefix: Prefix = "",
    arg: XacroArgs = None,
) -> None:
    """Give the tip's pose for joint positions: arm fk industrial6 0 0 0 0 -90 0."""
    arm, text = _arm_and_rest(context, words or [])
    model = load(arm, base, tip, prefix, arg)
    q = joint_positions(model, text)

    from arm_kinematics import Kinematics

    kinematics = Kinematics(model)
    for name, position, lower, upper in zip(
        model.joint_names, q, model.lower, model.upper, strict=True
    ):
        if not lower - 1e-9 <= position <= upper + 1e-9:
            unit, scale = unit_of(model, name)
            span = f"{scale * lower:.5g} to {scale * upper:.5g} {unit}"
            warn(f"{name} is outside its range of {span}")
    if frames:
        print(*_products(kinematics, q), sep="\n\n", end="\n\n")
    print(_describe_pose(kinematics, q))


@commands.command(rich_help_panel=PANEL, context_settings=_NEGATIVE_NUMBERS)
def ik(
    context: typer.Context,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="[ARM] X Y Z [ROLL PITCH YAW]",
            help=_ARM_HELP + "the pose in mm and degrees. A quaternion, X Y Z W, may replace the "
            "angles. With neither, only the position is solved.",
        ),
    ],
    seed: Annotated[
        str | None,
        typer.Option(metavar="Q1,Q2,...", help="Rank by nearness to these joints, not to home."),
    ] = None,
    avoid_collisions: Annotated[
        bool,
        typer.Option("--avoid-collisions", help="Exclude hitting itself, the floor or the cell."),
    ] = False,
    direction: Annotated[
        str | None,
        typer.Option(metavar="X,Y,Z", help="With a position: where the tool points, as 0,0,-1."),
    ] = None,
    tolerance: Annotated[
        str | None,
        typer.Option(
            metavar="MM,DEG", help="By how much a pose with no exact answer may be missed."
        ),
    ] = None,
    base: Base = None,
    tip: Tip = None,
    prefix: Prefix = "",
    arg: XacroArgs = None,
) -> None:
    """Give every solution for a pose, best first: arm ik industrial6 400 -100 350 180 0 0."""
    arm, text = _arm_and_rest(context, words)
    pose = pose_of(typed := numbers(text))
    cell = load_cell(arm, base, tip, prefix, arg)
    model = cell.arm
    start = joint_positions(model, seed, "--seed")

    from arm_description.cell.state import CellState
    from arm_kinematics import Collisions, Kinematics

    kinematics, bodies = Kinematics(model), CellState.at_start(cell).bodies
    rules: dict[str, Any] = {
        "position_only": len(typed) == 3 or kinematics.position_only,
        "collisions": Collisions(model, bodies=bodies) if avoid_collisions else None,
        "tolerance": tolerance and _tolerance(numbers(tolerance, "--tolerance")),
        "direction_only": bool(direction),
    }
    if direction:
        pose = _pointing(kinematics.fk(start), typed, model, numbers(direction, "--direction"))
    elif rules["position_only"] and len(typed) > 3:
        warn(f"{model.name} has too few joints to choose its rotation")
    branches = kinematics.branches(pose, start, **rules)

    units = [unit_of(model, name) for name in model.joint_names]
    rows = [["Branch", *model.joint_names, "Cost", ""], ["", *(unit for unit, _ in units), "", ""]]
    for branch in branches:
        q = [scale * position for (_, scale), position in zip(units, branch.q, strict=True)]
        if not seed:  # then an endless joint has no turn to prefer
            q = [
                180 - (180 - x) % 360 if math.isinf(end) else x
                for x, end in zip(q, model.upper, strict=True)
            ]
        rows.append([str(branch.configuration) or "-", *fixed([*q, branch.cost]), _remark(branch)])
    if branches:
        print(columns(rows, "<" + ">" * (len(units) + 1) + "<"), flush=True)
    if all(branch.excluded for branch in branches):
        kinematics.ik(pose, start, **rules)  # says why


def _remark(branch: "Branch") -> str:
    if branch.excluded:
        return f"excluded: {branch.excluded}"
    if branch.miss:
        return "within {:.2g} mm and {:.2g} deg".format(
            *(
                max(each, 0.001)
                for each in (1000 * branch.miss.distance, math.degrees(branch.miss.angle))
            )
        )
    return ""


def _tolerance(typed: list[float]) -> tuple[float, float]:
    if len(typed) != 2 or min(typed) < 0:
        raise typer.BadParameter("give millimetres and degrees, as 0.5,1", param_hint="--tolerance")
    return typed[0] / 1000, math.radians(typed[1])


def _pointing(
    now: "Array", typed: list[float], model: "ArmModel", direction: list[float]
) -> "Array":
    from arm_description.poses import turned_to

    if len(typed) != 3:
        raise typer.BadParameter("give it with X Y Z alone", param_hint="--direction")
    pose = turned_to(now, model.tool_axis, direction)
    pose[:3, 3] = pose_of(typed)[:3, 3]
    return pose


def _arm_and_rest(context: typer.Context, words: list[str]) -> tuple[str, str]:
    for word in words:
        if word.startswith("--"):
            options = [name for each in context.command.params for name in each.opts if "-" in name]
            raise typer.BadParameter(f"no option {word}; {suggest(word, options)}")
    if not words or re.fullmatch(r"[-+\u2212.,\d\s][-+\u2212.,\d\seE]*", words[0]):
        return DEFAULT_ARM, " ".join(words)
    return words[0], " ".join(words[1:])


def _matrix(pose: "Array") -> list[list[str]]:
    return [[*fixed(row[:3], 6), *fixed([1000 * row[3]])] for row in pose[:3]] + [[*"0001"]]


def _describe_pose(kinematics: "Kinematics", q: "Array") -> str:
    from arm_description.poses import quaternion_from_pose, rpy_from_pose

    model, pose = kinematics.model, kinematics.fk(q)
    xyz, rpy = rpy_from_pose(pose)
    rows = [
        ["xyz, mm", *fixed(1000 * xyz), ""],
        ["rpy, deg", *fixed(map(math.degrees, rpy)), ""],
        ["quaternion xyzw", *fixed(quaternion_from_pose(pose)[1], 6)],
        *(["" if index else "matrix", *row] for index, row in enumerate(_matrix(pose))),
    ]
    lines = [f"{model.tip} in {model.base}", columns(rows)]
    if branch := str(kinematics.configuration(q)):
        lines.append(f"Branch: {branch}")
    if (singularity := kinematics.singularity(q)).near:
        lines.append(f"At or near a singularity: {singularity.kind}")
    return "\n".join(lines)


def _products(kinematics: "Kinematics", q: "Array") -> list[str]:
    """Each frame in the one before, beside the product so far. A DH table has its own frames."""
    import numpy as np

    model, links = kinematics.model, kinematics.frames(q)
    joints = [joint for joint in model.chain() if joint.kind != "fixed"]
    steps = [(f"{joint.name}: ", joint.child, links[joint.child]) for joint in joints]
    if model.dh_frames is not None:
        steps = [("", "frame 0", links[f"{model.prefix}base"])] + [
            (title, f"frame {index + 1}", pose @ model.dh_frames[index])
            for index, (title, _, pose) in enumerate(steps)
        ]
    if steps[-1][1] != model.tip:
        steps.append(("", model.tip, links[model.tip]))

    blocks, previous, before = [], model.base, np.eye(4)
    for title, name, pose in steps:
        halves = zip(_matrix(np.linalg.inv(before) @ pose), _matrix(pose), strict=True)
        lines = ["   |".join("".join(map("{:>11}".format, row)) for row in half) for half in halves]
        heading = f"{title}{name} in {previous}".ljust(47) + f"|  {name} in {model.base}"
        blocks.append("\n".join([heading, *lines]))
        previous, before = name, pose
    return blocks
