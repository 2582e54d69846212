"""`arm up` and `arm exec`: ROS 2 with or without a ROS install."""

import os
from typing import Annotated

import typer

from arm_bringup.cli.common import options
from arm_description.errors import ArmError

commands = typer.Typer()
PANEL = "Run an arm"


@commands.command(rich_help_panel=PANEL)
def up(
    arm: options.Arm = options.DEFAULT_ARM,
    namespace: options.Namespace = "/",
    loop: options.Loop = None,
    gains: options.Gains = None,
    feed_forward: options.FeedForward = None,
    shaping: options.Shaping = None,
    hardware: options.Hardware = None,
    hardware_settings: options.HardwareSettings = None,
    record: options.Record = True,
    pendant: Annotated[
        bool, typer.Option(help="Serve the pendant.", rich_help_panel=options.PENDANT)
    ] = True,
    browser: options.Browser = True,
    port: options.Port = None,
    listen: options.Listen = "127.0.0.1",
    programs: options.Programs = None,
    base: options.Base = None,
    tip: options.Tip = None,
    prefix: options.Prefix = "",
    arg: options.XacroArgs = None,
    with_parent: Annotated[bool, typer.Option("--end-with-parent", hidden=True)] = False,
) -> None:
    """Run the arm's ROS 2 nodes and the pendant until Ctrl-C. Needs no ROS install."""
    from arm_bringup.supervisor import end_with_parent
    from arm_bringup.up import bring_up

    if with_parent:
        end_with_parent()
    xacro = {f"args.{name}": value for name, value in options.by_name(arg).items()}
    bring_up(
        namespace,
        _given(arm=arm, base=base, tip=tip, prefix=prefix, **xacro),
        _given(
            hardware=hardware,
            hardware_settings=hardware_settings,
            loop=loop,
            gains=gains,
            feed_forward=feed_forward,
            shaping=shaping,
            record=record,
        ),
        _given(listen=listen, port=port, programs=programs, browser=browser) if pendant else None,
    )


def _given(**values: str | float | None) -> dict[str, str | float]:
    return {name: value for name, value in values.items() if value is not None}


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
