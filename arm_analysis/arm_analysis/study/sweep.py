"""Runs a program on every combination of one or two design variables."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from arm_analysis.parallel import Progress, on_all_cores
from arm_analysis.study.layout import Layout
from arm_analysis.study.variables import Design, Variable
from arm_analysis.summary import Summary
from arm_controller import Arm, Telemetry
from arm_description.cell.model import Cell, as_cell
from arm_description.errors import ArmError
from arm_description.model import ArmModel, Array
from arm_motion import Planner
from arm_motion.programs import Program, parse_program, plan_program

MAX_DESIGNS = 400
_SAME_TIME = 1.01
_SATURATED = 0.99  # of a drive's peak torque


@dataclass(frozen=True, eq=False)
class Trial:
    """One design. One that could not finish the program has only its `failure`."""

    values: tuple[float, ...]
    failure: str  # why it cannot do the job; empty if it can
    cycle_time: float = 0.0
    path_error: float = 0.0
    load: Array = field(default_factory=lambda: np.zeros(0))  # each joint's RMS torque over rated
    peak: Array = field(default_factory=lambda: np.zeros(0))  # and its peak over the drive's


@dataclass(frozen=True)
class Sweep:
    program: str
    joint_names: tuple[str, ...]
    variables: tuple[Variable, ...]
    trials: tuple[Trial, ...]

    @property
    def best(self) -> Trial | None:
        """Of those within 1 % of the shortest cycle time, the one whose motors run coolest."""
        able = [each for each in self.trials if not each.failure]
        shortest = min((each.cycle_time for each in able), default=0.0)
        quick = (each for each in able if each.cycle_time <= _SAME_TIME * shortest)
        return min(quick, key=lambda each: float(each.load @ each.load), default=None)

    @property
    def joint_of_interest(self) -> int:
        """The one whose drive is varied, or else the one that works hardest."""
        for variable in self.variables:
            joint, _, what = variable.name.rpartition(".")
            if joint and what in ("gear", "rated_torque"):
                return self.joint_names.index(joint)
        loads = [each.load for each in self.trials if len(each.load)]
        return int(np.max(loads, axis=0).argmax()) if loads else 0

    def table(self) -> list[list[str]]:
        j = self.joint_of_interest
        name = self.joint_names[j]
        rows = [[*(each.name for each in self.variables), "cycle time", "path error"]]
        rows[0] += [f"{name} RMS", f"{name} peak", "can it do the job?"]
        for each in self.trials:
            figures = [""] * 4
            if len(each.load):
                figures = [f"{each.cycle_time:.2f} s", f"{1000 * each.path_error:.2f} mm"]
                figures += [f"{100 * each.load[j]:.0f} %", f"{100 * each.peak[j]:.0f} %"]
            verdict = (
                f"no: {each.failure}" if each.failure else "yes" + ", best" * (each is self.best)
            )
            rows.append([*(f"{value:g}" for value in each.values), *figures, verdict])
        return rows

    def verdict(self) -> str:
        if self.best is None:
            return "No design can do the job."
        able = sum(not each.failure for each in self.trials)
        best = " and ".join(
            f"{v.name} = {x:g}" for v, x in zip(self.variables, self.best.values, strict=True)
        )
        return (
            f"{able} of {len(self.trials)} designs can do the job. Of the quickest, "
            f"the one with the coolest motors has {best}."
        )


def sweep(
    model: ArmModel | Cell,
    program: Program,
    variables: Sequence[Variable],
    *,
    tolerance: float = 0.001,
    time_limit: float = 300.0,
    progress: Progress | None = None,
) -> Sweep:
    """A design can do the job if it ends the program within `time_limit` seconds with no fault, no
    motor above its rated RMS torque or at its peak, and the tool always within `tolerance` metres
    of its command."""
    cell = as_cell(model)
    if len({each.name for each in variables}) != len(variables) or len(variables) not in (1, 2):
        raise ArmError("a sweep takes one variable, or two different ones")
    for variable in variables:
        variable.check(cell, program)
    waits = [step for step in program.steps if step.kind == "wait_input"]
    if waits and not any(signal.driven for signal in cell.signals.values()):
        cause = "a study has no inputs to wait for, unless a cell drives them"
        raise ArmError(f"{program.name}:{waits[0].line}: {cause}")
    grid = list(itertools.product(*(each.values for each in variables)))
    if len(grid) > MAX_DESIGNS:
        raise ArmError(f"that makes {len(grid)} designs, and the limit is {MAX_DESIGNS}")
    names = [each.name for each in variables]
    source = program.text, program.name, program.path
    cases = [(cell, source, names, values, tolerance, time_limit) for values in grid]
    trials = on_all_cores(_try, cases, progress)
    return Sweep(program.name, cell.arm.joint_names, tuple(variables), tuple(trials))


def _try(
    cell: Cell,
    source: tuple[str, str, Path | None],
    variables: Sequence[str],
    values: tuple[float, ...],
    tolerance: float,
    time_limit: float,
) -> Trial:
    model, name = cell.arm, source[1]
    design = Design(model, parse_program(*source), layout=Layout.of(cell))
    for variable, value in zip(variables, values, strict=True):
        design = design.changed(variable, value)
    batches: list[Telemetry] = []
    endless = Trial(values, f"the program has not ended after {time_limit:g} s")
    try:
        cell, program = design.cell, design.program
        if (
            program.may_not_end
            and not plan_program(program, Planner(cell), longest=time_limit).ended
        ):
            return endless  # which a dry run finds far sooner
        with Arm.simulated(cell) as arm:
            summary = Summary(arm.model)
            arm.set_payload(design.payload)
            arm.set_override(design.speed)
            arm.sleep(0.2)
            if fault := arm.status.fault:
                return Trial(values, fault.message)
            arm.cell.reset()  # or its belts would have had a head start
            arm.watch(batches.append)
            job = arm.run(program, approach=False, wait=False)
            deadline = arm.status.time + time_limit
            while batches or not job.done:
                if not job.done and arm.status.time > deadline:
                    return endless
                arm.sleep(0.0 if job.done else 0.1)
                summary(Telemetry.join(batches))
                batches.clear()
            cycle_time = job.wait().duration
    except ArmError as error:
        return Trial(values, str(error).removeprefix(f"{name}:").lstrip("0123456789: "))

    load = summary.rms_torque / summary.rated_torque
    peak = summary.peak_torque / summary.torque_limit
    failure = ""
    if load.max() > 1:
        failure = (
            f"{model.joint_names[load.argmax()]} is at {100 * load.max():.0f} % of its rated torque"
        )
    elif peak.max() >= _SATURATED:
        failure = f"{model.joint_names[peak.argmax()]} runs out of torque"
    elif summary.peak_path_error > tolerance:
        failure = f"the tool strays more than {1000 * tolerance:g} mm, the --tolerance"
    return Trial(values, failure, cycle_time, summary.peak_path_error, load, peak)
