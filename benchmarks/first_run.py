"""The first `make run`, from a fresh clone and empty caches until the arm is up.

    python benchmarks/first_run.py [REVISION ...]

Each revision of this repository takes its turn, and is compared with the first. It downloads the
libraries for each, and takes minutes. Without a revision it does nothing, as under `make bench`.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

ROOT = Path(__file__).resolve().parents[1]
# What would lead the clone to this checkout's packages.
OURS = ("PYTHONPATH", "AMENT_PREFIX_PATH", "LD_LIBRARY_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
OURS += ("FASTDDS_DEFAULT_PROFILES_FILE",)
FOLDERS = ("XDG_CACHE_HOME", "XDG_DATA_HOME", "ROS_LOG_DIR", "npm_config_cache")


def cpu_seconds(top: psutil.Process) -> float:
    """Of a process, and of its descendants both running and ended."""
    seconds = 0.0
    for process in [top, *top.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def first_run(revision: str) -> tuple[float, float]:
    """Seconds on the clock and of CPU. Each line of output is printed with both."""
    with TemporaryDirectory() as home:
        clone = Path(home, "clone")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", "--detach", revision], cwd=clone, check=True)
        env = {name: value for name, value in os.environ.items() if name not in OURS}
        env |= {name: f"{home}/{name}" for name in FOLDERS}
        options = f"ARGS=--no-browser --port 0 --namespace /first_run_{os.getpid()}"
        command = ["make", "--silent", "run", f"PYTHON={sys.executable}", options]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        began, busy = time.monotonic(), machine_seconds()
        with psutil.Popen(command, cwd=clone, env=env, text=True, **streams) as make:
            try:
                for line in make.stdout:
                    wall, cpu = time.monotonic() - began, cpu_seconds(make)
                    print(f"{wall:6.1f} s, CPU {cpu:5.1f} s  {line.rstrip()}", flush=True)
                    if " is up on ROS 2" in line:
                        others = (machine_seconds() - busy - cpu) / wall
                        print(f"Other work took {others:.1f} of {os.cpu_count()} cores.")
                        return wall, cpu
            finally:
                for process in make.children():
                    process.terminate()
    sys.exit(f"{revision} did not start")


def machine_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


if __name__ == "__main__":
    if not sys.argv[1:]:
        print("Skipped: name the revisions to compare, such as f561cc4 HEAD.")
    results = [(revision, *first_run(revision)) for revision in sys.argv[1:]]
    for revision, wall, cpu in results:
        shares = f"{wall / results[0][1]:.2f} and {cpu / results[0][2]:.2f} of the first"
        print(f"{revision}: {wall:.0f} s, and {cpu:.0f} s of CPU: {shares}")
