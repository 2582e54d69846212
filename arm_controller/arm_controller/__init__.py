"""A robot controller: a host that plans, a DSP that servos, and `Arm` to command them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from arm_controller.errors import FaultError, RefusedError, StoppedError

if TYPE_CHECKING:
    from arm_controller.arm import Arm
    from arm_controller.dsp.settings import SafetyLimits
    from arm_controller.job import Job, Outcome
    from arm_controller.status import Activity, FaultReport, State, Status
    from arm_controller.telemetry import Event, Telemetry

__all__ = [
    "Activity",
    "Arm",
    "Event",
    "FaultError",
    "FaultReport",
    "Job",
    "Outcome",
    "RefusedError",
    "SafetyLimits",
    "State",
    "Status",
    "StoppedError",
    "Telemetry",
]

# Loaded on first use: the DSP's process needs nothing of the host.
_MODULES = {
    "arm": ("Arm",),
    "dsp.settings": ("SafetyLimits",),
    "job": ("Job", "Outcome"),
    "status": ("Activity", "FaultReport", "State", "Status"),
    "telemetry": ("Event", "Telemetry"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
