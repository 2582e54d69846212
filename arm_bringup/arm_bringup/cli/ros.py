"""`arm up` and `arm exec`: ROS 2 with or without a ROS install."""

import os
from typing import Annotated

import typer

from arm_description.errors import ArmError

commands = typer.Typer()
_PANEL = "Run on ROS 2"


@commands.command(
    "exec",
    rich_help_panel=_PANEL,
    context_settings={"allow_interspersed_args": False},
    no_args_is_help=True,
)
def execute(
    command: Annotated[list[str], typer.Argument(metavar="COMMAND...", show_default=False)],
) -> None:
    """Run a command in the ROS environment of `arm up`, such as: arm exec python script.py"""
    from arm_bringup.environment import ros_environment

    try:
        os.execvpe(command[0], command, ros_environment())
    except OSError as error:
        raise ArmError(f"cannot run {command[0]}: {error.strerror}") from error
