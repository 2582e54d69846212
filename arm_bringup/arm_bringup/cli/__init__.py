"""The `arm` command.

Each module here that has a `commands = typer.Typer()` adds its commands. They import the rest of
the stack inside their functions, so that `arm --help` answers at once.
"""

import importlib
import pkgutil
import sys

import typer

from arm_bringup.interrupts import raise_on_signals
from arm_description.errors import ArmError

__all__ = ["application", "main"]


def application() -> typer.Typer:
    """Every command, under one name."""
    app = typer.Typer(
        name="arm",
        help="A virtual industrial robot controller for any serial arm.",
        epilog="Exit status: 0 done, 1 refused or faulted, 2 wrong usage.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        if commands := getattr(importlib.import_module(module.name), "commands", None):
            app.add_typer(commands)
    return app


def main() -> None:
    """Run the command in `sys.argv`. A refusal is one message and exit status 1."""
    raise_on_signals()
    try:
        application()(prog_name="arm")
    except ArmError as error:
        sys.exit(f"error: {error}")
