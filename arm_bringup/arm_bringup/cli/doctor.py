"""`arm doctor`."""

import shutil
import textwrap

import typer

commands = typer.Typer()


@commands.command(rich_help_panel="Set up")
def doctor() -> None:
    """Say what this machine lacks, and how to get it."""
    from arm_bringup.doctor import examine

    broken = False
    for finding in examine():
        broken |= finding.state == "broken"
        heading = f"{finding.state:8}{finding.subject:13}"
        width = max(40, shutil.get_terminal_size().columns - len(heading))
        lines = textwrap.wrap(finding.detail, width, break_long_words=False, break_on_hyphens=False)
        print(heading + f"\n{'':{len(heading)}}".join(lines), flush=True)
    raise typer.Exit(broken)
