"""Watches the DSP: latches its faults, notices its silence, and hands its telemetry on."""

import logging
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from arm_controller.ipc.card import Card
from arm_controller.ipc.faults import describe, with_load
from arm_controller.link.codes import Command, Fault
from arm_controller.link.layout import Records
from arm_controller.status import FaultReport
from arm_controller.telemetry import Event, EventKind, Sink, Telemetry
from arm_description.model import ArmModel, Array

# Counted in the host's own cycles, so that a machine that was suspended whole raises nothing.
_SILENT_CYCLES = 100
_SIMULATED_SILENT_CYCLES = 500  # a simulation that gets no CPU for a while endangers nothing
_VELOCITY_TICKS = 8
_TIMING_BATCHES = 1000  # about ten seconds


class TickTiming(NamedTuple):
    """How late the recent ticks began, in seconds, and the samples lost since the start."""

    ticks: int
    median: float
    percentile_99: float
    worst: float
    lost: int


class Monitor:
    def __init__(self, card: Card, model: ArmModel) -> None:
        self._card, self._model = card, model
        self.sinks: tuple[Sink, ...] = ()
        self.fault: FaultReport | None = None  # what is latched; an emergency stop comes first
        self._other: FaultReport | None = None
        self._estops_cleared = card.buttons.presses.estop
        self.emergency_stop = False
        self.payload = 0.0  # kg
        self.dsp_silent = False
        self._quiet_cycles = self._heartbeat = 0
        self._batches: list[Records] = []
        self._recent: deque[Records] = deque(maxlen=_TIMING_BATCHES)
        self._events: list[Event] = []
        self._lost = self._all_lost = 0

    def look(self) -> None:
        """Bring the card's sample and `fault` up to date."""
        card = self._card
        samples, lost = card.exchange()
        self._batches.append(samples)
        self._lost += lost
        if self._other is None and card.fault not in (Fault.NONE, Fault.EMERGENCY_STOP):
            joint, value, limit = card.sample[["fault_joint", "fault_value", "fault_limit"]].item()
            report = describe(self._model, card.fault, joint, value, limit, card.notice)
            self._latch(
                with_load(report, self._model, card.joints["position"].copy(), self.payload)
            )
        # From the button itself: the DSP tells only of its first fault, and may be gone.
        if not self.emergency_stop and card.buttons.presses.estop != self._estops_cleared:
            self.emergency_stop = True
            self._latch(self._other)

    def clear(self, estops: int) -> None:
        """Forget the faults, and the first so many emergency stops. What is still there latches."""
        self.fault = self._other = None
        self.emergency_stop, self._estops_cleared = False, estops
        self.look()

    def check_pulse(self, ended: bool) -> None:
        """Once in each cycle. `ended` says that the DSP's process is known to be gone."""
        heartbeat = self._card.heartbeat
        self._quiet_cycles = self._quiet_cycles + 1 if heartbeat == self._heartbeat else 0
        self._heartbeat = heartbeat
        patience = _SIMULATED_SILENT_CYCLES if self._card.simulated else _SILENT_CYCLES
        silent = ended or self._quiet_cycles >= patience
        if silent and not self.dsp_silent:
            self._latch(describe(self._model, Fault.DSP_SILENT))
            self._card.send(Command.DISABLE)  # if it wakes, it must not carry on
        self.dsp_silent = silent

    def note(self, kind: EventKind, text: str) -> None:
        self._events.append(Event(self._card.time, kind, text))

    def publish(self) -> None:
        """Give the sinks all that has come since the last time."""
        batches, events, lost = self._batches, self._events, self._lost
        if not batches:
            return
        self._batches, self._events, self._lost = [], [], 0
        self._all_lost += lost
        self._recent.extend(batch for batch in batches if len(batch))
        if not self.sinks:
            return
        samples = batches[0] if len(batches) == 1 else _joined(batches)
        if len(samples) or events:
            self._deliver(self._telemetry(samples, lost, tuple(events)))

    def velocity(self) -> Array:
        """The joints' mean over the last few ticks, as one tick's is only whole encoder counts."""
        ticks: list[Any] = []
        for batch in reversed(self._recent):
            ticks += reversed(batch["joints"]["velocity"][-_VELOCITY_TICKS:])
            if len(ticks) >= _VELOCITY_TICKS:
                break
        return np.mean(ticks[:_VELOCITY_TICKS], axis=0)[: len(self._model.joint_names)]

    def timing(self) -> TickTiming:
        lateness = np.concatenate([[0.0], *(batch["lateness"] for batch in self._recent)])
        median, high, worst = np.percentile(lateness, [50, 99, 100]).tolist()
        return TickTiming(len(lateness) - 1, median, high, worst, self._all_lost)

    def _latch(self, other: FaultReport | None) -> None:
        self.fault = self._other = other
        if self.emergency_stop:
            self.fault = describe(self._model, Fault.EMERGENCY_STOP, detail=str(other or ""))
        self.note("fault", str(self.fault))

    def _telemetry(self, samples: Records, lost: int, events: tuple[Event, ...]) -> Telemetry:
        joints = samples["joints"][:, : len(self._model.joint_names)]
        return Telemetry(
            samples["tick"] * self._card.period,
            joints["command"],
            joints["command_velocity"],
            joints["position"],
            joints["velocity"],
            joints["torque"],
            samples["gripper_position"],
            lost,
            events,
        )

    def _deliver(self, telemetry: Telemetry) -> None:
        for sink in self.sinks:
            try:
                sink(telemetry)
            except Exception:
                logging.getLogger(__name__).exception("a telemetry sink failed, and is dropped")
                self.sinks = tuple(other for other in self.sinks if other is not sink)


def _joined(batches: list[Records]) -> Records:
    """`np.concatenate` is slow to match up structs' fields."""
    return np.frombuffer(b"".join(batch.tobytes() for batch in batches), batches[0].dtype)
