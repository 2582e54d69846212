"""Bus servos in real time: the simulator's process, the controller's node and the pendant."""

import signal
import subprocess

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from playwright.sync_api import expect

from arm_controller import Arm
from arm_description.files.editing.deriving import derive_arm_file
from arm_pendant import Pendant
from support.browser import visit
from support.drivers import PATIENT
from support.pendant import VIEW, steps, tab, until
from support.processes import ARM, START_TIMEOUT, Process, wait_until
from support.ros import Client, new_namespace, start_node
from support.servo_bus import on_the_desk, small_arm, true_settings


def test_health_shows_everywhere_and_a_hand_teaches_on_the_pendant(browser, tmp_path):
    model, port, file = small_arm(tmp_path), tmp_path / "port", tmp_path / "small.yaml"
    with on_the_desk(model, port, "xl430-w250") as twin:  # mounted as the process's will be
        limits = PATIENT | {"hardware_silence": 20}
        settings = true_settings(twin, timeout=10, limits=limits, hold_on=["estop"])
    simulate = [*ARM, "bus", "simulate", file, "--port", port, "--servo", "xl430-w250"]
    with Process(simulate, stdin=subprocess.PIPE) as servos:
        servos.wait_for_output("4 servos listen")
        namespace = new_namespace()
        # The process's servos are as they left the factory, and joint 1's reaches no further.
        (narrow := tmp_path / "narrow.yaml").write_text(
            derive_arm_file(file, narrow, lambda _: {("joints", "joint_1", "range"): [-50, 50]})
        )
        parameters = {"arm": narrow, "hardware": "dynamixel", "hardware_settings": settings}
        with (
            start_node("arm_controller.ros.node", namespace, **parameters),
            Arm.connect(namespace, timeout=30) as arm,
            Client(namespace) as client,
            Pendant(arm, port=0, programs=tmp_path, database=tmp_path / "runs.db") as pendant,
            visit(browser, pendant.url, 910, 600, without=VIEW) as page,
        ):
            expect(page.locator("#state")).to_have_text("disabled", timeout=1000 * START_TIMEOUT)
            print("heat 2 71", file=servos.stdin, flush=True)
            expect(page.locator(".health.warning")).to_contain_text("12.0\xa0V")
            assert [drive.hot for drive in arm.status.health] == [False, True, False, False]
            reports = client.listen(DiagnosticArray, "/diagnostics")
            hot = f"{namespace[1:]}/arm_controller: joint_2", DiagnosticStatus.WARN
            client.spin_until(lambda: hot in [(s.name, s.level) for r in reports for s in r.status])

            page.get_by_role("button", name="Record by hand").click()
            expect(page.locator("#recording")).to_be_visible()
            print("pose 10 50 -50", file=servos.stdin, flush=True)
            until(page, lambda: abs(np.degrees(arm.joints) - (10, 50, -50)).max() < 0.3)
            page.click("#record-jog")
            expect(page.locator("#notice")).to_contain_text("now at the program's end")
            page.click("#teach-here")
            tab(page, "Program")
            expect(steps(page)).to_have_count(2)

            arm.enable()
            arm.estop()
            expect(page.locator("#holding")).to_be_visible()
            arm.reset()
            assert servos.finish(signal.SIGINT) == 0 and not port.is_symlink()
            assert wait_until(lambda: arm.status.fault).code == "cable_unplugged"
        servos.stdin.close()
