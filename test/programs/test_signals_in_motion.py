"""Outputs that switch on the path, and moves that an input ends. Read tick by tick in the DSP."""

import numpy as np
import pytest

from arm_controller import Arm, RefusedError, StoppedError
from arm_motion import Planner, Switch
from arm_motion.programs import plan_program
from support.cells import down, job, running
from support.controller import dsp_of, until

GLUE = "signals:\n  glue: {output: 5}\n"
BEAD = """\
steps:
  - move_joint: {to: {xyz: [400, -200, 400], rpy: [180, 0, 180]}}
  - move_line: {to: {xyz: [400, 0, 400]}, speed: 250, blend: 10}
  - set_output: {signal: glue, value: on, AT}
  - move_line: {to: {xyz: [400, 200, 400]}, speed: 250}
"""


def watch_ticks(arm, line):
    """A function that gives the output's level, and the true and the commanded tip's y, by tick."""
    dsp, levels, joints = dsp_of(arm), [], []
    write = dsp.hardware.write

    def record():
        write()
        levels.append(dsp.hardware.tool["outputs"].item() >> line & 1)
        joints.append([dsp.hardware.mechanism.joints, dsp.joints["command"].copy()])

    def recorded():
        true, command = (1000 * arm.kinematics.fk(q)[:, 1, 3] for q in np.swapaxes(joints, 0, 1))
        return np.array(levels), true, command

    dsp.hardware.write = record
    return recorded


@pytest.mark.parametrize("override", [1.0, 0.63, 0.2])
@pytest.mark.parametrize(
    ("key", "amount"),
    [("distance", -37.3), ("distance", 0), ("distance", 61), ("time", -0.12), ("time", 0.2)],
)
def test_an_output_switches_at_its_place_and_the_speed_holds(tmp_path, override, key, amount):
    with running(tmp_path, GLUE) as arm:
        arm.set_override(override)
        recorded = watch_ticks(arm, 5)
        arm.run(job(BEAD.replace("AT", f"{key}: {amount}")))
    level, true, command = recorded()
    tick = level.argmax()
    assert true[tick] == pytest.approx(
        amount if key == "distance" else amount * 250 * override, abs=0.5
    )
    assert level[tick:].all()
    assert np.diff(command[tick - 100 : tick + 100]) == pytest.approx(0.25 * override, rel=0.01)


def test_a_move_takes_switches_and_a_stop_forgets_those_ahead(tmp_path):
    with running(tmp_path, GLUE) as arm:
        arm.move_joint(down(400, -100, 400))
        recorded = watch_ticks(arm, 5)
        pulse = [Switch("glue", True, -0.15), Switch(5, False, -0.149), Switch(5, True, -0.01)]
        move = arm.move_line(down(400, 100, 400), switches=pulse, wait=False)
        until(arm, lambda: arm.pose[1, 3] > 0.02)
        arm.stop()
        assert move.done
        arm.move_line(down(400, 150, 400))
    level, true, _ = recorded()
    assert true[level > 0][[0, -1]] == pytest.approx([-50, -49], abs=0.5)


def test_a_stepped_program_switches_in_the_same_place(tmp_path):
    with running(tmp_path, GLUE) as arm:
        recorded = watch_ticks(arm, 5)
        run = arm.run(job(BEAD.replace("AT", "distance: 61")), wait=False)
        until(arm, lambda: arm.status.activity.step == "2")
        arm.pause()
        for _ in range(2):
            arm.step()
            until(arm, lambda: run.done or arm.status.state == "paused")
        assert run.done
    level, true, _ = recorded()
    assert true[level.argmax()] == pytest.approx(61, abs=0.5)


def test_a_drawings_output_is_off_while_it_is_paused_and_once_it_is_stopped():
    with Arm.simulated("gluing") as arm:
        arm.run("gluing", wait=False)
        until(arm, lambda: any(arm.status.outputs))
        arm.sleep(0.1)
        for order, drawing in ((arm.pause, False), (arm.resume, True), (arm.stop, False)):
            order()
            arm.sleep(0.03)
            assert any(arm.status.outputs) == drawing


PROBE = """\
parts:
  pile: {box: [80, 80, HEIGHT], xyz: [410, 0, HALF]}
signals:
  touch: {input: 4, sensor: {tool: tcp, xyz: [0, 0, 20], radius: 2}}
"""
SEARCH = """\
tool: tcp
variables: {missed: off}
steps:
  - move_line: {to: {xyz: [410, 0, 150]}, speed: 40, until: touch, keep: top,
      on_miss: [set: {missed: on}, leave: program]}
  - move_line: {to: top, offset: [0, 0, 30]}
"""


@pytest.mark.parametrize("height", [100, 173.3, 251.7])
def test_a_guarded_move_stops_on_its_input_and_keeps_the_place(tmp_path, height):
    with running(
        tmp_path, PROBE.replace("HEIGHT", str(height)).replace("HALF", str(height / 2))
    ) as arm:
        dry = plan_program(job(SEARCH), Planner(arm.cell.state.cell))
        assert arm.run(job(SEARCH)).wait().duration == pytest.approx(dry.cycle_time, rel=0.01)
        assert arm.variables["missed"] == (height == 100)
        if height > 100:
            assert 1000 * arm.variables["top"][2, 3] == pytest.approx(height + 22, abs=0.1)
            assert 1000 * arm.pose[2, 3] == pytest.approx(height + 152, abs=0.15)
            assert 1000 * arm.search([0.41, 0, 0.1], "touch", tool="tcp")[2, 3] == pytest.approx(
                height + 22, abs=0.1
            )
        else:
            assert arm.search([0.41, 0, 0.14], "touch", tool="tcp") is None


def test_a_real_input_is_read_to_the_tick_and_a_miss_fails_the_program(tmp_path):
    guard = "speed: 200, until: {number: 7}, keep: hit"
    line = f"steps: [move_line: {{to: {{xyz: [0, 100, 0]}}, relative: frame, {guard}}}]"
    with running(tmp_path, "") as arm:
        hardware = dsp_of(arm).hardware
        read = hardware.read

        def switch_in_the_way():
            read()
            hardware.tool["inputs"] = (
                0.0437 < arm.kinematics.fk(hardware.mechanism.joints.copy())[1, 3] < 0.05
            ) << 7

        hardware.read = switch_in_the_way
        arm.run(job(line))
        assert arm.variables["hit"][1, 3] == pytest.approx(0.0437, abs=3e-4)
        with pytest.raises(
            StoppedError, match=r"job.yaml:1: .* input 7 did not turn on on the way"
        ):
            arm.run(job(line))


def test_the_dsp_switches_a_drawings_output_off_if_the_host_hangs():
    with Arm.simulated("gluing") as arm:
        arm.run("gluing", wait=False)
        until(arm, lambda: any(arm.status.outputs))
        dsp = dsp_of(arm)
        arm.inject("stalled_host", duration=5)
        arm.sleep(0.5)
        assert dsp.sequencer.fault and not dsp.hardware.tool["outputs"].item()


def test_a_pause_does_not_shorten_an_outputs_delay(tmp_path):
    with running(tmp_path, GLUE) as arm:
        arm.run(job(BEAD.replace("AT", "time: 0.5")), wait=False)
        until(arm, lambda: arm.status.activity.step == "4")
        began = arm.status.time
        arm.pause()
        until(arm, lambda: arm.status.outputs[5])
        assert arm.status.time - began == pytest.approx(0.5, abs=0.011)


def test_the_last_word_holds_for_an_output(tmp_path):
    crossing = BEAD.replace(
        "AT}", "distance: 15}\n  - set_output: {signal: glue, value: off, distance: -15}"
    )
    with running(tmp_path, GLUE) as arm:
        recorded = watch_ticks(arm, 5)
        assert "only the later is made" in arm.run(job(crossing)).wait().notes[-1]
        for act in (arm.set_output, arm.cell.set):
            with pytest.raises(RefusedError, match="not the text 'off'"):
                act("glue", "off")
    assert not recorded()[0].any()
