"""The arguments that several commands share, so that each spells them the same way."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from arm_description import ArmModel, Cell
    from arm_motion.programs import Program

DEFAULT_ARM = "industrial6"
PENDANT = "The pendant"
_PANEL = "Which arm"


def require_assignments(texts: list[str] | None) -> list[str] | None:
    for text in texts or ():
        if text.find("=") < 1:
            raise typer.BadParameter(f"write NAME=VALUE, not {text!r}")
    return texts


Arm = Annotated[
    str,
    typer.Argument(
        metavar="ARM",
        help="industrial6, desktop6, simple3, realistic6; a bundled cell, such as palletising; "
        "or the path of a .urdf, a .xacro, or an arm's or a cell's .yaml file.",
    ),
]
Variables = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Another first value for a variable. Repeat it for more.",
        callback=require_assignments,
    ),
]
Base = Annotated[
    str | None,
    typer.Option(metavar="LINK", help="The link that poses are given in.", rich_help_panel=_PANEL),
]
Tip = Annotated[
    str | None,
    typer.Option(metavar="LINK", help="The link whose pose is meant.", rich_help_panel=_PANEL),
]
Prefix = Annotated[
    str,
    typer.Option(
        metavar="TEXT",
        help="Put this before the name of every link and joint.",
        show_default=False,
        rich_help_panel=_PANEL,
    ),
]
XacroArgs = Annotated[
    list[str] | None,
    typer.Option(
        "--arg",
        metavar="NAME=VALUE",
        help="A xacro argument. Repeat it for more.",
        callback=require_assignments,
        rich_help_panel=_PANEL,
    ),
]


def require_arm_file(output: str | None, option: str = "--output") -> None:
    if output and not output.lower().endswith((".yaml", ".yml")):
        raise typer.BadParameter("an arm's file ends in .yaml", param_hint=option)


def by_name(assignments: list[str] | None) -> dict[str, str]:
    """The values of an option that is written NAME=VALUE."""
    return dict(text.split("=", 1) for text in assignments or ())


def load(
    arm: str, base: str | None, tip: str | None, prefix: str, args: list[str] | None
) -> "ArmModel":
    """The model that these arguments name."""
    return load_cell(arm, base, tip, prefix, args).arm


def load_cell(
    arm: str, base: str | None, tip: str | None, prefix: str, args: list[str] | None
) -> "Cell":
    """The cell that these arguments name. For a bare arm, it is empty."""
    import arm_description

    return arm_description.load_cell(arm, base=base, tip=tip, prefix=prefix, args=by_name(args))


def _absolute_namespace(text: str) -> str:
    namespace = "/" + text.strip("/")
    if not re.fullmatch(r"/|(/[A-Za-z_]\w*)+", namespace, re.ASCII):
        raise typer.BadParameter("use letters, digits and underscores, and start with a letter")
    return namespace


Namespace = Annotated[
    str,
    typer.Option(metavar="NAME", help="The arm's ROS namespace.", callback=_absolute_namespace),
]
Loop = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The position loop: fuzzy, pid, fuzzy_pid or your own."),
]
Gains = Annotated[
    str | None, typer.Option(metavar="FILE", help="A gains file, or a .fis file of fuzzy rules.")
]
FeedForward = Annotated[
    str | None,
    typer.Option(metavar="TERMS", help="all, none, or some of velocity,inertia,gravity,friction."),
]
Shaping = Annotated[
    float | None,
    typer.Option(
        metavar="HZ", help="Shape motion against ringing; 0 for none. The arm's resonance if unset."
    ),
]
Hardware = Annotated[
    str | None, typer.Option(metavar="NAME", help="A driver, in place of the fake hardware.")
]
HardwareSettings = Annotated[
    str | None, typer.Option(metavar="FILE", help="The driver's settings.")
]
Record = Annotated[bool, typer.Option(help="Keep every run in the run database.")]
Browser = Annotated[bool, typer.Option(help="Open the pendant.", rich_help_panel=PENDANT)]
Port = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        min=0,
        max=65535,
        help="The pendant's port: 8642 if that is free. 0 takes any.",
        rich_help_panel=PENDANT,
    ),
]
Listen = Annotated[
    str,
    typer.Option(
        metavar="ADDRESS",
        help="0.0.0.0 lets in other machines that have the printed token.",
        rich_help_panel=PENDANT,
    ),
]
Programs = Annotated[
    str | None,
    typer.Option(metavar="FOLDER", help="Where programs are saved.", rich_help_panel=PENDANT),
]
Database = Annotated[
    str | None, typer.Option(metavar="FILE", help="The run database, in place of your own.")
]
ProgramFile = Annotated[
    str,
    typer.Argument(
        metavar="PROGRAM",
        help="A file; a name from the pendant; or a bundled one, such as circle or palletising.",
        show_default=False,
    ),
]
ArmOfProgram = Annotated[
    str | None,
    typer.Option(
        "--arm",
        metavar="ARM",
        help="The arm, if the program names no bundled one.",
        rich_help_panel=_PANEL,
    ),
]


def load_program(name: str, assignments: list[str] | None = None) -> "Program":
    from arm_motion.programs.composing import with_variables
    from arm_motion.programs.program import find_program

    program, values = find_program(name), by_name(assignments)
    return with_variables(program, values) if values else program
