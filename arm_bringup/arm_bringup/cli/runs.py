"""`arm runs` and `arm report`."""

from typing import Annotated

import typer

from arm_bringup.cli.common.options import Database
from arm_bringup.cli.common.output import writing
from arm_bringup.cli.common.tables import columns

commands = typer.Typer()
runs = typer.Typer(help="List, show, name, delete and export recorded runs.", no_args_is_help=True)
PANEL = "Analysis"
commands.add_typer(runs, name="runs", rich_help_panel=PANEL)

Which = Annotated[
    str, typer.Argument(metavar="RUN", help="A run's number or name, or last.", show_default=False)
]


@runs.command("list")
def list_runs(database: Database = None) -> None:
    """List the runs, the newest last."""
    from arm_analysis import RunDatabase

    with RunDatabase(database) as stored:
        rows = [["run", "name", "started", "arm", "motion", "loop", "seconds", "lost", "outcome"]]
        for run in reversed(stored.runs()):
            words = [
                run.name or "",
                run.started[:19].replace("T", " "),
                run.arm,
                run.title,
                run.loop,
            ]
            figures = [f"{run.duration:.1f}", str(run.lost), (run.outcome or "unfinished")[:50]]
            rows.append([str(run.id), *words, *figures])
        print(columns(rows, "><<<<<>><") if rows[1:] else "No run has been recorded yet.")
        print(f"{stored.path} holds {stored.size / 1e6:.1f} MB.")


@runs.command()
def show(run: Which, database: Database = None) -> None:
    """Show a run's figures."""
    from arm_analysis import RunDatabase, Summary
    from arm_analysis.summary import cycle_time

    with RunDatabase(database) as stored:
        found = stored.find(run)
        summary, events = Summary(stored.model(found)), stored.events(found)
        for ticks in stored.ticks(found):
            summary(ticks)
    rows = [
        [found.label, f"{found.title} on {found.arm}, {found.loop} loop"],
        ["started", found.started],
        ["outcome", found.outcome or "unfinished"],
        ["cycle time", f"{cycle_time(events, found.duration):.3f} s"],
        ["path error", f"{1000 * summary.peak_path_error:.3f} mm at most"],
        ["ticks", f"{found.ticks}, and {found.lost} lost"],
        *([event.kind, event.text] for event in events if event.kind in ("note", "fault")),
    ]
    print(columns(rows, "<<"), columns(summary.table()), sep="\n\n")


@runs.command()
def name(
    run: Which,
    name: Annotated[str, typer.Argument(metavar="NAME", show_default=False)],
    database: Database = None,
) -> None:
    """Name a run, which also keeps it from being dropped to make room."""
    from arm_analysis import RunDatabase

    with RunDatabase(database) as stored:
        stored.rename(stored.find(run), name)


@runs.command()
def delete(
    run: Annotated[list[str], typer.Argument(metavar="RUN...", show_default=False)],
    database: Database = None,
) -> None:
    """Delete runs."""
    from arm_analysis import RunDatabase

    with RunDatabase(database) as stored:
        for found in [stored.find(each) for each in run]:
            stored.delete(found)
            print(f"Deleted {found.label}.")


@runs.command()
def export(
    run: Which,
    output: Annotated[
        str | None,
        typer.Option("--output", "--csv", "-o", metavar="FILE", help="run-NUMBER.csv if left out."),
    ] = None,
    database: Database = None,
) -> None:
    """Write a run as CSV, a row for each tick, in SI units."""
    from arm_analysis import RunDatabase
    from arm_analysis.runs.csv_file import CsvWriter

    with RunDatabase(database) as stored:
        found = stored.find(run)
        with writing(output := output or f"run-{found.id}.csv") as file:
            write = CsvWriter(file, stored.model(found))
            for ticks in stored.ticks(found):
                write(ticks)
    typer.echo(f"Wrote {output}", err=True)


@commands.command(rich_help_panel=PANEL)
def report(
    run: Which,
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="A second run, to lay over it.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="run-NUMBER.html if left out."),
    ] = None,
    database: Database = None,
) -> None:
    """Write a run's curves and figures as one HTML file."""
    from arm_analysis import RunDatabase, render_report

    with RunDatabase(database) as stored:
        found = [stored.find(each) for each in (run, other) if each is not None]
        with writing(
            output := output or f"run-{'-'.join(str(each.id) for each in found)}.html"
        ) as file:
            file.write(render_report(stored, found))
    typer.echo(f"Wrote {output}", err=True)
