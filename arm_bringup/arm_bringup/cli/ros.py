"""`arm up` and `arm exec`: ROS 2 with or without a ROS install."""

import os
import re
from typing import Annotated

import typer

from arm_bringup.cli.options import DEFAULT_ARM, Arm, Base, Prefix, Tip, XacroArgs, xacro_values
from arm_description.errors import ArmError

commands = typer.Typer()
PANEL = "Run on ROS 2"


def _absolute_namespace(text: str) -> str:
    namespace = "/" + text.strip("/")
    if not re.fullmatch(r"/|(/[A-Za-z_]\w*)+", namespace, re.ASCII):
        raise typer.BadParameter("use letters, digits and underscores, and start with a letter")
    return namespace


@commands.command(rich_help_panel=PANEL)
def up(
    arm: Arm = DEFAULT_ARM,
    namespace: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The nodes' ROS namespace. With --prefix, it runs a second arm.",
            callback=_absolute_namespace,
        ),
    ] = "/",
    hardware: Annotated[
        str | None, typer.Option(metavar="NAME", help="A driver, in place of the fake hardware.")
    ] = None,
    loop: Annotated[
        str | None, typer.Option(metavar="NAME", help="The position loop, in place of fuzzy.")
    ] = None,
    gains: Annotated[
        str | None, typer.Option(metavar="FILE", help="The loop's gains, in place of the defaults.")
    ] = None,
    base: Base = None,
    tip: Tip = None,
    prefix: Prefix = "",
    arg: XacroArgs = None,
    with_parent: Annotated[bool, typer.Option("--end-with-parent", hidden=True)] = False,
) -> None:
    """Run the arm's ROS 2 nodes until Ctrl-C. Needs no ROS install."""
    from arm_bringup.supervisor import end_with_parent
    from arm_bringup.up import bring_up

    if with_parent:
        end_with_parent()
    which = {"arm": arm, "base": base, "tip": tip, "prefix": prefix}
    which |= {f"args.{name}": value for name, value in xacro_values(arg).items()}
    control = {"hardware": hardware, "loop": loop, "gains": gains}
    bring_up(namespace, _given(which), _given(control))


def _given(options: dict[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in options.items() if value is not None}


@commands.command(
    "exec",
    rich_help_panel=PANEL,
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
