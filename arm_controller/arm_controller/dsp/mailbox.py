"""The stop buttons, and the host's commands: each is checked, obeyed or refused, and answered."""

import math
from typing import Any

import numpy as np

from arm_controller.dsp.command.path import Path
from arm_controller.dsp.outputs import MAX_WAITING, Outputs, PathSwitch
from arm_controller.dsp.regulation.regulator import Regulator
from arm_controller.dsp.sequencer import Sequencer
from arm_controller.errors import text_of
from arm_controller.hardware.interface import Hardware, HardwareError
from arm_controller.link.codes import Command, Disturbance, Fault, Level, Phase, Result, Term
from arm_controller.link.layout import REPLY, Records
from arm_controller.link.ram import DualPortRam, unpack_gains
from arm_controller.link.ring import WRAP, Ring, words
from arm_description.model import DIGITAL_LINES, RESONANCES


class Mailbox:
    """There is one method for each `Command`, under its name."""

    def __init__(
        self,
        ram: DualPortRam,
        hardware: Hardware,
        sample: Records,
        path: Path,
        regulator: Regulator,
        sequencer: Sequencer,
        outputs: Outputs,
    ) -> None:
        self._ram, self._hardware, self._outputs = ram, hardware, outputs
        self._path, self._regulator, self._sequencer = path, regulator, sequencer
        self._handlers = {c.value: getattr(self, f"_on_{c.name.lower()}") for c in Command}
        self._sample = sample
        self._next = ram.commands.tail
        self._in_doubt = False
        self._counters, self._presses = ram.buttons.raw(), ram.buttons.presses
        self.rate = 1.0  # of the path clock, as the host wants it
        self.shutting_down = False

    @property
    def pressed(self) -> bool:
        """Whether a stop button waits to be obeyed."""
        return self._ram.buttons.presses != self._presses

    def serve(self, tick: int) -> None:
        """Obey the stop buttons, and answer every command that is waiting."""
        commands = self._ram.commands
        head = commands.head  # first, so that no command overtakes a press that came before it
        if (counters := self._ram.buttons.raw()) != self._counters:
            self._counters = counters
            self._obey_buttons()
        while self._next != head:
            refusal = None
            try:
                result = self._obey(self._read(commands, self._next, 1)[0])
            except _BadFrame as bad:
                # A weakly ordered CPU may show the new head before the frame: look once more.
                self._in_doubt = not self._in_doubt
                if self._in_doubt:
                    return
                self._sequencer.trip(bad.fault, -1, bad.sequence)
                result = Result.FAULT
            except Exception as error:
                result, refusal = Result.UNSUPPORTED, error.with_traceback(None)
            reply(self._ram, result, self._next, tick, refusal)
            self._next, self._in_doubt = (self._next + 1) & WRAP, False
            commands.release(self._next)

    def _obey_buttons(self) -> None:
        before, self._presses = self._presses, self._ram.buttons.presses
        if self._presses.estop != before.estop:
            self._sequencer.trip(Fault.EMERGENCY_STOP)
        if self._presses.stop != before.stop:
            self._sequencer.stop()
            self._sequencer.fingers.stop()

    def _obey(self, command: Any) -> Result:
        handler = self._handlers.get(int(command["code"]))
        return handler(command) if handler else Result.UNSUPPORTED

    def _read(self, ring: Ring, first: int, count: int) -> Records:
        frames, faults = ring.look(first, count)
        if faults.any():
            i = int(np.flatnonzero(faults)[0])
            raise _BadFrame(Fault(faults[i]), (first + i) & WRAP)
        return frames

    def _on_enable(self, command: Any) -> Result:
        sequencer = self._sequencer
        if sequencer.fault:
            return Result.FAULT
        if sequencer.phase in (Phase.HALTING, Phase.CLAMPING, Phase.HOMING) or self.shutting_down:
            return Result.WRONG_STATE
        if sequencer.phase is Phase.OFF:
            if not self._regulator.has_loop:
                return Result.WRONG_STATE
            if not self._regulator.reference():
                return Result.NOT_REFERENCED
            self._regulator.restart()
            sequencer.enable()
        return Result.OK

    def _on_disable(self, command: Any) -> Result:
        if not self._sequencer.fault:
            self._hardware.stop_cause = "disable"
        self._sequencer.disable()
        return Result.OK

    def _on_stop(self, command: Any) -> Result:
        self._sequencer.stop()
        return Result.OK

    def _on_reset(self, command: Any) -> Result:
        if command["count"] != self._presses.estop:
            return Result.TOO_LATE
        if self._sequencer.fault:
            if self._sequencer.phase is not Phase.OFF:
                return Result.WRONG_STATE
            self._hardware.reset()
            self._hardware.read()
            self._regulator.reference()
            self._sequencer.clear()
        elif self._hardware.simulated:
            self._hardware.reset()  # of what was injected
        return Result.OK

    def _on_set_rate(self, command: Any) -> Result:
        if not 0.0 <= command["value"] <= 1.0:
            return Result.BAD_VALUE
        self.rate = float(command["value"])
        return Result.OK

    def _on_path(self, command: Any) -> Result:
        """All of the setpoints are accepted, or none, so the old path is there to stop on."""
        ring, path = self._ram.setpoints, self._path
        epoch, after, first, count = (int(command[f]) for f in ("epoch", "after", "first", "count"))
        if count > len(ring.frames):
            return Result.BAD_VALUE
        ring.release(first)  # with any batch before it that was refused
        setpoints = self._read(ring, first, count)
        ring.release(first + count)
        if self._sequencer.phase is not Phase.ON:
            return Result.WRONG_STATE
        if not path.can_replace(epoch, after):
            return Result.TOO_LATE
        if not path.has_room(after + count):
            return Result.BAD_VALUE
        trip = path.check(after, setpoints)
        if trip[0]:
            self._sequencer.trip(*trip)
            return Result.FAULT
        path.replace(after, setpoints)
        return Result.OK

    def _on_load_loop(self, command: Any) -> Result:
        page = self._read(self._ram.gains, int(command["first"]), 1)
        self._ram.gains.release(int(command["first"]) + 1)
        self._regulator.load(*unpack_gains(page))
        return Result.OK

    def _on_grip(self, command: Any) -> Result:
        gripper, target = self._hardware.model.gripper, command["value"]
        if gripper is None or not self._hardware.has_gripper:
            return Result.UNSUPPORTED
        if command["count"] != self._presses.stop:
            return Result.TOO_LATE
        if self._sequencer.phase not in (Phase.ON, Phase.STOPPING):
            return Result.WRONG_STATE
        lower, upper = sorted((gripper.open, gripper.closed))
        if not (lower <= target <= upper and 0.0 < command["second_value"] <= gripper.max_effort):
            return Result.BAD_VALUE
        self._sequencer.fingers.grip(target, command["second_value"])
        return Result.OK

    def _on_stop_fingers(self, command: Any) -> Result:
        self._sequencer.fingers.stop()
        return Result.OK

    def _on_set_output(self, command: Any) -> Result:
        if command["index"] >= DIGITAL_LINES:
            return Result.BAD_VALUE
        self._outputs.set(int(command["index"]), bool(command["value"]))
        return Result.OK

    def _on_switch_on_path(self, command: Any) -> Result:
        switch = PathSwitch(*command[["epoch", "value", "second_value", "index", "count"]].item())
        sound = math.isfinite(switch.clock + switch.lead) and switch.level <= max(Level)
        if not sound or switch.line >= DIGITAL_LINES or len(self._outputs.waiting) >= MAX_WAITING:
            return Result.BAD_VALUE
        self._outputs.waiting.append(switch._replace(lead=switch.lead - self._path.shaper.lag))
        return Result.OK

    def _on_set_payload(self, command: Any) -> Result:
        if not (0.0 <= command["value"] < math.inf and np.isfinite(command["vector"]).all()):
            return Result.BAD_VALUE
        self._hardware.place_payload(command["vector"].copy())
        self._hardware.set_payload(float(command["value"]))
        self._regulator.torques.set_payload(float(command["value"]), command["vector"])
        return Result.OK

    def _on_set_feed_forward(self, command: Any) -> Result:
        switched, on = int(command["index"]), int(command["count"])
        if switched > sum(Term):
            return Result.BAD_VALUE
        self._regulator.switch(Term(int(self._regulator.terms) & ~switched | on & switched))
        self._sample["feed_forward"] = self._regulator.terms
        return Result.OK

    def _on_set_shaping(self, command: Any) -> Result:
        frequency = float(command["value"])
        if frequency and not RESONANCES[0] <= frequency <= RESONANCES[1]:
            return Result.BAD_VALUE
        if not self._path.at_rest:
            return Result.WRONG_STATE
        self._path.shaper.tune(frequency)
        return Result.OK

    def _on_inject(self, command: Any) -> Result:
        value, duration = float(command["value"]), float(command["second_value"])
        if not (math.isfinite(value) and duration > 0.0):
            return Result.BAD_VALUE
        self._hardware.inject(Disturbance(command["count"]), int(command["index"]), value, duration)
        return Result.OK

    def _on_reset_cell(self, command: Any) -> Result:
        self._hardware.reset_cell()
        return Result.OK

    def _on_reference(self, command: Any) -> Result:
        if not self._hardware.can_home:
            raise HardwareError("this hardware offers no homing")
        if command["count"] != self._presses.stop:
            return Result.TOO_LATE
        if self._sequencer.fault:
            return Result.FAULT
        if self._sequencer.phase is not Phase.OFF or self.shutting_down:
            raise HardwareError("disable the arm before homing it")
        self._sequencer.enable(to_home=True)
        return Result.OK


class _BadFrame(Exception):
    def __init__(self, fault: Fault, sequence: int) -> None:
        self.fault, self.sequence = fault, sequence


def reply(
    ram: DualPortRam,
    result: Result,
    command: int = 0,
    tick: int = 0,
    error: Exception | None = None,
) -> None:
    """Answer command number `command`, with the text of `error` if that is what went wrong."""
    text = "" if error is None else text_of(error)
    _put(ram, result, command, tick, text.encode())


def reply_in_pieces(ram: DualPortRam, error: Exception) -> None:
    """Why the DSP will not start, in as many notices as that takes."""
    text, room = text_of(error).encode(), REPLY["text"].itemsize
    for start in range(0, len(text), room):
        _put(ram, Result.NOTICE, 0, 0, text[start : start + room])


def _put(ram: DualPortRam, result: Result, command: int, tick: int, text: bytes) -> None:
    ram.replies.put(words(np.array([(0, command, tick, result, text, 0, 0)], REPLY)))
