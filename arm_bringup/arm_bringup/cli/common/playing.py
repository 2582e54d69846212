"""`arm run`: play a program with progress, and say how it went."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace

from arm_analysis import Recorder, Summary
from arm_analysis.runs.csv_file import CsvWriter
from arm_analysis.witness import Witness
from arm_bringup.cli.common.output import progress_bar, writing
from arm_controller import Arm, FaultError, Job, StoppedError, Telemetry
from arm_controller.ipc.scripts.program_run import needs_approach
from arm_description.cell.state import CellState
from arm_description.errors import ArmError
from arm_motion import Planner
from arm_motion.programs import Playback, Program, plan_program
from arm_motion.programs.verdict import has_moves, not_checked
from arm_motion.programs.wording import title_of

_LAST_TICKS = 2.0  # s that they may take to come over ROS
_MOST_ROWS = 20


def play(
    arm: Arm,
    program: Program,
    cycles: int,
    first_step: str | None,
    live: bool,
    csv: str | None,
    record: tuple[str | None, str | None] | None,
) -> None:
    """`record` is the database and the run's name. A run that is stopped still leaves its CSV."""
    if not live:
        _refuse_endless_waits(program, arm.cell.state)
    if has_moves(program) and needs_approach(arm.model, arm.status.command):
        print("note: the first move is slow, as the arm is not at home")
    summary, witness = Summary(arm.model), Witness.of(arm)
    with ExitStack() as stack:
        sinks: list[Callable[[Telemetry], object]] = [summary, _print_messages]
        if csv:
            sinks.append(CsvWriter(stack.enter_context(writing(csv)), arm.model))
        recorder = stack.enter_context(Recorder(arm, record[0], name=record[1])) if record else None
        feed = _Feed(arm, sinks)
        with progress_bar("checking") as show:
            job = arm.run(program, cycles=cycles, first_step=first_step, wait=False)
            _follow(arm, job, feed, lambda done, step: show(done, cycles, f"step {step}"))
        with suppress(StoppedError):
            job.wait()
    try:
        outcome = job.wait()
    except FaultError as error:
        raise ArmError(f"{error}. {error.fault.remedy}") from None
    for note in outcome.notes:
        print(f"note: {note}")
    each = f" for each of {cycles} cycles" if cycles > 1 else ""
    print(f"{program.name} is done: cycle time {outcome.duration / cycles:.2f} s{each}")
    loads = summary.rms_torque / summary.rated_torque
    print(
        f"The tool was within {1000 * summary.peak_path_error:.2f} mm of its command. "
        f"{arm.model.joint_names[loads.argmax()]} worked hardest, "
        f"at {100 * loads.max():.0f} % of its rated torque."
    )
    if witness:
        print(*witness.sentences(), sep="\n")
    if skipped := not_checked(arm.model, program):
        print(skipped)
    if recorder and recorder.runs:
        print(f"Recorded as run {recorder.runs[0]}. For its curves: arm report {recorder.runs[0]}")


def _print_messages(ticks: Telemetry) -> None:
    for event in ticks.events:
        if event.kind == "message":
            print(event.text, flush=True)


class _Feed:
    """Hands the ticks on from this thread, so that a slow disk cannot hold the controller up."""

    def __init__(self, arm: Arm, sinks: list[Callable[[Telemetry], object]]) -> None:
        self._sinks, self._began = sinks, arm.status.time
        self._batches: deque[Telemetry] = deque()
        self.ended = threading.Event()
        arm.watch(self._take)

    def _take(self, batch: Telemetry) -> None:
        if not self.ended.is_set():
            self._batches.append(batch)
        if any(event.kind == "end" for event in batch.events):
            self.ended.set()

    def drain(self) -> None:
        if batches := [self._batches.popleft() for _ in range(len(self._batches))]:
            ticks = Telemetry.join(batches)
            for sink in self._sinks:
                sink(replace(ticks, time=ticks.time - self._began))


def _follow(arm: Arm, job: Job, feed: _Feed, show: Callable[[float, str], object]) -> None:
    while not job.done:
        try:
            with suppress(TimeoutError, ArmError):
                job.wait(0.25)
            feed.drain()
            if (now := arm.status.activity) and now.step:
                show(now.cycle - 1 + now.progress, now.step)
        except KeyboardInterrupt:
            job.cancel()
    if isinstance(job.future.exception(), StoppedError | None):
        feed.ended.wait(_LAST_TICKS)
    feed.drain()


def shares_of(program: Program, playback: Playback) -> list[list[str]]:
    """A table of the steps that take longest, in their order."""
    shares, total = playback.shares, playback.cycle_time
    longest = set(sorted(shares, key=shares.__getitem__)[-_MOST_ROWS:])
    rows = [(s.number, title_of(s), shares[s]) for s in program.steps if s in longest and shares[s]]
    if len(shares) > len(longest):
        rest = total - sum(shares[step] for step in longest)
        rows.append(("", f"{len(shares) - len(longest)} more", rest))
    figures = (
        [number, title, f"{t:.2f} s", f"{100 * t / total:.0f} %"] for number, title, t in rows
    )
    return [["step", "", "time", "share"], *figures]


def _refuse_endless_waits(program: Program, state: CellState) -> None:
    """Offline there is nobody to switch an input, so only the cell can."""
    driven = {s.line for s in state.cell.signals.values() if s.driven}
    waits = [s for s in program.steps if s.kind == "wait_input" and s.value.timeout is None]
    for step in waits:
        signal = state.cell.signals.get(step.value.signal)
        if step.value.value and (signal.line if signal else step.value.number) not in {
            *driven,
            None,
        }:
            raise ArmError(
                f"{program.name}:{step.line}: {step} would wait for ever, as nothing switches "
                "an input offline; give it a timeout, or run it with --live"
            )
    if waits and driven:  # the dry run says so if the cell never does
        plan_program(program, Planner(state.cell))
