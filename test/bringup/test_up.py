"""`arm up` from end to end: real processes, real DDS, plain clients."""

import re
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from moveit_msgs.srv import GetPositionFK
from playwright.sync_api import expect
from sensor_msgs.msg import JointState

from arm_analysis import RunDatabase
from arm_controller import Arm, StoppedError
from arm_description.ros import from_pose
from support.controller import tidy
from support.operators import ByHand
from support.pendant import fault_and_recover, jog_teach_and_play, pendant_page
from support.processes import (
    ARM,
    ROOT,
    Process,
    child_named,
    descendants,
    is_running,
    run_arm,
    wait_until,
)
from support.rigs import frozen
from support.ros import Client, Transforms, new_namespace


@contextmanager
def up(*arguments):
    namespace = new_namespace()
    with Process([*ARM, "up", "--namespace", namespace, *arguments]) as process:
        process.wait_for_output("Ctrl-C stops the arm")
        process.namespace = namespace
        with Arm.connect(namespace, timeout=30) as process.arm:
            yield process


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with up(
        "--no-browser", "--port", 0, "--programs", tmp_path_factory.mktemp("programs")
    ) as stack:
        yield stack


def test_a_plain_client_asks_ik_and_moves_there(stack):
    example = [sys.executable, ROOT / "examples/01_move_to_pose.py", 380, -120, 330]
    done = run_arm("exec", *example, "--ros-args", "-r", f"__ns:={stack.namespace}")
    assert done.stdout.endswith("SUCCEEDED\n"), done.stderr
    goal = [float(value) for value in re.findall(r"(\S+) rad", done.stdout)]
    with Client(stack.namespace) as client:
        states, transforms = client.listen(JointState, "joint_states"), Transforms(client)
        client.spin_until(lambda: states and np.allclose(states[-1].position[:6], goal, 0, 1e-4))
        request = GetPositionFK.Request(fk_link_names=["tool0"])
        request.robot_state.joint_state = states[-1]
        (stamped,) = client.call(GetPositionFK, "arm_kinematics/compute_fk", request).pose_stamped
        pose = from_pose(stamped.pose)
        assert pose[:3, 3] == pytest.approx([0.38, -0.12, 0.33], abs=1e-4)
        client.spin_until(lambda: np.allclose(transforms.pose("tool0"), pose, 0, 1e-4))
    with RunDatabase() as database:
        wait_until(
            lambda: [(r.title, r.outcome) for r in database.runs(1)] == [("trajectory", "done")]
        )


def test_the_pendant_drives_the_ros_arm(stack, browser):
    url = re.search(r"The pendant is at (\S+)", stack.output)[1]
    with pendant_page(browser, url) as page:
        jog_teach_and_play(page, tidy(stack.arm))
        fault_and_recover(page, stack.arm)


@pytest.mark.parametrize("event", ["the tab is closed", "its process hangs"])
def test_a_looping_program_does_not_outlast_its_pendant(stack, browser, event):
    url, arm = re.search(r"The pendant is at (\S+)", stack.output)[1], tidy(stack.arm)
    with pendant_page(browser, url) as page:
        person = ByHand(page)
        person.loop("steps: [{move_joint: {to: {joints: [90, 0, 0, 0, -90, 0]}, speed: 3}}]")
        wait_until(lambda: arm.status.command_velocity[0] > 0.1)
        assert "busy with a program" in person.refusal_of_a_jog()
        if event == "the tab is closed":
            person.leave()
            wait_until(lambda: arm.status.state == "ready")
        else:
            with frozen(child_named(stack.pid, "arm_pendant")):
                wait_until(lambda: arm.status.state == "paused")
                expect(page.locator("#fault")).to_contain_text("stops cannot get through")


def test_a_program_runs_live_from_the_command_line(stack, tmp_path):
    tidy(stack.arm)
    program, table = tmp_path / "nod.yaml", tmp_path / "nod.csv"
    program.write_text(
        "format: 1\nunits: {length: mm, angle: deg}\n"
        "steps: [{move_joint: {to: {joints: [0, 0, 0, 0, -70, 0]}, duration: 0.5}}]\n"
    )
    done = run_arm("run", program, "--live", "--namespace", stack.namespace, "--csv", table)
    assert done.returncode == 0, done.stderr
    commands = np.genfromtxt(table, delimiter=",", names=True)["joint_5command"]
    assert np.degrees(commands[[0, -1]]) == pytest.approx([-90, -70], abs=0.01)


def test_a_second_arm_runs_beside_it_and_leaves_nothing_after_sigkill(stack):
    assert "already up" in run_arm("up", "--namespace", stack.namespace).stderr
    files = set(Path("/dev/shm").iterdir())
    with up("simple3", "--prefix", "right_", "--no-pendant") as other, Client() as client:
        transforms, arms = Transforms(client), (tidy(stack.arm), other.arm)
        goals = [arm.model.home + 0.2 for arm in arms]
        for job in [arm.move_joint(q, wait=False) for arm, q in zip(arms, goals, strict=True)]:
            job.wait()
        for arm, q, tip in zip(arms, goals, ("tool0", "right_tool0"), strict=True):
            pose = arm.kinematics.fk(q)
            client.spin_until(lambda t=tip, p=pose: np.allclose(transforms.pose(t), p, 0, 1e-3))
        children = descendants(other.pid)
        names = sorted(Path(f"/proc/{pid}/comm").read_text().strip() for pid in children)
        assert names == [
            "arm_controller",
            "arm_dsp",
            "arm_kinematics",
            "arm_relay",
            "robot_state_pub",
        ]
        # Only what these processes hold: other programs on the machine use /dev/shm too.
        maps = "".join(Path(f"/proc/{pid}/maps").read_text() for pid in (other.pid, *children))
        ours = {Path(name) for name in re.findall(r"/dev/shm/\S+", maps) if "fast" not in name}
        other.kill()
        wait_until(lambda: not any(map(is_running, children)))
    assert ours and not any(path.exists() for path in ours - files)
    assert stack.arm.status.state == "ready"


def test_ctrl_c_stops_the_arm_and_exits_cleanly(stack):
    arm, children = tidy(stack.arm), descendants(stack.pid)
    job = arm.move_joint(arm.model.home + np.eye(6)[0], duration=60, wait=False)
    wait_until(lambda: arm.status.state == "moving")
    assert stack.finish(signal.SIGINT) == 0
    with pytest.raises(StoppedError, match="disabled"):
        job.wait()
    assert stack.output.endswith("Stopped.\n") and "Traceback" not in stack.output
    assert not any(map(is_running, children))


def test_a_bad_arm_is_one_line():
    done = run_arm("up", "industrial7", "--namespace", new_namespace(), "--no-pendant")
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "industrial6" in done.stderr
