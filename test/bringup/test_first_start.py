"""The first `arm up`: its waiting page, and its recovery from an interruption."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from arm_description.files.folders import cache_folder
from support.processes import ARM, START_TIMEOUT, Process, descendants, is_running, wait_until
from support.ros import new_namespace


@pytest.fixture
def cache(tmp_path):
    """The real one's kernels and messages, but for a package that takes seconds to build."""
    real, own = cache_folder(), tmp_path / "arm-stack"
    if not list(real.glob("interfaces/tf2_msgs-*/")):
        pytest.skip("the real interfaces are installed, so nothing is built")
    (own / "interfaces").mkdir(parents=True)
    (real / "kernels").mkdir(exist_ok=True)
    (own / "kernels").symlink_to(real / "kernels")
    for prefix in real.glob("interfaces/*/"):
        if prefix.is_dir() and not prefix.name.startswith("tf2_msgs-"):
            (own / "interfaces" / prefix.name).symlink_to(prefix)
    return own


def first_start(cache):
    env = {**os.environ, "XDG_CACHE_HOME": str(cache.parent), "AMENT_PREFIX_PATH": ""}
    options = "--namespace", new_namespace(), "--no-browser", "--port", 0
    return Process([*ARM, "up", *options], env=env)


def test_it_recovers_from_a_kill_and_its_page_becomes_the_pendant(cache, browser):
    # While this lock is held, the messages cannot be built.
    prefixes = os.environ["AMENT_PREFIX_PATH"].split(os.pathsep)
    (name,) = {Path(each).name for each in prefixes if "/tf2_msgs-" in each}
    with FileLock(cache / "interfaces" / f"{name}.lock") as lock, browser.new_page() as page:
        with first_start(cache) as killed:
            killed.wait_for_output("The pendant is at")
            helpers = descendants(killed.pid)
            killed.finish(signal.SIGKILL)
        wait_until(lambda: not any(map(is_running, helpers)))

        with first_start(cache) as process:
            process.wait_for_output("The pendant is at")
            page.goto(re.search(r"The pendant is at (\S+)", process.output)[1])
            expect(page.get_by_role("heading")).to_have_text("The arm is not running yet")
            messages = page.get_by_role("listitem").filter(has_text="ROS messages")
            expect(messages.get_by_role("progressbar")).to_be_visible(timeout=20_000)
            lock.release()
            stop = page.get_by_role("button", name="Emergency stop")
            expect(stop).to_be_visible(timeout=3000 * START_TIMEOUT)
            process.wait_for_output("Ctrl-C stops the arm")
            assert process.finish(signal.SIGINT) == 0
    assert "5 of 5" in process.output
    assert not (cache / "unfinished").exists()


@pytest.fixture
def with_a_kernel(tmp_path):
    """A command."""
    (tmp_path / "twice.py").write_text(
        "from arm_kinematics.kernels.jit import kernel\n"
        "import numba; numba.njit(lambda: 0)()  # a script's own, which is never cached\n"
        "@kernel\n"
        "def twice(x): return 2 * x\n"
        "print(twice(2), twice(0.25), 'compiled', len(twice.stats.cache_misses))"
    )
    return [sys.executable, tmp_path / "twice.py"]


def test_a_terminal_is_told_once_of_compiling_and_not_of_loading(with_a_kernel, tmp_path):
    screen, terminal = os.openpty()
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    for _ in range(2):
        subprocess.run(with_a_kernel, stdout=terminal, stderr=terminal, env=env, check=True)
    os.close(terminal)
    with os.fdopen(screen) as shown:
        lines = [shown.readline() for _ in range(3)]
    assert [line.split()[0] for line in lines] == ["Compiling", "4", "4"]


def test_of_two_processes_that_need_a_kernel_one_compiles_it(with_a_kernel, tmp_path):
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    with Process(with_a_kernel, env=env) as first, Process(with_a_kernel, env=env) as second:
        assert first.finish(timeout=START_TIMEOUT) == second.finish(timeout=START_TIMEOUT) == 0
    counts = re.findall(r"^4 0.5 compiled (\d)", first.output + second.output, re.M)
    assert len(counts) == 2 and sum(map(int, counts)) == 2  # once for each signature
