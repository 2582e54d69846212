"""The report of one run, or of two laid over each other."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from arm_analysis.report import page
from arm_analysis.report.steps import StepFigures
from arm_analysis.runs.database import Run, RunDatabase
from arm_analysis.summary import Summary, cycle_time
from arm_description.model import Array

MAX_BUCKETS = 30_000
_MAX_ROWS = 2000  # of a table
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
        self.summary, self.loops = Summary(self.model), database.loops(run)
        self.steps = StepFigures(self.model, self.events, run.duration)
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
            self.steps(ticks, signals["tool"][:, 0])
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

    def heading(text: str, of: _Curves) -> page.Element:
        return page.heading(text + f" in {of.run.label}" * (len(curves) > 1))

    parts = [page.table(_overview(curves), id="summary")]
    for each in curves:
        if each.steps.marks:
            parts += [heading("Steps", each), *_long_table(each.steps.table(), "steps")]
    for each in curves:
        shares = each.summary.rms_torque / each.summary.rated_torque
        marks = ["bad" if share > 1 else "" for share in shares]
        parts += [heading("Motors, at the joints", each), page.table(each.summary.table(), marks)]
        parts += page.caveats(each.model)
    charts, paths = _charts(curves), _paths(curves)
    parts += [page.heading("Curves", id="curves"), page.paragraph(_hint(curves))]
    parts += [page.figures(len(charts))]
    parts += [page.heading("Tool path"), page.figures(len(paths), side_by_side=True)]
    for each in curves:
        if rows := _events(each):
            parts += [
                heading("Events", each),
                *_long_table([["time", "event", ""], *rows], "events"),
            ]
    title = " against ".join(run.label for run in runs)
    clocks = {"kind": "clocks", "times": [each.times() for each in curves]}
    timeline = {"marks": curves[0].steps.marks, "pauses": curves[0].steps.pauses}
    return page.page(title, parts, [clocks | timeline, *charts, *paths])


def _long_table(rows: list[list[str]], role: str) -> list[page.Element]:
    """Of too many rows, the first and the last."""
    half, surplus = _MAX_ROWS // 2, len(rows) - 1 - _MAX_ROWS
    long = {"data-rows": role}
    if surplus <= 0:
        return [page.table(rows, **long)]
    shown = page.table([*rows[: half + 1], ["..."], *rows[-half:]], **long)
    return [shown, page.paragraph(f"{surplus:,} rows in the middle are left out.")]


def _events(curves: _Curves) -> list[list[str]]:
    """Those that the table of steps does not tell."""
    rows = []
    for event in curves.events:
        kind, text = str(event.kind), event.text
        if kind == "state":
            kind, text = "pause" if text == "paused" else "end of pause", ""
        elif kind in ("payload", "override"):
            text = f"{text} kg" if kind == "payload" else f"{100 * float(text):.0f} %"
        if kind not in ("step", "step_name", "arrived", "grip"):
            rows.append([f"{event.time:.3f} s", kind, text])
    return rows


def _hint(curves: Sequence[_Curves]) -> str:
    first, *others = (each.run.label for each in curves)
    dashed = f"{others[0]} is dashed" if others else "Commands are dashed"
    bucket = max(each.bucket for each in curves)
    return (
        f"{dashed}. Numbered lines mark the steps{f' of {first}' * bool(others)}, and pauses are "
        "shaded. Drag across a chart to zoom, with Shift to pan; double-click to see all. "
        "Click a joint to hide it."
        + f" Each point spans the least and the most of {bucket} ticks."
        * (bucket > 1)
    )


def _overview(curves: Sequence[_Curves]) -> list[list[str]]:
    """A row for each fact, and a column for each run."""
    facts = [_facts(each) for each in curves]
    return [[name, *(each[name] for each in facts)] for name in facts[0]]


def _facts(curves: _Curves) -> dict[str, str]:
    run, summary = curves.run, curves.summary
    peak, rms = 1000 * summary.peak_path_error, 1000 * summary.rms_path_error
    changes = [float(event.text) for event in curves.events if event.kind == "payload"]
    masses = [mass for mass, _ in groupby([run.payload, *changes])]
    overrides = [event for event in curves.events if event.kind == "override"]
    at_first = [] if overrides and overrides[0].time == 0 else [100.0]
    shares = sorted({*at_first, *(100 * float(event.text) for event in overrides)})
    payloads = ", then ".join(f"{float(mass):g} kg" for mass in masses[:4])
    least = f"{shares[0]:.0f} to " * (len(shares) > 1)
    pauses = curves.steps.pauses
    paused = sum(end - begin for begin, end in pauses)
    return {
        "": run.label,
        "arm": run.arm,
        "motion": run.title,
        "started": run.started[:19].replace("T", " "),
        "loop": ", then ".join(curves.loops),
        "payload": payloads + ", ..." * bool(masses[4:]),
        "override": f"{least}{shares[-1]:.0f} %",
        "outcome": run.outcome or "unfinished",
        "cycle time": f"{cycle_time(curves.events, run.duration):.3f} s",
        "pauses": f"{len(pauses)}, of {paused:.3f} s in all" if pauses else "none",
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
