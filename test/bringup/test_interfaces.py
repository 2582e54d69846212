"""The interface packages in the user's cache."""

import json
import os
import signal
import sys
from pathlib import Path

import pytest
from ament_index_python import get_package_share_path

from arm_bringup.interfaces import Package, build_packages, needed_packages
from arm_description.errors import ArmError
from support.processes import ROOT, Process, run_arm, wait_until

HASHES = json.loads((ROOT / "test/data/interface-hashes.json").read_text())
INSTALLED = [Path(path) for path in os.environ["AMENT_PREFIX_PATH"].split(os.pathsep)]
NOTE = Package("note_msgs", {"Note.msg": "string text\n"})


def building(cache):
    """A process that builds NOTE into `cache`, then uses it."""
    script = f"""if True:
        import sys
        from pathlib import Path, PosixPath
        from arm_bringup.interfaces import Package, build_packages
        from rclpy.serialization import deserialize_message, serialize_message
        (prefix,) = build_packages([{NOTE!r}], {INSTALLED!r}, {cache!r})
        sys.path.append(str(prefix / "python"))
        from note_msgs.msg import Note
        print(deserialize_message(serialize_message(Note(text="it works")), Note).text)
    """
    return Process([sys.executable, "-c", script])


def test_the_stand_ins_have_the_type_hashes_of_upstream():
    built = {}
    for package in needed_packages():
        share = get_package_share_path(package.name)
        if package.name != "arm_interfaces":
            if "arm-stack" not in share.parts:
                pytest.skip(f"the real {package.name} is installed")
            for path in share.glob("*/*.idl"):
                own = json.loads(path.with_suffix(".json").read_text())["type_hashes"][0]
                built[own["type_name"]] = own["hash_string"]
    assert built == HASHES


def test_an_interrupted_build_and_two_at_once_do_no_harm(tmp_path):
    with building(tmp_path) as interrupted:
        wait_until(lambda: list(tmp_path.glob(".note_msgs-*/prefix/include")), timeout=60)
        os.killpg(interrupted.pid, signal.SIGKILL)
    with building(tmp_path) as first, building(tmp_path) as second:
        assert first.finish(timeout=120) == second.finish(timeout=120) == 0
    assert "it works" in first.output
    assert "it works" in second.output
    assert "Building ROS interfaces, once: note_msgs" in first.output
    assert len([path for path in tmp_path.iterdir() if path.is_dir()]) == 1


def test_an_edit_rebuilds_its_package_and_those_that_use_it(tmp_path, monkeypatch):
    def prefixes(note):
        user = Package("user_msgs", {"User.msg": "note_msgs/Note note\n"})
        other = Package("other_msgs", {"Other.msg": "bool flag\n"})
        return {prefix.name for prefix in build_packages([user, other, note], INSTALLED, tmp_path)}

    monkeypatch.setattr("arm_bringup.interfaces._build_all", lambda *_: None)
    changed = prefixes(Package("note_msgs", {"Note.msg": "int8 text\n"})) - prefixes(NOTE)
    assert {name.partition("-")[0] for name in changed} == {"note_msgs", "user_msgs"}


def test_a_broken_definition_is_named_and_leaves_no_package(tmp_path):
    with pytest.raises(ArmError, match=r"bad_msgs did not build: .*Text.*\.log"):
        build_packages([Package("bad_msgs", {"Bad.msg": "string Text\n"})], INSTALLED, tmp_path)
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_a_missing_compiler_is_one_line_that_says_what_to_install(tmp_path):
    if "arm-stack" not in get_package_share_path("tf2_msgs").parts:
        pytest.skip("the real interfaces are installed, so nothing is built")
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path), "PATH": "", "AMENT_PREFIX_PATH": ""}
    env.pop("CXX", None)
    done = run_arm("up", env=env)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "apt install g++" in line
