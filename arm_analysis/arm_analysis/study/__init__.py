"""The virtual prototype: where an arm reaches, what it can hold, and which design does a job."""

from arm_analysis.study.holding import Holding, holding_torques
from arm_analysis.study.sweep import Sweep, Trial, sweep
from arm_analysis.study.variables import Variable
from arm_analysis.study.workspace import Section, workspace_sections

__all__ = [
    "Holding",
    "Section",
    "Sweep",
    "Trial",
    "Variable",
    "holding_torques",
    "sweep",
    "workspace_sections",
]
