"""`arm study` and `arm tune`."""

from contextlib import ExitStack
from typing import Annotated

import typer

from arm_bringup.cli.common import options
from arm_bringup.cli.common.options import DEFAULT_ARM, Arm, Base, Prefix, Tip, XacroArgs
from arm_bringup.cli.common.output import progress_bar, writing
from arm_bringup.cli.common.tables import columns

commands = typer.Typer()
PANEL = "Analysis"


@commands.command(rich_help_panel=PANEL)
def study(
    context: typer.Context,
    arm: Arm = DEFAULT_ARM,
    program: Annotated[
        str | None,
        typer.Option("--program", metavar="PROGRAM", help="The job to try each design on."),
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUES",
            help="JOINT.gear, JOINT.rated_torque (N m), JOINT.length (mm), payload (kg), "
            "speed (per cent), a variable of the program, "
            "or where the arm or a frame stands: mount.x to mount.yaw, "
            "FRAME.x to FRAME.yaw (mm, degrees); "
            "as A,B,C or FIRST:LAST:COUNT. Give it once or twice.",
        ),
    ] = None,
    variable: options.Variables = None,
    tolerance: Annotated[
        float,
        typer.Option(metavar="MM", min=0, help="How far the tool may stray from its command."),
    ] = 1.0,
    time_limit: Annotated[
        float,
        typer.Option(metavar="SECONDS", min=1, help="Of simulated time, for each design."),
    ] = 300.0,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="An HTML report, with the workspace."),
    ] = None,
    base: Base = None,
    tip: Tip = None,
    prefix: Prefix = "",
    arg: XacroArgs = None,
) -> None:
    """What an arm can reach and hold, and which of several designs can do a job."""
    from arm_analysis import study
    from arm_analysis.report.studies import render_study
    from arm_motion.programs.verdict import not_checked

    if bool(program) != bool(vary) or (variable and not program):
        raise typer.BadParameter("a sweep needs both --program and --vary")
    job, source = (
        options.load_program(program, variable) if program else None,
        context.get_parameter_source("arm"),
    )
    if job and job.cell and source and source.name == "DEFAULT":
        arm = str(job.cell)
    cell = options.load_cell(arm, base, tip, prefix, arg)
    model, variables = cell.arm, list(map(study.Variable.parse, vary or ()))
    with ExitStack() as stack:
        file = stack.enter_context(writing(output)) if output else None
        holding, sweep = study.holding_torques(model), None
        if job:
            with progress_bar("trying designs") as show:
                sweep = study.sweep(
                    cell,
                    job,
                    variables,
                    tolerance=tolerance / 1000,
                    time_limit=time_limit,
                    progress=show,
                )
            align = ">" * (len(variables) + 4) + "<"
            print(columns(sweep.table(), align), sweep.verdict(), sep="\n")
            if skipped := not_checked(model, job):
                print(skipped)
        else:
            print(
                "Holding torque at each joint, in its worst pose:",
                columns(holding.table()),
                holding.verdict(),
                sep="\n",
            )
        if file:
            with progress_bar("sampling the workspace"):
                file.write(render_study(model, study.workspace_sections(model), holding, sweep))
    print(f"Wrote {output}" if output else "For the workspace and charts, add --output study.html")


@commands.command(rich_help_panel=PANEL)
def tune(
    arm: Arm = DEFAULT_ARM,
    loop: options.Loop = "fuzzy",
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="For the gains.")
    ] = "gains.yaml",
    gains: Annotated[
        str | None, typer.Option(metavar="FILE", help="Start from these, and keep its other loops.")
    ] = None,
    budget: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, max=100_000, help="Trials for each joint; 0 writes the defaults."
        ),
    ] = 150,
    torque: Annotated[
        bool, typer.Option(help="Whether the drives take a feed-forward of torque.")
    ] = True,
    base: Base = None,
    tip: Tip = None,
    prefix: Prefix = "",
    arg: XacroArgs = None,
) -> None:
    """Improve a position loop's gains in simulation, and write them for --gains."""
    from pathlib import Path

    from arm_analysis import tuning
    from arm_controller.gains import load_gains
    from arm_controller.gains.file import format_gains
    from arm_description.errors import ArmError

    if Path(output).is_file() and not (
        gains and Path(gains).is_file() and Path(output).samefile(gains)
    ):
        raise ArmError(
            f"{output} exists; choose another --output, or go on from it with --gains {output}"
        )
    model, loop = options.load(arm, base, tip, prefix, arg), loop or "fuzzy"
    known = load_gains(model, gains or {})
    with writing(output) as file, progress_bar("tuning the joints") as show:
        result = tuning.tune(
            model, loop, start=known.get(loop), budget=budget, with_torque=torque, progress=show
        )
        file.write(format_gains(model, known | {loop: result.gains}))
    costs = zip(model.joint_names, result.before, result.after, strict=True)
    rows = [[name, f"{1000 * before:.0f}", f"{1000 * after:.0f}"] for name, before, after in costs]
    print(
        "Mean settling time plus penalties, in ms:",
        columns([["joint", "before", "after"], *rows]),
        sep="\n",
    )
    print(f"Wrote {output}. Use it with: --loop {loop} --gains {output}")
