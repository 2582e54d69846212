"""The servo's signals, its loops side by side, and faults to try on it."""

from collections import deque
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from arm_analysis.tuning.bench import Bench
from arm_controller import Arm, Telemetry
from arm_controller.gains import default_gains
from arm_description.errors import ArmError
from arm_pendant.display import Display, rounded
from arm_pendant.requests import request

_BACKLOG = 100  # batches


class Curves:
    def __init__(self, arm: Arm, display: Display) -> None:
        self._arm, self._display = arm, display
        self._batches: deque[Telemetry] = deque(maxlen=_BACKLOG)
        self._joint = 0
        self._unwatch: Callable[[], None] | None = None

    @request(anyone=True)
    def plot(self, joint: str | None) -> None:
        """Send this joint's every tick from now on, or none."""
        if joint is not None:
            self._joint = self._index(joint)
            self._unwatch = self._unwatch or self._arm.watch(self._batches.append)
        elif self._unwatch:
            self._unwatch()
            self._unwatch = None

    def take(self) -> dict[str, Any] | None:
        batches = [self._batches.popleft() for _ in range(len(self._batches))]
        if not batches:
            return None
        ticks, joint = Telemetry.join(batches), self._joint
        shown = {
            name: rounded(getattr(ticks, name)[:, joint] / self._display.units[joint], 5)
            for name in ("command", "position", "command_velocity", "velocity", "error")
        }
        torque = rounded(ticks.torque[:, joint], 3)
        return {"joint": joint, "time": rounded(ticks.time, 4), "torque": torque, **shown}

    @request()
    def set_loop(self, loop: str) -> None:
        self._arm.set_loop(loop)

    @request()
    def inject(self, kind: str, joint: str) -> None:
        self._arm.inject(kind, joint)

    @request(anyone=True)
    def compare(
        self, joint: str, size: Annotated[float, Field(gt=0, le=30)]
    ) -> list[dict[str, Any]]:
        """A step of each loop, on a simulated copy of the arm as it stands."""
        model, status, index = self._arm.model, self._arm.status, self._index(joint)
        bench, answers = Bench(model, status.command, status.payload), []
        for loop in ("fuzzy", "pid"):
            bench.load(loop, self._arm.gains if loop == status.loop else default_gains(model, loop))
            response = bench.step(index, size * self._display.units[index], dwell=0.15)
            answers.append(
                {
                    "time": rounded(np.arange(len(response.travel)) * response.period, 4),
                    "travel": rounded(size * response.travel, 5),
                    "settling": response.settling_time,
                    "overshoot": response.overshoot,
                }
            )
        return answers

    def _index(self, joint: str) -> int:
        if joint not in self._arm.model.joint_names:
            raise ArmError(f"there is no joint {joint!r:.60}")
        return self._arm.model.joint_names.index(joint)
