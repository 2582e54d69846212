"""The wheel of the sdist, and a git URL, in a clean venv elsewhere: `make test-install`."""

import os
import re
import shutil
import signal
import subprocess
import sys
import urllib.request
from contextlib import contextmanager

import pytest

from support.processes import ROOT, START_TIMEOUT, Process, require_tool

OURS = (
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "PYTHONPATH",
    "AMENT_PREFIX_PATH",
    "LD_LIBRARY_PATH",
    "_ROS_WHEELS_BOOTSTRAP_COMPLETE",
)


class User:
    def __init__(self, home):
        self.home, self.bin = home, home / "venv/bin"
        self.env = {name: value for name, value in os.environ.items() if name not in OURS}
        with self.source() as source:
            self.run(sys.executable, "-m", "build", "--no-isolation", "--outdir", home, source)
        (self.wheel,) = home.glob("*.whl")
        self.run(os.environ.get("WHEEL_PYTHON", sys.executable), "-m", "venv", "venv")

    @contextmanager
    def source(self):
        """A copy of the checkout with nothing built, which is gone before anything runs."""
        skipped = shutil.ignore_patterns(
            ".*", "__pycache__", "*.egg-info", "build", "dist", "node_modules", "static"
        )
        yield shutil.copytree(ROOT, self.home / "source", ignore=skipped)
        shutil.rmtree(self.home / "source")

    def run(self, *command, **variables):
        options = {"cwd": self.home, "env": self.env | variables, "capture_output": True}
        done = subprocess.run(command, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, extra=""):
        pins = "--constraint", ROOT / "requirements.lock"
        self.run(self.bin / "pip", "install", "--no-compile", *pins, f"{self.wheel}{extra}")

    def start(self, *arguments, **variables):
        return Process([self.bin / "arm", *arguments], cwd=self.home, env=self.env | variables)


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("home"))
    user.install()
    return user


def assert_serves_the_pendant(process):
    process.wait_for_output("Ctrl-C stops the arm", 3 * START_TIMEOUT)
    url = re.search(r"The pendant is at (\S+)", process.output)[1]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert b"joint_6" in direct.open(url + "scene").read()
    script = direct.open(url + "static/pendant.js").read().decode()
    assert "Emergency stop" in script and "Permission is hereby granted" in script
    (view,) = re.findall(r'"\./(world-\w+\.js)"', script)
    assert b"WebGLRenderer" in direct.open(url + f"static/{view}").read()
    assert process.finish(signal.SIGINT) == 0


def test_with_no_extra_it_needs_no_ros_and_no_compiler(user):
    bare = {"PATH": str(user.bin)}
    assert "ros-" not in user.run(user.bin / "pip", "list")
    assert "broken" not in user.run("arm", "doctor", **bare)
    assert "is done" in user.run("arm", "run", "palletising", "--record", "it", **bare)
    user.run("arm", "report", "it", "--output", "it.html", **bare)
    assert "uplot" in (user.home / "it.html").read_text()
    with user.start("sim", "--no-browser", "--port", 0, **bare) as process:
        assert_serves_the_pendant(process)
    with user.start("up", **bare) as process:
        assert process.finish() == 1 and "ros extra" in process.output


def test_with_the_ros_extra_it_comes_up(user):
    user.install("[ros]")
    with user.start("up", "--no-browser", "--port", 0) as process:
        assert_serves_the_pendant(process)


def test_a_git_url_installs_the_same_files_and_runs_a_cell(user):
    def files():
        listed = user.run(user.bin / "pip", "show", "--files", "arm-stack").partition("Files:")[2]
        return {name for name in listed.split() if not name.endswith(".pyc")}

    of_the_wheel = files()
    user.run(user.bin / "pip", "uninstall", "--yes", "arm-stack")
    with user.source() as source:
        git = require_tool("git"), "-C", source, "-c", "user.name=test", "-c", "user.email="
        for command in "init", "add .", "commit --message source":
            user.run(*git, *command.split())
        user.run(user.bin / "pip", "install", "--no-compile", f"git+{source.as_uri()}")
    assert files() == of_the_wheel
    assert "is done" in user.run("arm", "run", "gluing", PATH=str(user.bin))
