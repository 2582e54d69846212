"""`arm moveit-config`: MoveIt 2 for any arm."""

from pathlib import Path
from typing import Annotated

import typer

from arm_bringup.cli.common.options import Arm, Prefix, Tip, XacroArgs, by_name
from arm_bringup.cli.ros import PANEL

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
def moveit_config(
    arm: Arm,
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where it goes. This also names the package.")
    ],
    force: Annotated[
        bool, typer.Option("--force", help="Replace the configuration and launch file in FOLDER.")
    ] = False,
    tip: Tip = None,
    prefix: Prefix = "",
    arg: XacroArgs = None,
) -> None:
    """Write a MoveIt 2 configuration package for an arm."""
    from arm_moveit_config import write_package

    args = by_name(arg)
    package = write_package(arm, folder, tip=tip, prefix=prefix, args=args, force=force)
    print(f"Wrote the package {package} to {folder}. With it in a workspace beside Arm Stack:")
    print(f"  colcon build && . install/setup.bash && ros2 launch {package} moveit.launch.py")
