"""`arm check` and `arm run`."""

from typing import TYPE_CHECKING, Annotated

import typer

from arm_bringup.cli.common import options
from arm_bringup.cli.common.options import (
    ArmOfProgram,
    Base,
    Prefix,
    ProgramFile,
    Tip,
    Variables,
    XacroArgs,
)
from arm_bringup.cli.common.tables import columns
from arm_description import NAMED_ARMS
from arm_description.errors import ArmError

if TYPE_CHECKING:
    from arm_description import Cell
    from arm_motion.programs import Program

commands = typer.Typer()
PANEL = "Programs"


@commands.command(rich_help_panel=PANEL)
def check(
    program: ProgramFile,
    variable: Variables = None,
    longest: Annotated[
        float,
        typer.Option(
            metavar="SECONDS", min=0, help="How long to follow a loop that may never end."
        ),
    ] = 600.0,
    arm: ArmOfProgram = None,
    base: Base = None,
    tip: Tip = None,
    prefix: Prefix = "",
    arg: XacroArgs = None,
) -> None:
    """A dry run from the arm's home: can it, how long does it take, and what never runs?"""
    from arm_bringup.cli.common.playing import shares_of
    from arm_motion import Planner
    from arm_motion.programs import plan_program

    loaded = options.load_program(program, variable)
    cell = options.load_cell(_arm_for(loaded, arm), base, tip, prefix, arg)
    playback = plan_program(loaded, Planner(cell), longest=longest)
    verdict = playback.verdict(loaded.name)
    for note in playback.notes:
        print(f"note: {note}")
    if playback.cycle_time:
        print(columns(shares_of(loaded, playback), "<<>>"))
    for step in playback.never_entered:
        print(f"never entered: {step}, line {step.line}")
    time = f"cycle time {playback.cycle_time:.2f} s" if playback.ended else "it does not end"
    print(f"{verdict} on {cell.arm.name}: {time}")
    if playback.not_checked:
        print(playback.not_checked)


@commands.command(rich_help_panel=PANEL)
def run(
    program: ProgramFile,
    live: Annotated[
        bool,
        typer.Option(
            "--live",
            help="Run it on the arm of `arm up`; or with --hardware, on that driver with no ROS.",
        ),
    ] = False,
    loop: options.Loop = None,
    gains: options.Gains = None,
    feed_forward: options.FeedForward = None,
    shaping: options.Shaping = None,
    csv: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write a row for each tick.")
    ] = None,
    record: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Keep it in the run database under this name."),
    ] = None,
    cycles: Annotated[
        int, typer.Option(metavar="N", min=1, max=10**6, help="How often to run it.")
    ] = 1,
    first_step: Annotated[
        str | None, typer.Option(metavar="STEP", help="The step to begin with.")
    ] = None,
    speed: Annotated[
        float | None, typer.Option(metavar="PERCENT", min=1, max=100, help="The speed override.")
    ] = None,
    variable: Variables = None,
    namespace: options.Namespace = "/",
    hardware: options.Hardware = None,
    hardware_settings: options.HardwareSettings = None,
    database: options.Database = None,
    arm: ArmOfProgram = None,
    base: Base = None,
    tip: Tip = None,
    prefix: Prefix = "",
    arg: XacroArgs = None,
) -> None:
    """Run a program: in simulation and faster than real time, unless --live."""
    from arm_analysis import RunDatabase
    from arm_bringup.cli.common.playing import play
    from arm_bringup.cli.common.taking import Control, take_arm

    loaded = options.load_program(program, variable)
    if record is not None:
        with RunDatabase(database) as runs:
            record = runs.check_name(record)

    def cell() -> "Cell":
        return options.load_cell(_arm_for(loaded, arm), base, tip, prefix, arg)

    control = Control(hardware, hardware_settings, loop, gains, feed_forward, shaping)
    with take_arm(cell, control, live, namespace) as robot:
        if speed is not None:
            robot.set_override(speed / 100)
        recorded = record is not None or bool(live and hardware)  # `arm up` records by itself
        play(robot, loaded, cycles, first_step, live, csv, (database, record) if recorded else None)


def _arm_for(program: "Program", given: str | None) -> str:
    if given is None and program.cell:
        return str(program.cell)
    named = (program.arm or options.DEFAULT_ARM).lower()
    if given is None and named not in NAMED_ARMS:
        raise ArmError(f"{program.name} is for {program.arm}; give that arm's file with --arm")
    return given or named
