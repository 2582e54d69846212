"""The fuzzy loop against the PID: the same plant, feed-forward, tuner and budget.

    python benchmarks/loops.py [CURVES.html]

None of these cases is among the tuner's own, whose steps have other sizes and other poses.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from arm_analysis.report import page
from arm_analysis.tuning import Bench, tune
from arm_controller import Arm, Telemetry
from arm_controller.gains import Gains, default_gains
from arm_description import load_arm
from arm_description.model import Array
from arm_description.poses import pose_from_rpy

MODEL = load_arm("industrial6")
LOOPS, PAYLOADS, STEPS = ("fuzzy", "pid"), (0.0, 3.0), (0.002, 0.02, 0.2)
STEP_POSE = np.radians([20, 25, 15, 30, -60, 0])


def down(x: float, y: float, z: float) -> Array:
    return pose_from_rpy((x, y, z), (np.pi, 0, 0))


def tool_error(arm: Arm, start: Array, act: Callable[[], object]) -> Array:
    """The tool's distance from its command at each tick, in mm."""
    arm.move_joint(start, 0.5)
    arm.sleep(0.5)
    batches: list[Telemetry] = []
    unwatch = arm.watch(batches.append)
    act()
    arm.sleep(0.3)
    unwatch()
    ticks = Telemetry.join(batches)
    wanted, actual = (arm.kinematics.fk(q)[:, :3, 3] for q in (ticks.command, ticks.position))
    return 1000 * np.linalg.norm(wanted - actual, axis=1)


def trials(loop: str, gains: Gains) -> tuple[dict[str, float], dict[str, Array]]:
    """Each figure, and each curve."""
    figures, curves, settling = {}, {}, []
    for size in STEPS:
        for payload in PAYLOADS:
            bench = Bench(MODEL, STEP_POSE, payload)
            bench.load(loop, gains)
            steps = [bench.step(joint, size) for joint in range(6)]
            settling.append(1000 * np.mean([step.settling_time for step in steps]))
            figures[f"Step of {size} rad, {payload:g} kg: settling, ms"] = settling[-1]
            worst = 100 * max(step.overshoot for step in steps)
            figures["Worst overshoot, %"] = max(figures.pop("Worst overshoot, %", 0.0), worst)
        curves[f"Joint 2 with 3 kg: share of a step of {size} rad"] = steps[1].travel[:400]
    figures["Mean settling, ms"] = float(np.mean(settling))

    with Arm.simulated(MODEL, loop=loop, gains={loop: gains}) as arm:
        paths = {
            "Line": (down(0.4, -0.15, 0.35), lambda: arm.move_line(down(0.4, 0.15, 0.35), 0.25)),
            "Circle": (
                down(0.45, 0, 0.35),
                lambda: arm.move_circle((0.4, 0, 0.35), (0, 0, 1), 2 * np.pi, 0.1),
            ),
        }
        for name, (start, act) in paths.items():
            for payload in PAYLOADS:
                arm.set_payload(payload)
                errors = curves[f"{name} with 3 kg: tool error, mm"] = tool_error(arm, start, act)
                figures[f"{name}, {payload:g} kg: worst tool error, mm"] = errors.max()
        arm.set_payload(0.0)
        errors = tool_error(arm, down(0.4, 0, 0.35), lambda: arm.set_payload(3.0))
        curves["3 kg put on at rest: tool error, mm"] = errors
        figures["3 kg put on at rest: worst tool error, mm"] = errors.max()
    return figures, curves


def draw(path: Path, curves: list[dict[str, Array]]) -> None:
    charts = [
        {
            "kind": "apart",
            "title": title,
            "names": ["fuzzy", "PID"],
            "series": [
                {"x": page.packed(np.arange(len(y))), "y": page.packed(y), "colour": i}
                for i, y in enumerate(each[title] for each in curves)
            ],
        }
        for title in curves[0]
    ]
    parts = [page.figures(2, side_by_side=True) for _ in charts[::2]]
    path.write_text(page.page("The tuned loops, over milliseconds", parts, charts), "utf-8")


def main() -> None:
    gains = {(loop, "default"): default_gains(MODEL, loop) for loop in LOOPS}
    gains |= {(loop, "tuned"): tune(MODEL, loop).gains for loop in LOOPS}
    results = {key: trials(key[0], each) for key, each in gains.items()}
    table = Table("industrial6; steps are the mean of six joints", *map(", ".join, results))
    for row in results["fuzzy", "tuned"][0]:
        table.add_row(row, *(f"{figures[row]:.3g}" for figures, _ in results.values()))
    Console(width=120).print(table)
    fuzzy, pid = (results[loop, "tuned"][0]["Mean settling, ms"] for loop in LOOPS)
    print(f"Tuned, the fuzzy loop takes {1 - fuzzy / pid:.0%} less time to settle. Goal: 30 %.")
    if sys.argv[1:]:
        draw(Path(sys.argv[1]), [results[loop, "tuned"][1] for loop in LOOPS])


if __name__ == "__main__":
    main()
