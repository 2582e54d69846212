"""Recorded runs and their reports, loop tuning, and design studies."""

from arm_analysis.report import render_report
from arm_analysis.runs.database import DatabaseError, Run, RunDatabase
from arm_analysis.runs.recorder import Recorder
from arm_analysis.summary import Summary

__all__ = ["DatabaseError", "Recorder", "Run", "RunDatabase", "Summary", "render_report"]
