"""`arm teach`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arm_bringup.cli.common import options
from arm_bringup.cli.common.output import ask
from arm_bringup.cli.programs import PANEL
from arm_description.errors import ArmError

if TYPE_CHECKING:
    from arm_controller import Arm
    from arm_motion import Planner
    from arm_motion.programs import Draft

commands = typer.Typer()

_SPEED = 30  # % of the joints' limits
_TRIES, _PAUSE = 10, 0.2  # to switch the drives off; and s between two
_WORDS = """Move the arm by hand, and type:
  a new name    to teach a point here, and add a move to it
  a known name  to add another move to that point
  open, close   to add a step of the gripper
  record        to add the path along which you then lead the arm
  undo, done    to take the last back; to end"""


@commands.command(rich_help_panel=PANEL)
def teach(
    program: Annotated[str, typer.Argument(metavar="FILE", help="The program to make or add to.")],
    arm: Annotated[str, typer.Option("--arm", metavar="ARM", help="The arm or its cell.")],
    hardware: Annotated[str, typer.Option(metavar="NAME", help="The driver.")],
    hardware_settings: options.HardwareSettings = None,
    base: options.Base = None,
    tip: options.Tip = None,
    prefix: options.Prefix = "",
    arg: options.XacroArgs = None,
) -> None:
    """Teach a program by moving an arm that has no brakes by hand, with its drives off."""
    from arm_controller import Arm
    from arm_motion import Planner
    from arm_motion.programs import Draft

    cell = options.load_cell(arm, base, tip, prefix, arg)
    drafts = [Draft.open(program) if Path(program).exists() else Draft.new(cell.arm, program)]
    planner = Planner(cell)
    with Arm.simulated(
        cell, realtime=True, hardware=hardware, hardware_settings=hardware_settings
    ) as robot:
        if any(drive.powered for drive in robot.status.health):
            ask("Take the arm's weight, as its drives will let go.")
        _let_go(robot)
        print(_WORDS)
        while (word := _next_word()).lower() != "done":
            try:
                if word.lower() != "undo":
                    drafts.append(_extended(drafts[-1], word, robot, planner))
                elif len(drafts) > 1:
                    drafts.pop()
            except ArmError as error:
                print(f"error: {error}")
            drafts[-1].save(program)
            print(f"Steps in {program}: {len(drafts[-1].program.steps)}")


def _let_go(arm: "Arm") -> None:
    """Under a fault, the drives may hold on through a `disable`, and the readings may be old."""
    for _ in range(_TRIES):
        if arm.status.fault:
            arm.reset()
        arm.disable()
        joints = arm.status.health[: len(arm.model.joint_names)]
        if not (on := [drive.joint for drive in joints if drive.powered]):
            return
        arm.sleep(_PAUSE)
    raise ArmError(f"these drives did not switch off: {', '.join(on)}; try `arm bus release`")


def _next_word() -> str:
    try:
        while not (word := input("> ").strip()):
            pass
    except EOFError:
        return "done"
    return word


def _extended(draft: "Draft", word: str, arm: "Arm", planner: "Planner") -> "Draft":
    from arm_pendant.programs.take import Take

    _let_go(arm)
    if word.lower() in ("open", "close"):
        return draft.add_step({"gripper": word.lower()})
    if word.lower() == "record":
        take = Take(arm.model, by_hand=True)
        unwatch = arm.watch(take)
        try:
            ask("Lead the arm along its path.")
        finally:
            unwatch()
        if fault := arm.status.fault:
            raise ArmError(f"the recording is dropped: {fault}")
        if take.empty:
            raise ArmError("nothing moved, so there was nothing to record")
        return take.added_to(draft)
    if word not in draft.program.point_names:
        draft = draft.teach(word, arm.joints.clip(arm.model.lower, arm.model.upper), planner)
    return draft.add_step({"move_joint": {"to": word, "speed": _SPEED}})
