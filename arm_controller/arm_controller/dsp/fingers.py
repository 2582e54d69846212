"""The gripper's commands, and what stopping means for it."""

import math

from arm_controller.hardware.interface import Hardware
from arm_description.periods import STALL_TIME

PROGRESS = 0.001  # of their travel


class Fingers:
    """Fingers that are on their way stop. Fingers that hold something keep hold of it."""

    def __init__(self, hardware: Hardware) -> None:
        self._tool, self._period = hardware.tool[0], hardware.period
        self._patience = STALL_TIME + hardware.delay
        gripper = hardware.model.gripper
        self._progress = PROGRESS * abs(gripper.open - gripper.closed) if gripper else math.inf
        self._mark = self._idle = 0.0
        self._held: tuple[float, float] | None = None  # the command that holds a part
        self.under_way = self._begun = False

    def grip(self, target: float, effort: float) -> None:
        tool = self._tool
        self.stop()
        before = tool["gripper_target"], tool["gripper_max_effort"]
        holding = before[1] and abs(before[0] - tool["gripper_position"]) > self._progress
        self._held, self._begun = before if holding else None, False
        tool["gripper_target"], tool["gripper_max_effort"] = target, effort
        self._mark, self._idle, self.under_way = tool["gripper_position"], 0.0, True

    def watch(self) -> None:
        """Once in each tick, while they are `under_way`."""
        position = self._tool["gripper_position"]
        self._idle += self._period
        if abs(position - self._mark) > self._progress:
            self._mark, self._idle, self._held, self._begun = position, 0.0, None, True
        self.under_way = self._idle < self._patience

    def stop(self) -> None:
        tool = self._tool
        squeezing = tool["gripper_effort"] and not tool["gripper_velocity"]
        if self.under_way and self._held:  # a part that they were about to let go of stays held
            tool["gripper_target"], tool["gripper_max_effort"] = self._held
        elif self.under_way and not (self._begun and squeezing):
            tool["gripper_target"] = tool["gripper_position"]
        self.under_way = False
