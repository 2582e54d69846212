"""Drawings to trace, and what the tool made of them. Lengths are in millimetres."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from arm_description.files.units import Units
from arm_motion.drawings import Follow, read_drawing, trace
from support.motion import planner_for, pose
from support.servo import assert_within_limits

TABLE = pose((480, 0, 300), (0, 0, 0))


def write(folder, name, text):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def csv_of(folder, *strokes):
    rows = [
        ",".join(map(str, [number, *point, 0][:4]))
        for number, points in enumerate(strokes)
        for point in np.asarray(points).tolist()
    ]
    return write(folder, "points.csv", "\n".join(["stroke,x_mm,y_mm,z_mm", *rows]))


def strokes_of(path, **options):
    return [1000 * each.points(2e-7) for each in read_drawing(path, **options).strokes]


def circle(centre, radius, first=0, last=360, count=2000):
    angles = np.radians(np.linspace(first, last, count))
    return np.column_stack([np.cos(angles), np.sin(angles)]) * radius + centre


def _spread(lines, step):
    points = []
    for line in lines:
        line = np.pad(np.asarray(line, float), ((0, 0), (0, 3 - np.shape(line)[1])))
        s = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
        marks = np.union1d(s, np.arange(0, s[-1], step))
        points.append(np.column_stack([np.interp(marks, s, axis) for axis in line.T]))
    return np.vstack(points)


def apart(first, second, step=0.004):
    """Hausdorff's distance between two lists of polylines. It may be over by half a `step`."""
    return max(
        KDTree(_spread(a, step)).query(_spread(b, 25 * step))[0].max()
        for a, b in ((first, second), (second, first))
    )


class Traced(NamedTuple):
    drawn: list  # the tool's positions at 1 kHz, for each time that the output is on
    lifted: list  # and for each time between those
    axes: np.ndarray  # where the tool points while it draws
    joints: np.ndarray
    moves: list
    notes: list

    def speeds(self, stroke=0):
        return 1000 * np.linalg.norm(np.diff(self.drawn[stroke], axis=0), axis=1)


def traced(path, planner=None, frame=TABLE, tool=None, start=None, **keys):
    """What comes of a step, once its plan has been found within every limit."""
    planner = planner or planner_for("industrial6")
    start = planner.model.home if start is None else start
    follow = Follow(drawing=str(path), output="glue", **keys)
    moves, notes = trace(follow, Units(), Path(), planner, start, tool, frame)
    plan = planner.plan(start, moves)
    signal = assert_within_limits(planner.model, plan)
    poses = planner.tool_pose(signal.positions, tool, frame)
    ends = np.append(plan.starts[1:], plan.duration)
    switched = [(t, each.value) for t, m in zip(ends, moves, strict=True) for each in m.switches]
    assert [value for _, value in switched] == [True, False] * (len(switched) // 2)
    parts = np.split(poses, signal.times.searchsorted([t for t, _ in switched]))
    axis = planner.tool_kinematics(tool).model.tool_axis
    return Traced(
        [1000 * part[:, :3, 3] for part in parts[1::2]],
        [1000 * part[:, :3, 3] for part in parts[2::2]],
        np.concatenate(parts[1::2])[:, :3, :3] @ axis,
        signal.positions,
        moves,
        notes + [note.text for note in plan.notes],
    )
