"""`arm identify`."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from arm_bringup.cli.common import options
from arm_bringup.cli.common.output import ask, progress_bar, write_arm_file
from arm_bringup.cli.common.tables import columns, fixed

if TYPE_CHECKING:
    from arm_analysis.identification import Identification

commands = typer.Typer()


@commands.command(rich_help_panel="Calibration")
def identify(
    arm: options.Arm,
    output: Annotated[
        str | None, typer.Option(metavar="ARM.yaml", help="Write the arm's file, with the results.")
    ] = None,
    empty: Annotated[
        bool, typer.Option("--empty", help="It carries nothing, so fit each link's mass.")
    ] = False,
    span: Annotated[
        float,
        typer.Option(metavar="DEG", min=5, max=180, help="How far each joint may go either way."),
    ] = 45,
    live: Annotated[
        bool,
        typer.Option("--live", help="Move the arm of `arm up`; or with --hardware, that driver's."),
    ] = False,
    loop: options.Loop = None,
    gains: options.Gains = None,
    namespace: options.Namespace = "/",
    hardware: options.Hardware = None,
    hardware_settings: options.HardwareSettings = None,
    base: options.Base = None,
    tip: options.Tip = None,
    prefix: options.Prefix = "",
    arg: options.XacroArgs = None,
) -> None:
    """Move the arm about, and find its payload, friction and first resonance from the torques."""
    from arm_analysis import identification
    from arm_bringup.cli.common.taking import Control, take_arm
    from arm_controller.hardware import find_driver
    from arm_description.errors import ArmError

    options.require_arm_file(output)
    cell = options.load_cell(arm, base, tip, prefix, arg)
    if not (loop or gains or (live and not hardware)):
        loop = "pid"  # the softest: a stiff loop can feed the ringing of an unknown arm
    control = Control(hardware, hardware_settings, loop, gains)
    with take_arm(lambda: cell, control, live, namespace) as robot:
        if robot.model.urdf != cell.arm.urdf:
            raise ArmError(f"the arm that is up is not {arm}; name it as `arm up` was given it")
        if live and not find_driver(robot.status.hardware).simulated:
            ask(f"The arm will move at up to full speed, by {span:g} degrees. Stand clear.")
        with progress_bar("moving the arm") as show:
            record = identification.excite(robot, math.radians(span), show)
    found = identification.identify(cell.arm, record, empty=empty)
    print(*_report(found), sep="\n")
    if output:
        write_arm_file(arm, output, found.keys, base, tip, arg)
        print(f"Wrote {output}." + " Name it as the cell's `arm`." * bool(cell.file))


def _report(found: "Identification") -> list[str]:
    model = found.model
    payload, ringing = "none", "none found. The arm is too stiff or too well damped to ring here"
    if found.payload:
        centre = ", ".join(fixed(1000 * found.centre, 0))
        payload = f"{found.payload:.3g} kg, with its centre at [{centre}] mm in {model.tip}"
    if resonance := found.resonance:
        ringing = (
            f"{resonance.measured:.1f} Hz on {resonance.joint}, "
            f"and so {resonance.lowest:.1f} Hz with the arm stretched out"
        )
    rows = [["joint", "mass", "dry friction", "viscous", "unexplained torque"]]
    for j, name in enumerate(model.joint_names):
        pairs = [*zip(model.friction[:, j], found.friction[:, j], strict=True)]
        changes = (
            f"{old:.3g} -> {new:.3g}" for old, new in (*pairs, (found.before[j], found.after[j]))
        )
        rows.append([name, f"{found.masses[j] - 1:+.0%}", *changes])
    units = "Torques are in N m, or N for a slide; viscous friction is that per rad/s or m/s."
    return [f"Payload: {payload}.", f"First resonance: {ringing}.", "", columns(rows), units]
