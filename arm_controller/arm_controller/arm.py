"""The one class that commands an arm: in lockstep, in real time, or over ROS."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from os import PathLike, fspath
from threading import get_ident
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from arm_controller.backend import Backend, RunOptions, Variable
from arm_controller.checks import digital_line, gripper_of, level, require_between
from arm_controller.errors import RefusedError
from arm_controller.feed_forward import FeedForward
from arm_controller.job import Job
from arm_controller.live_cell import LiveCell
from arm_controller.status import Status
from arm_controller.telemetry import Sink
from arm_description.model import ArmModel, Array
from arm_motion import moves
from arm_motion.moves import JointJog, Move, Target, ToolJog

if TYPE_CHECKING:
    from arm_controller.dsp.settings import SafetyLimits
    from arm_controller.gains import GainsSource
    from arm_description import Cell
    from arm_kinematics import Box, Kinematics
    from arm_motion.programs import Program

Place = Target | ArrayLike  # joints, a (4, 4) pose, or a `Target`
File = str | PathLike[str]


class Arm:
    """An arm and its controller. Make one with `simulated` or `connect`, in a `with` statement.

    Units are metres, radians and seconds. Motions return their `Job` once it is done, or with
    `wait=False` once it is checked and under way: the call itself raises any refusal. One source
    at a time owns motion, and a second is refused.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._stops = 0
        self._jogged_by: int | None = None  # a thread
        self.model = backend.model
        #: What stands round the arm: its parts, signals, frames and tools.
        self.cell = LiveCell(backend)
        #: Whether time passes by the clock. In lockstep it passes only while a call waits.
        self.realtime = backend.realtime

    @classmethod
    def simulated(
        cls,
        arm: "Cell | ArmModel | File" = "industrial6",
        *,
        realtime: bool = False,
        loop: str = "fuzzy",
        gains: "GainsSource | None" = None,
        hardware: str = "fake",
        hardware_settings: File | None = None,
        limits: "SafetyLimits | None" = None,
    ) -> "Arm":
        """A controller of this process's own, with no ROS. Fake hardware starts enabled, at home.

        Args:
            arm: An arm or a cell: its model, its file, or a bundled one's name.
            realtime: Run the DSP in a process of its own, by the clock. Otherwise time passes only
                while a call waits, as fast as it can, and every run is the same.
            gains: A file from `arm tune`, or the gains that differ under each loop's name.
            limits: The thresholds at which the DSP trips.
        """
        from arm_controller.ipc import start_host

        host = start_host(
            arm,
            realtime=realtime,
            loop=loop,
            gains=gains,
            hardware=hardware,
            hardware_settings=hardware_settings,
            limits=limits,
        )
        return cls(host)

    @classmethod
    def connect(cls, namespace: str = "", *, timeout: float = 10.0) -> "Arm":
        """The controller that `arm up` or `arm.launch.py` runs in a ROS namespace."""
        try:
            from arm_controller.ros.client.backend import connect
        except ModuleNotFoundError as error:
            raise RefusedError(
                f"this needs the ROS environment, and there is no {error.name}: run the script "
                "as `arm exec python SCRIPT`, or source your workspace"
            ) from None

        return cls(connect(namespace, timeout))

    def close(self) -> None:
        """Stop any motion that this object began, and let go of the controller."""
        self._backend.close()

    def __enter__(self) -> "Arm":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Looking

    @property
    def status(self) -> Status:
        """The state, any fault, what is running, and every reading."""
        return self._backend.status()

    @property
    def joints(self) -> Array:
        """The joint positions, from the encoders."""
        return self.status.position

    @property
    def pose(self) -> Array:
        """The (4, 4) pose of the tip in the base, from the encoders."""
        return self.kinematics.fk(self.joints)

    @cached_property
    def kinematics(self) -> "Kinematics":
        from arm_kinematics import Kinematics

        return Kinematics(self.model)

    def watch(self, sink: Sink) -> Callable[[], None]:
        """Give `sink` all `Telemetry` from now on, until the function returned is called."""
        return self._backend.watch(sink)

    def sleep(self, seconds: float) -> None:
        """Let time pass on the arm's clock."""
        require_between("the time to sleep", seconds, 0.0, 1e9)
        self._backend.sleep(seconds)

    # Moving. `options` are those of the move's class in arm_motion.

    def move(self, *sequence: Move, wait: bool = True) -> Job:
        """Check and plan all of these moves, then make them, blending where they ask for it."""
        return self._begin(lambda: self._backend.move(sequence), wait)

    def move_joint(
        self, to: Place, speed: float = 1.0, *, wait: bool = True, **options: Any
    ) -> Job:
        """Go straight in joint space, at a share of the joints' speed limits."""
        return self.move(moves.JointMove(to, speed, **options), wait=wait)

    def move_via(
        self, points: Sequence[Place], speed: float = 1.0, *, wait: bool = True, **options: Any
    ) -> Job:
        """Follow a curve in joint space, at a share of the joints' speed limits."""
        return self.move(moves.ViaMove(points, speed, **options), wait=wait)

    def move_free(self, to: Place, speed: float = 1.0, *, wait: bool = True, **options: Any) -> Job:
        """Find a way round whatever is in between, and take it at a share of the joints' limits."""
        return self.move(moves.FreeMove(to, speed, **options), wait=wait)

    def move_line(
        self, to: Place, speed: float = 0.25, *, wait: bool = True, **options: Any
    ) -> Job:
        """Take the tool along a straight line, at `speed` m/s."""
        return self.move(moves.LineMove(to, speed, **options), wait=wait)

    def move_arc(
        self, via: Place, to: Place, speed: float = 0.25, *, wait: bool = True, **options: Any
    ) -> Job:
        """Take the tool along the circular arc through `via`."""
        return self.move(moves.ArcMove(via, to, speed, **options), wait=wait)

    def move_circle(
        self,
        centre: ArrayLike,
        axis: ArrayLike,
        angle: float,
        speed: float = 0.25,
        *,
        wait: bool = True,
        **options: Any,
    ) -> Job:
        """Take the tool round the `axis` through `centre`, by any `angle`."""
        return self.move(moves.CircleMove(centre, axis, angle, speed, **options), wait=wait)

    def move_spline(
        self, points: Sequence[Place], speed: float = 0.25, *, wait: bool = True, **options: Any
    ) -> Job:
        """Take the tool along a smooth curve through `points`."""
        return self.move(moves.SplineMove(points, speed, **options), wait=wait)

    def run(
        self,
        program: "Program | File",
        *,
        first_step: str | int | None = None,
        cycles: int = 1,
        single_step: bool = False,
        approach: bool = True,
        variables: Mapping[str, Any] | None = None,
        wait: bool = True,
    ) -> Job:
        """Check a program from where the arm is, as far as no signal decides, then play it.

        Args:
            program: Also a file, or the name of a bundled or a saved program.
            cycles: How often. With 0 it goes on until it is stopped.
            single_step: Pause after each step, until `run_on`. It needs `wait=False`.
            approach: Make the first move slowly, unless the arm stands at its home.
            variables: Other first values for some of the program's, as its file would have them.
        """
        from arm_motion.programs.composing import with_variables
        from arm_motion.programs.program import Program, find_program

        if single_step and wait:
            raise RefusedError("a single-stepped program waits for `resume`, so give wait=False")
        first = None if first_step is None else str(first_step)
        options = RunOptions(first, cycles, single_step, approach)

        def start() -> Job:
            loaded = program if isinstance(program, Program) else find_program(program)
            return self._backend.run(
                with_variables(loaded, variables) if variables else loaded, options
            )

        return self._begin(start, wait)

    def follow(self, drawing: File, *, wait: bool = True, **keys: Any) -> Job:
        """Trace a drawing. `keys` are those of a program's `follow`, in metres and radians."""
        from arm_motion.programs.composing import one_step

        program = one_step("follow", {"drawing": fspath(drawing), **keys})
        return self.run(program, approach=False, wait=wait)

    def search(
        self, to: ArrayLike, until: str | int, speed: float = 0.02, value: bool = True, **keys: Any
    ) -> Array | None:
        """Go along a line to a pose or a position, and stop when an input has a value.

        It returns the tool's pose in the base at that moment, or None if the input never came.
        `keys` are those of a program's `move_line`, in metres and radians.
        """
        from arm_motion.programs.composing import one_step

        guard = {"signal" if isinstance(until, str) else "number": until, "value": value}
        target = np.asarray(to) if np.ndim(to) == 2 else {"xyz": to}
        line: dict[str, Any] = {"to": target, "speed": speed, "until": guard, "keep": "found"}
        self.run(one_step("move_line", line | {"on_miss": []} | keys), approach=False)
        found = self.variables.get("found")
        return None if found is None else np.asarray(found)

    @property
    def variables(self) -> dict[str, Variable]:
        """Those of the program that is running, or ran last. A place is its pose in the base."""
        return self._backend.variables()

    def set_cycles(self, cycles: int) -> None:
        """Change how often the running program is played. It finishes the cycle that it is in."""
        self._backend.set_cycles(cycles).wait()

    def jog(self, command: JointJog | ToolJog | None) -> Job:
        """Obey `command` for 0.2 s, or for its step. Repeat it to keep going; None lets go.

        It returns at once. The job ends when the arm is at rest. The override does not slow a jog.
        Steps are made whole, one after another.
        """
        self._jogged_by = get_ident()
        return self._begin(lambda: self._backend.jog(command), wait=False)

    def grip(
        self,
        to: float | Literal["open", "close"],
        effort: float | None = None,
        *,
        wait: bool = True,
    ) -> Job:
        """Drive the gripper's joint until it arrives, or stalls on an object."""
        gripper = gripper_of(self.model)
        if isinstance(to, str):
            if to not in ("open", "close"):
                raise RefusedError(f"the gripper takes 'open', 'close' or a position, not {to!r}")
            to = gripper.open if to == "open" else gripper.closed
        return self._begin(partial(self._backend.grip, to, effort), wait)

    # The state machine. Each returns once it has taken full effect.

    def enable(self) -> None:
        """Switch the drives on where the arm stands, and open the brakes."""
        self._backend.order("enable").wait()

    def disable(self) -> None:
        """Stop on the path, close the brakes and switch the drives off."""
        self._backend.order("disable").wait()

    def stop(self) -> None:
        """Stop on the path, and end whatever was moving the arm or its fingers."""
        self._stops += 1
        self._backend.order("stop").wait()
        if self._jogged_by == get_ident():  # then its next jog is meant, and no key is stuck
            self._jogged_by = None
            self._backend.jog(None)

    def pause(self) -> None:
        """Stop on the path, to `resume` later. With nothing running it does nothing."""
        self._backend.order("pause").wait()

    def resume(self) -> None:
        """Go on from a pause. A program that was run with `single_step` goes on for one step."""
        self._backend.order("resume").wait()

    def step(self) -> None:
        """Have a paused program go on to the end of its step, and pause again."""
        self._backend.order("step").wait()

    def run_on(self) -> None:
        """As `resume`, but a single-stepped program stops pausing, and gets its blends back."""
        self._backend.order("run_on").wait()

    def estop(self) -> None:
        """Stop the drives at once, off the path if need be, and close the brakes. It latches."""
        self._stops += 1
        self._backend.order("estop").wait()

    def reset(self) -> None:
        """Clear a fault, an earlier emergency stop, and what was injected. It does not `enable`."""
        self._backend.order("reset").wait()

    def reference(self) -> None:
        """Have the driver run its homing, from the disabled state and back to it."""
        self._backend.order("reference").wait()

    def keep_alive(self, timeout: float | None) -> None:
        """Promise to call this again within `timeout` seconds. None takes the promise back.

        If the call does not come, the controller pauses the move or program that this object began.
        """
        self._backend.keep_alive(timeout)

    # Settings

    def set_override(self, share: float) -> None:
        """Run moves, programs and trajectories at this share of their speed, from 0 to 1."""
        self._backend.set_override(share).wait()

    def set_output(self, line: int | str, value: bool) -> None:
        """Switch one of the digital outputs: 0 to 31, or its name in the cell."""
        if isinstance(line, str) and self.cell.signals:
            self.cell.set(line, value)
        else:
            self._backend.set_output(digital_line(line), level(value)).wait()

    def set_payload(self, mass: float) -> None:
        """Say that the tool now carries `mass` kg."""
        self._backend.set_payload(mass).wait()

    @property
    def obstacles(self) -> tuple["Box", ...]:
        return self._backend.obstacles()

    def set_obstacles(self, boxes: Iterable["Box"]) -> None:
        """Replace the boxes that later moves, programs and jogs keep out of.

        It does not stop a motion that is under way. A running program heeds them once it has
        waited, gripped, begun a cycle or been paused; moves in a row are one motion.
        """
        self._backend.set_obstacles(tuple(boxes)).wait()

    @property
    def gains(self) -> dict[str, Array]:
        """Those of the position loop that is running."""
        return self._backend.gains(self.status.loop)

    def gains_of(self, loop: str) -> dict[str, Array]:
        """Those that a position loop has, or would have if it were switched on."""
        return self._backend.gains(loop)

    def set_loop(self, loop: str, gains: Mapping[str, Any] | None = None) -> None:
        """Change the position loop or some of its gains, with no bump, even in motion."""
        self._backend.set_loop(loop, gains or {}).wait()

    @property
    def feed_forward(self) -> FeedForward:
        return self._backend.feed_forward()

    def set_feed_forward(self, *, shaping: float | None = None, **terms: bool) -> None:
        """Switch `velocity`, `inertia`, `gravity` or `friction`; or, at rest, the shaping.

        `shaping` is the lowest frequency at which the arm rings, in Hz, or 0 for none.
        """
        self._backend.set_feed_forward(terms, shaping).wait()

    def inject(
        self,
        kind: str,
        target: str | int = "",
        value: float | None = None,
        duration: float | None = None,
    ) -> None:
        """Disturb the fake hardware or the link, for `duration` seconds or until `reset`.

        The kinds, with their target and value:

        - "block", "drive_alarm", "encoder_loss": a joint's name
        - "push": a joint's name, and a torque; by default more than its drive can hold. One that
          strong, with no duration, lets go when the arm trips.
        - "encoder_jump": a joint's name, and the false step
        - "dropped_frame", "repeated_frame", "corrupt_frame"; "stalled_host", by default for 1 s
        - "object": the gripper position at which the fingers meet it, as the value
        - "input": a digital line's number, and 0 or 1
        """
        self._backend.inject(kind, str(target), value, duration).wait()

    def _begin(self, start: Callable[[], Job], wait: bool) -> Job:
        stops = self._stops
        job = start()
        if stops != self._stops:  # by another thread, while this one was reading or sending
            job.cancel()
        if wait:
            job.wait()
        else:
            job.wait_until_accepted()
        return job
