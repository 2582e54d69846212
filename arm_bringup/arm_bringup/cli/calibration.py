"""`arm propose-poses`, `arm measure` and `arm calibrate`."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from arm_bringup.cli.common import options
from arm_bringup.cli.common.options import Arm, Base, Tip, XacroArgs
from arm_bringup.cli.common.output import warn, write_arm_file, writing
from arm_bringup.cli.common.tables import columns, fixed
from arm_bringup.cli.common.typed import numbers, pose_of
from arm_description.errors import ArmError, suggest

if TYPE_CHECKING:
    from arm_analysis.calibration.calibrate import Result
    from arm_analysis.calibration.measurements import Measurements
    from arm_description import Cell
    from arm_description.model import Array

commands = typer.Typer()
PANEL = "Calibration"
Table = Annotated[
    str,
    typer.Argument(
        metavar="FILE.csv", help="The joints by name, then x, y and z; in degrees and mm."
    ),
]
Tool = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A cell's tool whose point is measured, if not the tip."),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="Another one gives other numbers.")]


@commands.command("propose-poses", rich_help_panel=PANEL)
def propose_poses(
    arm: Arm,
    output: Annotated[str, typer.Option(metavar="FILE.csv", help="The table to fill in.")],
    count: Annotated[int, typer.Option(metavar="N", help="How many.")] = 60,
    program: Annotated[
        str | None, typer.Option(metavar="FILE.yaml", help="Also write a program that visits them.")
    ] = None,
    touch: Annotated[
        list[str] | None,
        typer.Option(
            metavar="X,Y,Z", help="With no instrument: a point to touch, in mm. Repeat it for more."
        ),
    ] = None,
    tool: Tool = None,
    seed: Seed = 0,
    base: Base = None,
    tip: Tip = None,
    arg: XacroArgs = None,
) -> None:
    """Choose the poses to measure: in reach, free of collision, and as telling as can be."""
    import numpy as np

    from arm_analysis.calibration.measurements import write_measurements
    from arm_analysis.calibration.poses import STAND_OFF, Proposal

    touched = [np.divide(numbers(each, "--touch", "X,Y,Z"), 1000) for each in touch or ()]
    cell = options.load_cell(arm, base, tip, "", arg)
    proposal = Proposal(cell, count, _point(cell, tool), touched, seed)
    with writing(output) as file:
        write_measurements(file, cell.arm, proposal.joints, proposal.places)
    if touched:
        task = f"Each is {1000 * STAND_OFF:g} mm above its point: jog down, and note the joints."
    else:
        task = "Fill in x, y and z at each."
    print(f"Wrote {count} poses to {output}. {task}")
    if proposal.left_out:
        warn(f"{proposal.left_out}.")
    if program:
        with writing(program) as file:
            file.write(proposal.program())
        print(f"Wrote {program}, which visits them.")


@commands.command(rich_help_panel=PANEL)
def measure(
    arm: Arm,
    table: Table,
    output: Annotated[
        str | None, typer.Option(metavar="FILE.csv", help="Write the table, filled in.")
    ] = None,
    noise: Annotated[
        float, typer.Option(metavar="MM", min=0, max=100, help="In each coordinate.")
    ] = 0.03,
    instrument: Annotated[
        str,
        typer.Option(
            metavar="X,Y,Z,ROLL,PITCH,YAW", help="Its frame in the base, in mm and degrees."
        ),
    ] = "0,0,0,0,0,0",
    touch: Annotated[
        bool, typer.Option("--touch", help="Jog on to each row's x, y and z, and note the joints.")
    ] = False,
    tool: Tool = None,
    seed: Seed = 0,
    base: Base = None,
    tip: Tip = None,
    arg: XacroArgs = None,
) -> None:
    """Measure the simulated arm at some poses, and say how far its truth is from its model."""
    from arm_analysis.calibration import rehearsal
    from arm_analysis.calibration.measurements import read_measurements, write_measurements

    frame = pose_of(numbers(instrument, "--instrument", "X,Y,Z,ROLL,PITCH,YAW"))
    if math.isnan(noise):
        raise typer.BadParameter("it must be a number", param_hint="--noise")
    cell = options.load_cell(arm, base, tip, "", arg)
    model, point = cell.arm, _point(cell, tool)
    if not (data := read_measurements(table, model)):
        raise data.error("there are no poses")
    joints, points = data.joints, data.points
    if touch:
        joints = rehearsal.touching(model, data, point, noise / 1000, seed)
    else:
        points = rehearsal.measured(model, joints, point, frame, noise / 1000, seed)
    in_base, anywhere = rehearsal.errors(model, joints, point)
    rows = {"in the base": in_base, "wherever the base is": anywhere}
    print(_errors(f"From the model to the truth at {len(data)} poses", rows))
    if not model.truth:
        print("The arm's file has no `truth`, so the simulated arm is just like its model.")
    if output:
        with writing(output) as file:
            write_measurements(file, model, joints, points)
        print(f"Wrote {output}.")


@commands.command(rich_help_panel=PANEL)
def calibrate(
    arm: Arm,
    table: Table,
    output: Annotated[
        str | None, typer.Option(metavar="ARM.yaml", help="Write the calibrated arm's file.")
    ] = None,
    tool: Tool = None,
    keep_tip: Annotated[
        bool,
        typer.Option("--keep-tip", help="What was measured is a marker, and not to be the tip."),
    ] = False,
    base: Base = None,
    tip: Tip = None,
    arg: XacroArgs = None,
) -> None:
    """Fit an arm's zeros, geometry and tool to measured positions, or to touched points."""
    from arm_analysis.calibration.calibrate import calibrate
    from arm_analysis.calibration.measurements import read_measurements

    options.require_arm_file(output)
    cell = options.load_cell(arm, base, tip, "", arg)
    data = read_measurements(table, cell.arm)
    result = calibrate(cell.arm, data, _point(cell, tool))
    print(*_report(result, data, keep_tip), sep="\n\n")
    if output:
        write_arm_file(arm, output, lambda file: result.keys(file, keep_tip), base, tip, arg)
        print(f"\nWrote {output}." + " Name it as the cell's `arm`." * bool(cell.file))


def _report(result: "Result", data: "Measurements", keep_tip: bool) -> list[str]:
    import numpy as np

    from arm_description.files.units import Units
    from arm_description.poses import rpy_from_pose

    model, used, rows = result.model, len(result.after), len(data)
    lines = [f"Fitted {model.name} to {used} of {rows} poses."]
    if empty := rows - used - len(result.blunders):
        lines.append(f"Not measured, as x, y and z are empty: {empty}.")
    for line, miss in result.blunders.items():
        lines.append(f"Set aside: line {line}, which is {1000 * miss:.2f} mm from the fit.")

    changes = [["Change, mm and deg", "x", "y", "z", "roll", "pitch", "yaw", "zero"]]
    for j, name in enumerate(model.joint_names):
        units = Units().joints([True] * 3 + [False] * 3 + [model.prismatic[j]])
        cells = np.where(result.fitted[j], fixed(result.joints[j] / units), "-")
        changes.append([name, *cells])
    changes.append(["marker" if keep_tip else "the tip", *fixed(1000 * result.tool), *"----"])
    notes = ["A dash is left as it was: these poses cannot tell it from the others, or from 0."]
    if result.is_another_point and not keep_tip:
        shift = 1000 * np.linalg.norm(result.tool)
        notes.append(f"The tip moves {shift:.0f} mm to the measured point. --keep-tip leaves it.")
    if result.tolerance:
        angle = f"{np.degrees(result.tolerance):.2g} deg"
        notes.append(f"A typed pose may now be missed by {angle}, as the axes are not quite true.")
    xyz, rpy = rpy_from_pose(result.frame)
    if not result.oriented:
        xyz = xyz + result.frame[:3, :3] @ data.points[~np.isnan(data.points[:, 0])][0]
    place = f"xyz: [{', '.join(fixed(1000 * xyz))}]"
    if result.in_base:
        notes.append(f"x, y and z are taken to be in {model.base}, as their frame is so near it.")
    elif result.oriented:
        turn = f"rpy: [{', '.join(fixed(np.degrees(rpy), 4))}]"
        notes.append(f"The frame of x, y and z in {model.base}: {{{place}, {turn}}}")
    else:
        notes.append(f"The first touched point in {model.base}: {{{place}}}")

    errors = {
        "before, with the tool and the frame fitted": result.before,
        "after, on the poses that were fitted": result.after,
        "after, on each pose when it is left out": result.held_out,
    }
    expected = (
        f"Expect about {1000 * result.expected:.2g} mm from the geometry all over the ranges."
    )
    tables = columns(changes), _errors("Error", errors)
    return ["\n".join(lines), "\n".join([tables[0], *notes]), f"{tables[1]}\n{expected}"]


def _errors(title: str, distances: "dict[str, Array]") -> str:
    rows = [(f"{title}, mm", "rms", "worst")]
    for name, each in distances.items():
        rms, worst = fixed([1000 * (each**2).mean() ** 0.5, 1000 * each.max()])
        rows.append((name, rms, worst))
    return columns(rows)


def _point(cell: "Cell", tool: str | None) -> "Array":
    """The measured point, in the tip."""
    import numpy as np

    if tool is not None and tool not in cell.tools:
        raise ArmError(f"the cell has no tool {tool!r:.60}; {suggest(tool, cell.tools)}")
    return np.zeros(3) if tool is None else cell.tools[tool].point[:3, 3]
