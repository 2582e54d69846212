"""What every planner returns, and the controller streams."""

from typing import Protocol

from arm_description.model import Array

SETPOINT_PERIOD = 0.004  # s between the setpoints that the DSP joins with cubics
LIMIT_SHARE = 0.995  # of each joint limit that a plan may use


class Trajectory(Protocol):
    """Joint positions over time, from 0 to `duration`."""

    @property
    def duration(self) -> float:
        """In seconds."""

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Positions and velocities, each (len(times), n). Times past the end give the end."""
