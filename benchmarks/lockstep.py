"""The whole stack in lockstep: its speed, its memory, and what recording it costs.

    python benchmarks/lockstep.py [HOURS]

It loops the pick-and-place program for that many simulated hours, and records the first.
"""

import gc
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from arm_analysis import Recorder, RunDatabase, render_report
from arm_controller import Arm
from arm_motion.programs import example_programs


def resident_megabytes() -> float:
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6


def report_cost(database: RunDatabase, folder: Path, run: int) -> None:
    found, began = database.find(run), time.process_time()
    (folder / "report.html").write_text(render_report(database, [found]), "utf-8")
    writing = time.process_time() - began
    tracemalloc.start()
    render_report(database, [found])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        page, began = browser.new_page(offline=True), time.monotonic()
        page.goto((folder / "report.html").as_uri())
        page.wait_for_selector("body[data-drawn]")
        opening = time.monotonic() - began
    print(f"A run of {found.duration / 60:.0f} min: {found.size / 1e6:.1f} MB, {found.lost} lost")
    print(
        f"  its report: {writing:.1f} s and {peak / 1e6:.0f} MB to write, {opening:.1f} s to open"
    )


def main(hours: float) -> None:
    program = example_programs()["pick_and_place"]
    with Arm.simulated() as arm, tempfile.TemporaryDirectory() as name:
        arm.run(program)
        began, start = time.process_time(), arm.status.time
        arm.run(program, cycles=10)
        speed = (arm.status.time - start) / (time.process_time() - began)
        print(f"Lockstep runs at {speed:.0f} times real time. Target: 30.")

        path = Path(name, "runs.db")
        with Recorder(arm, path):
            for seconds in (360, 3600):
                arm.run(program, cycles=0, wait=False)
                arm.sleep(seconds * min(hours, 1))
                arm.stop()
        with RunDatabase(path) as database:
            for run in (1, 2):
                report_cost(database, Path(name), run)

        job, sizes = arm.run(program, cycles=0, wait=False), []
        for _ in range(8):
            arm.sleep(hours * 3600 / 8)
            sizes.append(f"{resident_megabytes():.1f}")
        assert not job.done, job.future.exception()
        print(f"Memory at each eighth of {hours:g} simulated hours, MB:", *sizes)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 0.25)
