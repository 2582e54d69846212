"""Ctrl-C, wherever it falls."""

import signal
import sys

import pytest

from support.processes import ARM, Process, descendants, is_running, wait_until
from support.ros import new_namespace

IN_THE_BACKGROUND = ["sh", "-c", 'trap "" INT; exec "$@"', "sh"]

# The signal falls where Python drops exceptions: in a hook that runs at each fork.
IN_A_FORK = """
import os, signal, sys
from arm_bringup.cli import main
os.register_at_fork(after_in_parent=lambda me=os.getpid(): me == os.getpid() and os.kill(me, 2))
main()
"""
IN_A_FINALISER = """
import signal, time
from arm_bringup.interrupts import raise_on_signals
class Litter:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
raise_on_signals()
try:
    Litter()
    time.sleep(60)
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_arm_sim_stops_though_it_began_as_a_background_job(number):
    with Process([*IN_THE_BACKGROUND, *ARM, "sim", "--no-browser", "--port", 0]) as process:
        process.wait_for_output("Ctrl-C stops the arm")
        assert process.finish(number) == 0 and process.output.endswith("Stopped.\n")


def test_so_does_arm_run(tmp_path):
    table = tmp_path / "ticks.csv"
    command = [*ARM, "run", "circle", "--cycles", 10**6, "--csv", table]
    with Process([*IN_THE_BACKGROUND, *command]) as process:
        wait_until(lambda: any(path.stat().st_size for path in tmp_path.iterdir()), 180)
        assert process.finish(signal.SIGINT) != 0 and "Traceback" not in process.output


def test_arm_up_stops_on_a_signal_in_the_midst_of_a_fork():
    options = ["up", "--namespace", new_namespace(), "--no-pendant"]
    with Process([sys.executable, "-c", IN_A_FORK, *options]) as process:
        children = set()
        wait_until(lambda: children.update(descendants(process.pid)) or process.poll() == 0, 180)
        assert process.finish() == 0 and process.output.endswith("...\nStopped.\n")
        wait_until(lambda: not any(map(is_running, children)))


def test_a_signal_that_python_drops_is_raised_again():
    with Process([sys.executable, "-c", IN_A_FINALISER]) as process:
        assert process.finish(timeout=50) == 0 and process.output == "interrupted\n"
