"""The report of one run, or of two laid over each other."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from arm_analysis.report import page
from arm_analysis.runs.database import Run, RunDatabase
from arm_analysis.summary import Summary, cycle_time
from arm_description.model import Array

MAX_BUCKETS = 30_000
_MAX_EVENTS = 200
_SMOOTHING = 10  # ticks on either side, for the acceleration

_CHARTS = {
    "position": ("Position", ""),
    "velocity": ("Speed", "/s"),
    "acceleration": (f"Acceleration, over {2 * _SMOOTHING} ticks", "/s²"),
    "error": ("Following error", ""),
    "torque": ("Torque", None),
}


class _Envelope:
    """The least and the most of every `size` rows, so that no spike is lost."""

    def __init__(self, size: int) -> None:
        self._size, self._rest = size, np.empty((0, 0))
        self._lows: list[Array] = []
        self._highs: list[Array] = []

    def add(self, rows: Array) -> None:
        rows = np.vstack([self._rest, rows]) if len(self._rest) else rows
        whole = len(rows) // self._size * self._size
        buckets, self._rest = rows[:whole].reshape(-1, self._size, rows.shape[1]), rows[whole:]
        self._lows.append(buckets.min(axis=1))
        self._highs.append(buckets.max(axis=1))

    def bounds(self) -> tuple[Array, Array]:
        rest = [self._rest.min(axis=0), self._rest.max(axis=0)] if len(self._rest) else []
        return np.vstack([*self._lows, *rest[:1]]), np.vstack([*self._highs, *rest[1:]])


class _Curves:
    """A run read once, from start to end."""

    def __init__(self, database: RunDatabase, run: Run) -> None:
        self.run, self.model, self.events = run, database.model(run), database.events(run)
        self.summary = Summary(self.model)
        self.bucket = max(math.ceil(run.ticks / MAX_BUCKETS), 1)
        self._envelopes: dict[str, _Envelope] = defaultdict(lambda: _Envelope(self.bucket))
        paths: list[Array] = []
        period = run.duration / max(run.ticks + run.lost, 1)
        slope = np.repeat([-1.0, 1.0], _SMOOTHING) / (_SMOOTHING**2 * period or 1.0)
        memory = np.zeros((len(slope) - 1, len(self.model.joint_names)))
        for ticks in database.ticks(run):
            skip = -self.summary.ticks % self.bucket
            wanted, actual = self.summary(ticks)
            paths.append(np.hstack([wanted, actual])[skip :: self.bucket].copy())
            speeds = np.vstack([memory, ticks.velocity])
            memory = speeds[len(ticks) :]
            acceleration = sum(w * speeds[k : k + len(ticks)] for k, w in enumerate(slope))
            signals = {
                name: getattr(ticks, name)
                for name in ("command", *_CHARTS)
                if name != "acceleration"
            }
            signals |= {"acceleration": acceleration, "time": ticks.time[:, None]}
            signals["tool"] = np.linalg.norm(wanted - actual, axis=1, keepdims=True)
            for name, rows in signals.items():
                self._envelopes[name].add(rows)
        self.path = np.vstack([np.empty((0, 6)), *paths])

    def series(self, signal: str, scales: Array, **style: Any) -> list[dict[str, Any]]:
        if not self.summary.ticks:
            return []
        lows, highs = (bound * scales for bound in self._envelopes[signal].bounds())
        return [
            {
                "y": page.packed(low),
                "high": page.packed(high) if self.bucket > 1 else None,
                "colour": j,
                **style,
            }
            for j, (low, high) in enumerate(zip(lows.T, highs.T, strict=True))
        ]

    def times(self) -> list[float]:
        return (
            self._envelopes["time"].bounds()[0][:, 0].round(4).tolist()
            if self.summary.ticks
            else []
        )


def render_report(database: RunDatabase, runs: Sequence[Run]) -> str:
    """One HTML file. The second run, if there is one, is drawn dashed."""
    curves = [_Curves(database, run) for run in runs]
    parts = [page.table(_overview(curves))]
    for each in curves:
        parts.append(
            page.heading("Motors, at the joints" + f" in {each.run.label}" * (len(curves) > 1))
        )
        shares = each.summary.rms_torque / each.summary.rated_torque
        marks = ["bad" if share > 1 else "" for share in shares]
        parts += [page.table(each.summary.table(), marks), *page.estimates(each.model.estimates)]
    dashed = f"{runs[1].label} is dashed" if len(runs) > 1 else "Commands are dashed"
    hint = (
        f"{dashed}. Scroll to zoom, drag to pan, double-click to see all; click a joint to hide it."
    )
    if (bucket := max(each.bucket for each in curves)) > 1:
        hint += f" Each point spans the least and the most of {bucket} ticks."
    charts, paths = _charts(curves), _paths(curves)
    parts += [page.heading("Curves", id="curves"), page.paragraph(hint), page.figures(len(charts))]
    parts += [page.heading("Tool path"), page.figures(len(paths), side_by_side=True)]
    for each in curves:
        events = [event for event in each.events if event.kind != "arrived"]
        shown = events if len(events) <= _MAX_EVENTS else [e for e in events if e.kind != "step"]
        rows = [[event.kind, f"{event.time:.3f} s", event.text] for event in shown[-_MAX_EVENTS:]]
        parts.append(page.heading("Events" + f" in {each.run.label}" * (len(curves) > 1)))
        parts.append(page.table([["event", "time", ""], *rows]))
    title = " against ".join(run.label for run in runs)
    clocks = {"kind": "clocks", "times": [each.times() for each in curves]}
    return page.page(title, parts, [clocks, *charts, *paths])


def _overview(curves: Sequence[_Curves]) -> list[list[str]]:
    """A row for each fact, and a column for each run."""
    facts = [_facts(each) for each in curves]
    return [[name, *(each[name] for each in facts)] for name in facts[0]]


def _facts(curves: _Curves) -> dict[str, str]:
    run, summary = curves.run, curves.summary
    peak, rms = 1000 * summary.peak_path_error, 1000 * summary.rms_path_error
    return {
        "": run.label,
        "arm": run.arm,
        "motion": run.title,
        "started": run.started[:19].replace("T", " "),
        "loop": run.loop,
        "outcome": run.outcome or "unfinished",
        "cycle time": f"{cycle_time(curves.events, run.duration):.3f} s",
        "path error": f"{peak:.3f} mm peak, {rms:.3f} RMS",
        "lost ticks": str(run.lost),
    }


def _charts(curves: Sequence[_Curves]) -> list[dict[str, Any]]:
    sliding = any(each.model.prismatic.any() for each in curves)
    names = max((each.model.joint_names for each in curves), key=len)
    charts = []
    for signal, (title, per) in _CHARTS.items():
        series = []
        for i, each in enumerate(curves):
            scales = np.where(each.model.prismatic, 1000.0, 180 / np.pi) ** (per is not None)
            series += each.series(signal, scales, clock=i, dashed=i > 0)
            if signal == "position" and len(curves) == 1:
                series += each.series("command", scales, clock=i, dashed=True, quiet=True)
        unit = "N m" + " or N" * sliding if per is None else f"°{per}" + f" or mm{per}" * sliding
        charts.append(
            {"kind": "time", "title": f"{title} ({unit})", "names": names, "series": series}
        )
    errors = [
        series | {"colour": i}
        for i, each in enumerate(curves)
        for series in each.series("tool", np.array([1000.0]), clock=i)
    ]
    labels = [each.run.label for each in curves]
    title = "Path error: the tool's distance from its command (mm)"
    return [*charts, {"kind": "time", "title": title, "names": labels, "series": errors}]


def _paths(curves: Sequence[_Curves]) -> list[dict[str, Any]]:
    charts = []
    for title, (across, up) in {
        "From above: x, y (mm)": (0, 1),
        "From the side: x, z (mm)": (0, 2),
    }.items():
        names: list[str] = []
        series = []
        for each in curves:
            for label, points in zip(
                ("commanded", "measured"), np.hsplit(1000 * each.path, 2), strict=True
            ):
                line = {"x": page.packed(points[:, across]), "y": page.packed(points[:, up])}
                series.append(line | {"colour": len(names), "dashed": label == "commanded"})
                names.append(f"{each.run.label}, {label}" if len(curves) > 1 else label)
        charts.append({"kind": "plane", "title": title, "names": names, "series": series})
    return charts
