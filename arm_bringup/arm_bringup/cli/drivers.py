"""`arm check-driver`."""

from typing import Annotated

import typer

from arm_bringup.cli.common import options

commands = typer.Typer()


@commands.command("check-driver", rich_help_panel="Set up")
def check_driver(
    arm: options.Arm = options.DEFAULT_ARM,
    hardware: options.Hardware = None,
    hardware_settings: options.HardwareSettings = None,
    home: Annotated[bool, typer.Option("--home", help="MOVES: run the driver's homing.")] = False,
    move: Annotated[
        str | None,
        typer.Option(metavar="JOINT", help="MOVES this joint 2 degrees and back; a bus servo, 9."),
    ] = None,
    base: options.Base = None,
    tip: options.Tip = None,
    prefix: options.Prefix = "",
    arg: options.XacroArgs = None,
) -> None:
    """Check a hardware driver. The drives stay off, unless --home or --move is given."""
    from arm_controller import conformance

    model, passed = options.load(arm, base, tip, prefix, arg), True
    name = hardware or "fake"
    for verdict in conformance.check_driver(model, name, hardware_settings, home=home, move=move):
        passed &= verdict.passed
        print(f"{'ok' if verdict.passed else 'FAILED':8}{verdict.subject:11}{verdict.detail}")
    print(f"With {model.name}, the driver {name} {'passes' if passed else 'does not pass'}.")
    if hardware is None:
        print("That was the simulation. --hardware NAME checks another.")
    raise typer.Exit(not passed)
