"""Reports: each is one HTML file that works offline."""

from arm_analysis.report.runs import render_report

__all__ = ["render_report"]
