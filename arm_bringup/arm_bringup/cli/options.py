"""The arguments that say which arm is meant. Every command spells them the same way."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from arm_description import ArmModel

DEFAULT_ARM = "industrial6"
_PANEL = "Which arm"


def _require_assignments(texts: list[str] | None) -> list[str] | None:
    for text in texts or ():
        if text.find("=") < 1:
            raise typer.BadParameter(f"write NAME=VALUE, not {text!r}")
    return texts


Arm = Annotated[
    str,
    typer.Argument(
        metavar="ARM",
        help="industrial6, desktop6, simple3, or the path of a .urdf, .xacro or arm .yaml file.",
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
        callback=_require_assignments,
        rich_help_panel=_PANEL,
    ),
]


def xacro_values(args: list[str] | None) -> dict[str, str]:
    """The `--arg` options, by name."""
    return dict(text.split("=", 1) for text in args or ())


def load(
    arm: str, base: str | None, tip: str | None, prefix: str, args: list[str] | None
) -> "ArmModel":
    """The model that these arguments name."""
    from arm_description import load_arm

    return load_arm(arm, base=base, tip=tip, prefix=prefix, args=xacro_values(args))
