"""The live cell, and its one owner. Every planner that the host uses comes from here."""

import math
from collections.abc import Sequence

import numpy as np

from arm_controller.errors import RefusedError
from arm_controller.ipc.executive import Executive, Script, Waiting
from arm_controller.link.codes import Command, Disturbance
from arm_description.cell.bodies import Body
from arm_description.cell.model import Cell, Part
from arm_description.model import SETPOINT_PERIOD, Array
from arm_kinematics import Box, Contact
from arm_motion import Planner
from arm_motion.cell import CellSimulation
from arm_motion.cell.simulation import Reading
from arm_motion.plan import Trajectory

_MOST_BEHIND = 1.0  # s, so that catching up is never long work


class Workcell:
    """Whoever calls a method holds the executive's lock.

    The cell is `simulated` here for the fake hardware. With a driver this only keeps account of it,
    and so it does where the driver has a simulation of its own, `in_driver`.
    """

    def __init__(
        self, executive: Executive, planner: Planner, simulated: bool, in_driver: bool
    ) -> None:
        self._in_driver = in_driver
        self._executive, self._card = executive, executive.card
        self._planner, self._simulated = planner, simulated
        self._simulation = CellSimulation(planner.state.cell, planner.kinematics, simulated)
        self._stated_payload = 0.0
        self._held: tuple[Part, ...] = ()  # as the hardware has been told
        self._finger_stop: float | None = None
        self._watchful = True

    @property
    def cell(self) -> Cell:
        return self._simulation.cell

    @property
    def now(self) -> CellSimulation:
        """The simulation, brought up to the card's latest sample."""
        card, sample = self._card, self._card.sample
        if card.time != self._simulation.now.time:
            joints = card.joints["position"].copy()
            at_rest = not card.joints["command_velocity"].any()
            others = sample[["gripper_position", "outputs", "inputs"]].item()
            self._simulation.observe(Reading(card.time, joints, at_rest, *others))
        return self._simulation

    @property
    def inputs(self) -> int:
        return self.now.inputs if self.cell.signals else int(self._card.sample["inputs"])

    @property
    def planner(self) -> Planner:
        """For the cell as it stands. It is the same one for as long as nothing is moved there."""
        if not (state := self.now.state()).is_like(self._planner.state):
            self._planner = self._planner.in_cell(state)
        return self._planner

    @property
    def boxes(self) -> tuple[Box, ...]:
        return tuple(self._planner.collisions.boxes)

    def first_contact(self, trajectory: Trajectory, since: float = 0.0) -> Contact | None:
        """What a trajectory would hit from that time on, in the cell as it stands."""
        rest = trajectory.sample(np.arange(since, trajectory.duration, SETPOINT_PERIOD))[0]
        hit = self.planner.collisions.first_contact(rest) if len(rest) else None
        return hit[1] if hit else None

    def set_boxes(self, boxes: Sequence[Box]) -> None:
        self._planner = self._planner.with_obstacles(boxes)

    def set_added(self, bodies: Sequence[Body]) -> None:
        self._simulation.added = tuple(bodies)

    def restart(self, cell: Cell) -> None:
        """Put this cell, as its file has it, in the place of the present one."""
        if source := self._executive.source:
            raise RefusedError(f"the arm is busy with a {source}; stop it before changing the cell")
        if self._in_driver:
            if cell.text != self.cell.text:
                raise RefusedError(
                    "the driver builds its cell as it starts; start it with this one"
                )
            self._card.send(Command.RESET_CELL)
        elif self._held and not self._simulated:
            raise RefusedError(f"the arm holds {self._held[0].name}; put it down first")
        added = self._simulation.added
        self._simulation = CellSimulation(cell, self._planner.kinematics, self._simulated)
        self._simulation.added, self._watchful = added, True

    def force(self, name: str, value: bool | None) -> None:
        self.cell.signal(name, "input")
        others = {key: each for key, each in self._simulation.forced.items() if key != name}
        self._simulation.forced = others if value is None else others | {name: bool(value)}

    def arrival(self, line: int, value: bool) -> Array | None:
        """If an input has come to a value: the joints at the first of the latest ticks with it."""
        now, count = self.now, len(self._card.joints)
        if now.input(line) != value:
            return None
        for tick in self._card.latest:
            joints = tick["joints"]["position"][:count].copy()
            if now.would_read(line, joints, int(tick["inputs"])) == value:
                return joints
        return now.now.joints

    def foresee_grip(self, target: float) -> Waiting[None]:
        """Find what the fingers will close on, and put that in the way of simulated ones."""
        if self.cell.parts or self.cell.conveyors:
            simulation, ahead = self.now, self.now.copy()
            simulation.expect((yield from self._executive.compute(lambda: ahead.pinch(target))))
            self._tell_the_hardware()

    def state_payload(self, mass: float) -> Waiting[None]:
        """A part that is held weighs what the cell says. This counts while none is."""
        if not self._held:
            centre = self._executive.model.payload_offset
            yield from self._executive.ask(Command.SET_PAYLOAD, value=mass, vector=centre)
            self._note_payload(mass)
        self._stated_payload = mass

    def script(self) -> Script:
        """Show the simulation whatever can change it. It catches up with the rest when asked."""
        card, last = self._card, None
        while True:
            seen = card.sample["outputs"], card.sample["gripper_position"]
            behind = card.time - self._simulation.now.time > _MOST_BEHIND
            if self._watchful or behind or seen != last or self._simulation.held != self._held:
                last, self._watchful = seen, self.now.watchful
                self._tell_the_hardware()
            yield

    def _tell_the_hardware(self) -> None:
        simulation, card = self._simulation, self._card
        if (held := simulation.held) != self._held:
            self._held, mass = held, sum(part.mass for part in held)
            centre = self._executive.model.payload_offset
            if mass:
                centres = [part.core.pose[:3, 3] for part in held]
                centre = np.average(centres, 0, [part.mass for part in held])
            mass = mass if held else self._stated_payload
            card.send(Command.SET_PAYLOAD, value=mass, vector=centre)
            self._executive.monitor.note("hold", ", ".join(part.name for part in held))
            self._note_payload(mass)
        if self._simulated and (stop := simulation.finger_stop) != self._finger_stop:
            place, seconds = (self._finger_stop, card.period) if stop is None else (stop, math.inf)
            self._finger_stop = stop
            card.send(
                Command.INJECT,
                count=Disturbance.GRIP_OBJECT,
                value=place or 0.0,
                second_value=seconds,
            )

    def _note_payload(self, mass: float) -> None:
        self._executive.monitor.payload = float(mass)
        self._executive.monitor.note("payload", f"{mass:g}")
