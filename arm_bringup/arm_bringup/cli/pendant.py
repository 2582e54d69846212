"""`arm sim`."""

import os
import sys
import time
from contextlib import ExitStack, suppress

import typer

from arm_bringup.cli.common import options

commands = typer.Typer()


@commands.command(rich_help_panel="Run an arm")
def sim(
    arm: options.Arm = options.DEFAULT_ARM,
    loop: options.Loop = None,
    gains: options.Gains = None,
    feed_forward: options.FeedForward = None,
    shaping: options.Shaping = None,
    hardware: options.Hardware = None,
    hardware_settings: options.HardwareSettings = None,
    record: options.Record = True,
    browser: options.Browser = True,
    port: options.Port = None,
    listen: options.Listen = "127.0.0.1",
    programs: options.Programs = None,
    base: options.Base = None,
    tip: options.Tip = None,
    prefix: options.Prefix = "",
    arg: options.XacroArgs = None,
) -> None:
    """Run the controller and the pendant until Ctrl-C, with no ROS."""
    from arm_analysis import Recorder
    from arm_bringup.cli.common.taking import Control, start_arm
    from arm_controller.hardware import find_driver
    from arm_pendant import Pendant
    from arm_pendant.opening import TOKEN_VARIABLE, announce

    sys.setswitchinterval(0.001)  # so that a stop gets its turn beside a thread that parses
    cell = options.load_cell(arm, base, tip, prefix, arg)
    print(f"Starting {cell.arm.name}...", flush=True)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        control = Control(hardware, hardware_settings, loop, gains, feed_forward, shaping)
        robot = stack.enter_context(start_arm(cell, control, realtime=True))
        if record:
            stack.enter_context(Recorder(robot))
        if hardware and not find_driver(hardware).simulated:
            robot.set_override(0.1)
            print(f"It moves the real arm, through the driver {hardware}. The override is 10 %.")
        token = os.environ.get(TOKEN_VARIABLE)
        pendant = Pendant(robot, address=listen, port=port, token=token, programs=programs)
        announce(stack.enter_context(pendant).url, browser)
        print("Ctrl-C stops the arm.", flush=True)
        while True:
            time.sleep(3600)
    print("Stopped.")
