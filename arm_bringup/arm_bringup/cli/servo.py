"""`arm servo`: trials of a position loop on a simulated copy of an arm."""

import csv as csv_module
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arm_bringup.cli.common import options
from arm_bringup.cli.common.options import DEFAULT_ARM, Arm, Base, Prefix, Tip, XacroArgs
from arm_bringup.cli.common.output import writing
from arm_bringup.cli.common.tables import columns
from arm_bringup.cli.common.typed import joint_positions

if TYPE_CHECKING:
    from arm_analysis.tuning.sheets import Trial
    from arm_controller.gains import Gains
    from arm_description import ArmModel

commands = typer.Typer()
servo = typer.Typer(help="Try a position loop on the bench.", no_args_is_help=True)
commands.add_typer(servo, name="servo", rich_help_panel="Analysis")

Joint = Annotated[str, typer.Option(metavar="NAME", help="The joint's name, or its number from 1.")]
Output = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="FILE", help="The plots; servo-TRIAL.html if left out."),
]
Csv = Annotated[str | None, typer.Option(metavar="FILE", help="The numbers, in mm and degrees.")]


def _trial(trial: "Trial", usual: float, meaning: str) -> Callable[..., None]:
    """The four trials differ only in what their size is."""

    def command(
        arm: Arm = DEFAULT_ARM,
        joint: Joint = "1",
        size: Annotated[float, typer.Option(metavar="N", help=meaning)] = usual,
        loop: options.Loop = None,
        gains: options.Gains = None,
        payload: Annotated[float, typer.Option(metavar="KG", min=0, help="In the tool.")] = 0.0,
        at: Annotated[
            str | None,
            typer.Option(
                metavar="A,B,...", help="The joints, in mm and degrees; home if left out."
            ),
        ] = None,
        feed_forward: options.FeedForward = None,
        shaping: Annotated[
            float, typer.Option(metavar="HZ", help="Shape a step or a ramp against this ringing.")
        ] = 0.0,
        output: Output = None,
        csv: Csv = None,
        base: Base = None,
        tip: Tip = None,
        prefix: Prefix = "",
        arg: XacroArgs = None,
    ) -> None:
        from arm_analysis.report.servo import render_trial
        from arm_analysis.tuning import Bench
        from arm_analysis.tuning.sheets import run_trial
        from arm_controller.feed_forward import parse_terms

        model = options.load(arm, base, tip, prefix, arg)
        index, (loop, chosen) = _joint(model, joint), _gains(model, loop, gains)
        bench = Bench(model, joint_positions(model, at, "--at"), payload)
        bench.load(loop, chosen)
        bench.set_feed_forward(shaping=shaping, **parse_terms(feed_forward))
        sheet = run_trial(bench, trial, index, size)
        setup = f"{arm} with {payload:g} kg, under the {loop} loop."
        print(f"{sheet.title}: {setup}", columns([*sheet.figures.items()], "<<"), sep="\n")
        _write(
            output or f"servo-{trial}.html", render_trial(model, setup, sheet), csv, sheet.columns
        )

    return command


servo.command("step", help="Step one joint's command: rise, settling and overshoot.")(
    _trial("step", 1.0, "The step, in mm or degrees.")
)
servo.command("ramp", help="Run one joint at a steady speed: its following error.")(
    _trial("ramp", 25.0, "The speed, in per cent of the joint's limit.")
)
servo.command("load", help="Push on one joint at rest: how far it gives way.")(
    _trial("load", 50.0, "The load, in per cent of the joint's rated torque.")
)
servo.command("bode", help="Shake one joint with sines: its frequency response and margins.")(
    _trial("bode", 0.5, "The sines' speed, in per cent of the joint's limit.")
)


@servo.command()
def surface(
    arm: Arm = DEFAULT_ARM,
    joint: Joint = "1",
    loop: options.Loop = None,
    gains: options.Gains = None,
    sets: Annotated[
        int | None, typer.Option(metavar="N", help="A textbook system with 3 to 9 sets instead.")
    ] = None,
    shape: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of those: triangle, trapezoid or gaussian.")
    ] = None,
    fis: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the joint's system, for MATLAB.")
    ] = None,
    output: Output = None,
    csv: Csv = None,
    base: Base = None,
    tip: Tip = None,
    prefix: Prefix = "",
    arg: XacroArgs = None,
) -> None:
    """Show a loop's sets, its rules and its control surface."""
    import numpy as np

    from arm_analysis.report.servo import render_surface, rule_tables
    from arm_analysis.tuning import control_surface
    from arm_analysis.tuning.sheets import JointUnits, in_joint_units
    from arm_controller.dsp.loops.surfaces import rule_loop
    from arm_controller.fuzzy import write_fis
    from arm_controller.gains.values import changed_gains

    model = options.load(arm, base, tip, prefix, arg)
    index, (loop, chosen) = _joint(model, joint), _gains(model, loop, gains)
    if sets is not None or shape:
        system = rule_loop(loop).textbook(
            7 if sets is None else sets, (shape or "triangle").lower()
        )
        chosen = changed_gains(chosen, {"fis": system})
    if fis:
        write_fis(fis, rule_loop(loop).systems(chosen)[index])
        print(f"Wrote {fis}")
    units = JointUnits.of(model, index)
    found = in_joint_units(control_surface(model, index, loop, chosen), units)
    print(title := f"The {loop} loop on {model.joint_names[index]} of {arm}")
    for rows in rule_tables(found.system) if found.system else ():
        print(columns(rows))
    error, rate = np.meshgrid(found.error, found.rate, indexing="ij")
    numbers = {"error": error, "rate": rate, **found.outputs}
    _write(output or "servo-surface.html", render_surface(title, found, units), csv, numbers)


def _joint(model: "ArmModel", typed: str) -> int:
    from arm_description.errors import ArmError, suggest

    for i, name in enumerate(model.joint_names):
        if typed in (name, name.removeprefix(model.prefix)):
            return i
    if typed in (numbers := [str(i + 1) for i in range(len(model.joint_names))]):
        return numbers.index(typed)
    raise ArmError(f"there is no joint {typed!r:.60}; {suggest(typed, model.joint_names)}")


def _gains(model: "ArmModel", loop: str | None, file: str | None) -> tuple[str, "Gains"]:
    """With no loop named, it is the file's first."""
    from arm_controller.gains import load_gains

    loaded = load_gains(model, file or {loop or "fuzzy": {}}, loop)
    loop = loop or next(iter(loaded))
    return loop, loaded[loop]


def _write(output: str, page: str, csv: str | None, numbers: Mapping[str, Any]) -> None:
    with writing(output) as file:
        file.write(page)
    if csv:
        rows = zip(*(column.ravel() for column in numbers.values()), strict=True)
        with writing(csv) as file:
            writer = csv_module.writer(file)
            writer.writerows([numbers, *([f"{value:.9g}" for value in row] for row in rows)])
    print(f"Wrote {output}" + (f" and {csv}" if csv else ""))
