"""Every test runs in the ROS environment of `arm up`, on loopback, in a domain of its own."""

import importlib.util
import os
import shlex
import sys
from types import SimpleNamespace

import pytest

# Before NumPy is imported: idle BLAS threads would spin on the cores that the nodes need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_sessionstart(session):
    from arm_bringup.environment import use_ros
    from support.processes import claim_domain

    if importlib.util.find_spec("rclpy"):
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        os.environ.pop("ROS_STATIC_PEERS", None)
        os.environ["ROS_DOMAIN_ID"] = str(claim_domain())
        use_ros()


@pytest.fixture(scope="session", autouse=True)
def _logs_and_runs_stay_out_of_the_home_folder(tmp_path_factory):
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("data"))
    os.environ["ROS_LOG_DIR"] = str(tmp_path_factory.mktemp("ros_logs"))


@pytest.fixture(scope="module")
def browser():
    """For one module only: Playwright runs an event loop on this thread for as long as it lives."""
    from support.browser import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `arm` in this process, where the kernels are already loaded."""
    from arm_bringup.cli import main

    def run(line, *more):
        monkeypatch.setattr(sys, "argv", ["arm", *shlex.split(line), *map(str, more)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        if isinstance(code, str):
            code, err = 1, err + code
        return SimpleNamespace(status=code, out=out, err=" ".join(err.replace("│", " ").split()))

    return run
