"""`arm doctor`, on this machine and on ones that lack something."""

import os
import sys

import pytest

from arm_bringup import doctor
from support.processes import run_arm


@pytest.fixture
def findings(monkeypatch):
    """Importing the whole stack takes seconds, and one package shows as much."""
    monkeypatch.setattr(doctor, "_PACKAGES", ["arm_bringup.interfaces"])
    return lambda: {finding.subject: finding for finding in doctor.examine()}


def test_nothing_is_broken_here():
    done = run_arm("doctor")
    assert done.returncode == 0, done.stdout + done.stderr
    for subject in "Libraries", "ROS 2", "Interfaces":
        assert f"\nok      {subject}" in done.stdout


@pytest.mark.parametrize(
    ("library", "words"),
    [
        ("raise ImportError('No module named filelock')", "No module named filelock"),
        ("import os, signal; os.kill(os.getpid(), signal.SIGKILL)", "another NumPy"),
    ],
)
def test_a_library_that_does_not_import_is_named(findings, monkeypatch, tmp_path, library, words):
    (tmp_path / "filelock.py").write_text(library)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    finding = findings()["Libraries"]
    assert finding.state == "broken"
    assert words in finding.detail
    assert "pip install" in finding.detail


def test_an_extra_that_is_not_installed_is_not_broken(monkeypatch, tmp_path):
    (tmp_path / "mujoco.py").write_text("raise ModuleNotFoundError('absent', name='mujoco')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(doctor, "_PACKAGES", ["arm_controller.hardware.mujoco"])
    assert {each.subject: each.state for each in doctor.examine()}["Libraries"] == "ok"


def test_without_ros_nothing_is_broken_and_the_extra_is_named(findings, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    found = findings()
    assert "broken" not in {finding.state for finding in found.values()}
    assert (found["ROS 2"].state, "'.[ros]'" in found["ROS 2"].detail) == ("absent", True)


def test_a_cache_that_cannot_be_made_is_named(findings, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert findings()["Cache"].state == "broken"


@pytest.mark.skipif("ROS_DISTRO" in os.environ, reason="needs ROS from wheels")
class TestOnWheels:
    def test_a_compiler_is_wanted_only_while_interfaces_are_unbuilt(
        self, findings, monkeypatch, tmp_path
    ):
        monkeypatch.setenv("CXX", "no-such-compiler")
        assert findings()["Interfaces"].state == "ok"
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.delenv("AMENT_PREFIX_PATH")
        finding = findings()["Interfaces"]
        assert (finding.state, "apt install g++" in finding.detail) == ("broken", True)
        assert not list(tmp_path.iterdir())

    def test_a_real_ros_on_top_of_them_is_broken(self, findings, monkeypatch, tmp_path):
        (tmp_path / "share/rclpy").mkdir(parents=True)
        monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=os.pathsep)
        finding = findings()["ROS 2"]
        assert (finding.state, str(tmp_path) in finding.detail) == ("broken", True)
