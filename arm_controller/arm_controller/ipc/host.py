"""The requests that the host takes, from any thread. `Arm` documents them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module

from numpy.typing import ArrayLike

from arm_controller.backend import Order, RunOptions, Variable, require_cycles
from arm_controller.checks import require_between, require_timeout
from arm_controller.dsp.loops import BUILT_IN
from arm_controller.errors import RefusedError, StoppedError
from arm_controller.feed_forward import FeedForward
from arm_controller.gains import Gains, GainsSource, default_gains, load_gains
from arm_controller.gains.values import behind_a_lag, changed_gains, for_the_dsp
from arm_controller.hardware import find_driver
from arm_controller.ipc.executive import Executive, Script
from arm_controller.ipc.following import Following, Goal, warm_up
from arm_controller.ipc.runners import Runner
from arm_controller.ipc.scripts.feeding_forward import set_feed_forward
from arm_controller.ipc.scripts.injection import inject
from arm_controller.ipc.scripts.jogging import Jogging
from arm_controller.ipc.scripts.leases import Leases
from arm_controller.ipc.scripts.orders import Orders
from arm_controller.ipc.scripts.playback import Unparsed, play_moves
from arm_controller.ipc.scripts.program_run import ProgramRun
from arm_controller.ipc.scripts.tool import Tool
from arm_controller.ipc.workcell import Workcell
from arm_controller.job import Job, ended
from arm_controller.link.buttons import Panel, Presses
from arm_controller.status import Activity, Status, health_of
from arm_controller.telemetry import Sink
from arm_description.cell.bodies import Body
from arm_description.cell.model import Cell
from arm_description.cell.reading import revise_cell
from arm_description.cell.state import CellState
from arm_kinematics import Box
from arm_motion import JointJog, Move, Planner, ToolJog
from arm_motion.cell.pile import load_shapes
from arm_motion.programs import Program


class Host:
    """A `Backend` in this process."""

    def __init__(self, cell: Cell, runner: Runner, gains: GainsSource, loop: str) -> None:
        model, planner = cell.arm, Planner(cell)
        self.model, self.runner, self.realtime = model, runner, runner.realtime
        load_shapes(cell)
        self._loop, self._loading_loop = "", False
        self._closed = False
        #: How many of the relay's stops no request that is still on its way here can predate.
        self.relayed_stops = 0
        if self.realtime:  # while the DSP's process loads its own
            self._warm_up(planner)
        runner.await_dsp()
        self.executive = Executive(model, runner)
        card = self.executive.card
        self._as_seen = behind_a_lag(model, card.period + card.delay)
        self._gains = load_gains(self._as_seen, gains, loop)
        hardware = runner.firmware.hardware
        self.driver_has_cell = card.simulated and find_driver(hardware).simulates_cell
        self._workcell = Workcell(self.executive, planner, hardware == "fake", self.driver_has_cell)
        self.executive.spawn(self._workcell.script())
        self._tool = Tool(self.executive, self._workcell)
        self._buttons, self._orders = card.buttons, Orders(self.executive)
        self._leases = Leases(self.executive)
        self.executive.spawn(self._leases.script())
        self.following = Following(self.executive)
        self._jogging = Jogging(self.executive, lambda: self.planner)
        self.executive.cycle()
        runner.start(self.executive.cycle)

    @property
    def planner(self) -> Planner:
        """For the cell as it stands."""
        with self.executive.lock:
            return self._workcell.planner

    @contextmanager
    def request(self) -> Iterator[Executive]:
        """Hold the cycle off while a job is started, then give that job its first step."""
        with self.executive.lock:
            if self._closed:
                raise RefusedError("the controller is closed")
            self.executive.obey_stop()
            yield self.executive
            self.executive.step()

    def status(self) -> Status:
        executive, card = self.executive, self.executive.card
        with executive.lock:
            sample, joints = card.sample, card.joints
            return Status(
                time=card.time,
                state=executive.state,
                fault=executive.monitor.fault,
                activity=executive.activity,
                referenced=bool(sample["referenced"]),
                position=joints["position"].copy(),
                velocity=executive.monitor.velocity(),
                torque=joints["torque"].copy(),
                command=joints["command"].copy(),
                command_velocity=joints["command_velocity"].copy(),
                gripper_position=float(sample["gripper_position"]),
                gripper_velocity=float(sample["gripper_velocity"]),
                gripper_effort=float(sample["gripper_effort"]),
                inputs=self._tool.inputs,
                outputs=self._tool.outputs,
                override=executive.override,
                loop=self._loop,
                hardware=self.runner.firmware.hardware,
                payload=executive.monitor.payload,
                jog_blocked=self._jogging.blocked,
                health=health_of(self.model, card.health),
            )

    def order(self, order: Order) -> Job:
        if order in Presses._fields:
            self._buttons.press(Panel.HOST, order)
        return self.obey(order, self._buttons.presses)

    def obey(self, order: Order, after: Presses) -> Job:
        """An order that came `after` so many stops. A stop's own button is already pressed."""
        with self.request() as executive:
            return executive.answered(self._orders.give(order, after))

    def follow(self, goal: Goal) -> Job:
        """Follow a client's joint trajectory, in place of any other."""
        stops = self._stops_so_far()
        route = self.following.check(goal)
        with self._request_motion(stops):
            self._jogging.make_way("trajectory")
            return self.following.start(route)

    def stop_following(self) -> None:
        with self.request() as executive:
            if executive.source == "trajectory":
                executive.halt(StoppedError("the arm was stopped"))

    def move(self, moves: Sequence[Move]) -> Job:
        return self._own(Activity("move"), play_moves(self.executive, self._workcell, moves))

    def run(self, program: Program | Unparsed, options: RunOptions) -> Job:
        """Text is parsed as part of the job: beside the cycle, and with the arm at rest."""
        run = ProgramRun(self.executive, self._tool, self._workcell, program, options)
        return self._own(Activity("program", program.name), run.script(), run)

    def set_cycles(self, cycles: int) -> Job:
        require_cycles(cycles)
        return self._change(lambda: self._orders.set_cycles(cycles))

    def jog(self, command: JointJog | ToolJog | None) -> Job:
        with self._request_motion(self._stops_so_far()) if command else self.request():
            return self._jogging.command(command)

    def grip(self, position: float, effort: float | None) -> Job:
        with self._request_motion(self._stops_so_far()) as executive:
            job = executive.spawn(self._tool.grip(position, effort), moves=True).job
            job.accept()
            return job

    def keep_alive(self, timeout: float | None, client: str = "") -> None:
        require_timeout(timeout)
        self._leases.renew(client, timeout)

    def set_override(self, share: float) -> Job:
        require_between("the override", share, 0.0, 1.0)
        with self.request() as executive:
            if share != executive.override:
                executive.override = float(share)
                executive.monitor.note("override", f"{share:g}")
            return ended()

    def set_output(self, line: int, value: bool) -> Job:
        return self._apply(lambda: self._tool.set_output(line, value))

    def set_payload(self, mass: float) -> Job:
        return self._apply(lambda: self._tool.set_payload(mass))

    def obstacles(self) -> tuple[Box, ...]:
        return self._workcell.boxes

    def set_obstacles(self, boxes: Sequence[Box]) -> Job:
        return self._change(lambda: self._workcell.set_boxes(boxes))

    def cell_state(self) -> CellState:
        with self.executive.lock:
            return self._workcell.now.state()

    def set_cell(self, text: str, name: str) -> Job:
        """The file is read as a part of the job, beside the cycle."""

        def prepare() -> Cell:
            cell = revise_cell(self._workcell.cell, text, name)
            planner.in_cell(CellState.at_start(cell))  # so that its meshes are loaded
            load_shapes(cell)
            return cell

        def script() -> Script:
            self._workcell.restart((yield from self.executive.compute(prepare)))
            return None

        planner = self.planner
        return self._apply(script)

    def reset_cell(self) -> Job:
        return self._change(lambda: self._workcell.restart(self._workcell.cell))

    def force_input(self, name: str, value: bool | None) -> Job:
        return self._change(lambda: self._workcell.force(name, value))

    def set_added(self, bodies: Sequence[Body]) -> Job:
        """Replace what MoveIt's scene has beside the cell's own things."""
        self.planner.collisions.among((), bodies)  # loads their meshes, with no lock held
        load_shapes(self._workcell.cell, bodies)
        return self._change(lambda: self._workcell.set_added(bodies))

    def variables(self) -> dict[str, Variable]:
        run = self._orders.program
        return run.variables if run else {}

    def gains(self, loop: str) -> Gains:
        gains = self._gains.get(loop) or default_gains(self._as_seen, loop)
        return {name: value.copy() for name, value in gains.items()}

    def set_loop(self, loop: str, gains: Mapping[str, ArrayLike]) -> Job:
        wanted = changed_gains(self.gains(loop), gains)
        sent = for_the_dsp(loop, wanted)
        return self._apply(lambda: self._load_loop(loop, wanted, sent))

    def feed_forward(self) -> FeedForward:
        return FeedForward.of(*self.executive.card.sample[["feed_forward", "shaping"]].item())

    def set_feed_forward(self, terms: Mapping[str, bool], shaping: float | None) -> Job:
        return self._apply(lambda: set_feed_forward(self.executive, terms, shaping))

    def inject(self, kind: str, target: str, value: float | None, duration: float | None) -> Job:
        return self._apply(lambda: inject(self.executive, kind, target, value, duration))

    def watch(self, sink: Sink) -> Callable[[], None]:
        monitor = self.executive.monitor

        def unwatch() -> None:
            with self.executive.lock:
                monitor.sinks = tuple(other for other in monitor.sinks if other is not sink)

        with self.executive.lock:
            monitor.sinks += (sink,)
        return unwatch

    def sleep(self, seconds: float) -> None:
        self.runner.sleep(seconds)

    def close(self) -> None:
        with self.executive.lock:
            if self._closed:
                return
            self._closed = self.executive.closing = True
            self.executive.halt(StoppedError("the controller was closed"))
        self.runner.close()
        with self.executive.lock:
            self.executive.abandon(StoppedError("the controller was closed"))

    def _warm_up(self, planner: Planner) -> None:
        """Load or compile every kernel. A compiler beside a moving arm would starve the cycle."""
        for loop in BUILT_IN:
            for_the_dsp(loop, default_gains(self.model, loop))
        warm_up(self.model)
        for module in ("arm_motion.programs.composing", "arm_description.cell.crowding"):
            import_module(module)
        if not self.runner.dsp_has_ended():  # or the user should hear why, before the long wait
            planner.warm_up()

    def _apply(self, setting: Callable[[], Script]) -> Job:
        with self.request() as executive:
            return executive.answered(executive.spawn(setting()).job)

    def _change(self, change: Callable[[], None]) -> Job:
        with self.request():
            change()
            return ended()

    def _stops_so_far(self) -> int:
        return self._buttons.total(Panel.HOST) + self.relayed_stops

    @contextmanager
    def _request_motion(self, stops: int) -> Iterator[Executive]:
        """A motion never begins once a stop has overtaken it. `stops` came before it."""
        with self.request() as executive:
            if stops != sum(map(self._buttons.total, Panel)):
                executive.require_ready()
                raise StoppedError("the arm was stopped before this began")
            yield executive

    def _own(self, activity: Activity, script: Script, run: ProgramRun | None = None) -> Job:
        with self._request_motion(self._stops_so_far()) as executive:
            self._jogging.make_way(activity.source)
            job = executive.own(activity, script).job
            self._orders.program = run or self._orders.program
            if executive.stepping:  # a callback that waited for the checks would block them
                job.accept()
            return job

    def _load_loop(self, loop: str, gains: Gains, sent: Gains) -> Script:
        executive = self.executive
        yield from executive.until(lambda: not self._loading_loop)
        self._loading_loop = True
        try:
            yield from executive.answer(executive.card.send_gains(loop, sent))
        finally:
            self._loading_loop = False
        self._loop, self._gains[loop] = loop, gains
        executive.monitor.note("loop", loop)
        return None
