"""What it costs to read and plan a drawing, against the time that the arm takes to trace it.

Times are of this thread, from the file on disk to the finished plan.
"""

import tempfile
import time
from pathlib import Path

import ezdxf
import numpy as np
from rich.console import Console
from rich.table import Table

from arm_description import load_arm
from arm_description.files.units import Units
from arm_description.poses import pose_from_rpy
from arm_motion import Planner
from arm_motion.drawings import Follow, trace

FRAME = pose_from_rpy((0.48, 0.0, 0.3))


def rosette(count: int) -> np.ndarray:
    """A curve that never repeats, in lines of about 1 mm."""
    t = np.arange(count + 1) / 70
    return np.column_stack(
        [60 * np.cos(t) + 20 * np.cos(2.31 * t), 60 * np.sin(t) - 10 * np.sin(2.31 * t)]
    )


def zigzag(count: int) -> np.ndarray:
    """The same with teeth, so that the tool must stop after every line."""
    points = rosette(5 * count)[::5]
    return points * (1 + 0.08 * (np.arange(count + 1) % 2))[:, None]


def write(path: Path, points: np.ndarray) -> None:
    """The polyline in the format of the path's ending, to a micron."""
    pairs = [(f"{x:.3f}", f"{y:.3f}") for x, y in points]
    if path.suffix == ".dxf":
        document = ezdxf.new(units=4)
        for ends in zip(points[:-1].round(3), points[1:].round(3), strict=True):
            document.modelspace().add_line(*ends)
        document.saveas(path)
    elif path.suffix == ".svg":
        page = 'width="200mm" height="200mm" viewBox="0 -200 200 200"'
        data = " L".join(map(",".join, pairs))
        path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {page}><path d="M{data}"/></svg>')
    elif path.suffix == ".nc":
        path.write_text("G21\n" + "".join(f"G1 X{x} Y{y}\n" for x, y in pairs))
    else:
        path.write_text("x_mm,y_mm\n" + "".join(f"{x},{y}\n" for x, y in pairs))


def cost(planner: Planner, ending: str, points: np.ndarray) -> tuple[float, float]:
    """The time to plan a new file, and the duration of the plan at 50 mm/s."""
    with tempfile.TemporaryDirectory() as folder:
        path, home = Path(folder, f"drawing.{ending}"), planner.model.home
        write(path, points)
        started = time.thread_time()
        tracing = trace(Follow(drawing=path.name), Units(), path.parent, planner, home, None, FRAME)
        plan = planner.plan(home, tracing.moves)
        return time.thread_time() - started, plan.duration


def main() -> None:
    """Print the table."""
    planner = Planner(load_arm("industrial6"))
    planner.warm_up()
    table = Table("industrial6 at 50 mm/s", "10,000 segments / duration", "100,000 / 10,000")
    cases = [(ending, rosette) for ending in ("dxf", "svg", "nc", "csv")] + [("csv", zigzag)]
    for ending, shape in cases:
        cost(planner, ending, shape(10))
        short, duration = cost(planner, ending, shape(10_000))
        long, _ = cost(planner, ending, shape(100_000)) if shape is rosette else (None, None)
        share = f"{100 * short / duration:.2f} % ({short:.2f} s of {duration:.0f} s)"
        table.add_row(f"{shape.__name__}.{ending}", share, f"{long / short:.1f}" if long else "")
    table.add_row("Target", "under 2 %", "about 10")
    Console().print(table)


if __name__ == "__main__":
    main()
