"""Parts are gripped, carried, weighed, collided with, put down and stacked."""

import numpy as np
import pytest

from arm_controller import Arm, RefusedError, StoppedError
from arm_description import ArmError
from arm_description.poses import pose_from_rpy
from arm_motion import MoveError, Planner, ToolJog
from arm_motion.programs import Draft, ProgramError, plan_program
from support.arms import real_path
from support.cells import CUP, HEAD, cell_of, centre, down, job, running
from support.controller import Tape

YARD = (
    CUP
    + """\
obstacles:
  table: {box: [300, 700, 100], xyz: [420, 0, 50]}
  wall: {box: [300, 2, 60], xyz: [420, 0, 130]}
parts:
  crate: {box: [80, 60, 50], mass: 2, xyz: [420, 200, 125]}
  stack: {box: [80, 60, 50], xyz: [420, -200, 125]}
  peg: {cylinder: [12, 40], mass: 0.1, xyz: [320, 120, 120]}
signals:
  vacuum: {output: 3}
  sucked_on: {input: 2, holds: cup}
"""
)

LIFTING = [1, 2, 4]  # the other joints stand still, where friction holds any torque


@pytest.fixture
def arm(tmp_path):
    with running(tmp_path, YARD) as arm:
        yield arm


def fetch(arm, height=150):
    arm.move_joint(down(420, 200, 220), tool="cup")
    arm.move_line(down(420, 200, height), tool="cup")
    arm.set_output("vacuum", True)


def test_a_carried_part_is_refused_by_name_where_the_bare_tool_passes(arm):
    fetch(arm)
    arm.move_line(down(420, 200, 190), tool="cup")
    with pytest.raises(MoveError, match="crate would hit wall"):
        arm.move_line(down(420, -100, 190), tool="cup")
    arm.move_line(down(420, 200, 230), tool="cup")
    arm.move_line(down(420, -200, 230), tool="cup")
    with pytest.raises(MoveError, match="crate would hit stack"):
        arm.move_line(down(420, -200, 198), tool="cup")
    for _ in range(100):
        arm.jog(ToolJog((0, 0, -0.05)))
        arm.sleep(0.02)
    assert arm.status.jog_blocked == "crate would hit stack"
    arm.stop()
    arm.set_output("vacuum", False)
    assert centre(arm, "crate") == pytest.approx([420, -200, 175], abs=0.1)
    arm.move_line(down(420, -100, 210), tool="cup")
    arm.move_line(down(420, -100, 190), tool="cup")
    arm.move_line(down(420, 200, 190), tool="cup")


def test_the_torques_show_the_weight_from_the_grip_to_the_release(arm):
    def torque_passing():
        """Up and down through one place, so that friction cancels."""
        tape = Tape(arm)
        for height in (260, 200):
            arm.move_line(down(420, 200, height), 0.03, tool="cup")
        ticks = tape.ticks
        passing = abs(arm.kinematics.fk(ticks.command)[:, 2, 3] - 0.37) < 0.005
        return ticks.torque[passing][:, LIFTING].mean(axis=0), ticks.command[passing][0]

    arm.move_joint(down(420, 200, 200), tool="cup")
    before, joints = torque_passing()
    fetch(arm)
    arm.move_line(down(420, 200, 200), tool="cup")
    assert arm.status.payload == 2
    weight = (
        arm.kinematics.jacobian(joints)[2, LIFTING] * 2 * 9.81
    )  # it hangs straight below the tip
    assert torque_passing()[0] - before == pytest.approx(weight, abs=0.03 * abs(weight).max())
    arm.set_output("vacuum", False)
    assert torque_passing()[0] == pytest.approx(before, abs=0.03 * abs(weight).max())


def test_a_grip_that_misses_holds_nothing_and_a_program_can_know(arm):
    text = """\
tool: cup
variables: {height: 150}
steps:
  - move_joint: {to: {xyz: [420, 200, 220], rpy: [180, 0, 180]}}
  - move_line: {to: {xyz: [420, 200, height]}}
  - set_output: {signal: vacuum, value: on}
  - if: {when: not holding and not sucked_on, then: [fail: "missed at {height}"]}
  - move_line: {to: {xyz: [420, 200, 220]}}
"""
    with pytest.raises(StoppedError, match=r"job.yaml:7: step 4.1 \(fail\): missed at 155"):
        arm.run(job(text), variables={"height": 155})
    assert not any(part.held_by for part in arm.cell.parts.values()) and not arm.status.payload
    arm.run(job(text))  # the cup is still on, and takes the crate as it stops on it
    assert arm.cell.parts["crate"].held_by == "cup" and arm.status.inputs[2]
    assert centre(arm, "crate") == pytest.approx([420, 200, 195], abs=0.3)


def test_fingers_stop_on_a_part_centre_it_and_keep_it_through_every_stop(tmp_path):
    with running(tmp_path, YARD.replace(CUP, "").partition("signals")[0]) as arm:
        arm.move_joint(down(320, 125, 200), tool="tcp")
        assert not arm.grip("close").wait().stalled  # on air
        arm.grip("open")
        arm.move_line(down(320, 125, 125), tool="tcp")
        assert arm.grip("close").wait().stalled
        assert arm.status.gripper_position == pytest.approx(0.012, abs=3e-4)
        assert centre(arm, "peg") == pytest.approx([320, 125, 120], abs=0.1)
        arm.move_line(down(320, 125, 200), tool="tcp")
        for order in (arm.stop, arm.estop, arm.reset, arm.enable):
            order()
            assert arm.cell.parts["peg"].held_by == "gripper" and arm.status.payload == 0.1
        arm.move_line(down(420, 200, 230), tool="tcp")
        arm.grip("open")
        assert centre(arm, "peg") == pytest.approx([420, 200, 170], abs=0.2)  # on the crate
        assert not arm.grip("close").wait().stalled
        arm.cell.reset()
        assert centre(arm, "peg") == pytest.approx([320, 120, 120])


def test_a_part_that_is_let_go_stops_on_a_thin_plate_and_else_on_the_floor(tmp_path):
    shelf = YARD.replace(
        "obstacles:\n", "obstacles:\n  foil: {box: [60, 60, 0.02], xyz: [300, 420, 60]}\n"
    )
    for y, height in ((420, 85.01), (490, 25)):
        with running(tmp_path, shelf) as arm:
            fetch(arm)
            arm.move_line(down(420, 200, 260), tool="cup")
            arm.move_joint(down(300, y, 260), tool="cup")
            arm.set_output("vacuum", False)
            assert centre(arm, "crate")[2] == pytest.approx(height, abs=0.02)


def test_a_program_is_refused_whole_if_its_part_would_hit_or_is_too_heavy(tmp_path):
    program = job("""\
tool: cup
steps:
  - move_joint: {to: {xyz: [420, 200, 220], rpy: [180, 0, 180]}}
  - move_line: {to: {xyz: [420, 200, 150]}}
  - set_output: {signal: vacuum, value: on}
  - move_line: {to: {xyz: [420, 200, 190]}}
  - move_line: {to: {xyz: [420, -100, 190]}}
""")
    for text, words in (
        (YARD, ":7: .* crate would hit wall"),
        (YARD.replace("mass: 2", "mass: 4"), ":5: .* crate weighs 4 kg"),
    ):
        with running(tmp_path, text) as arm:
            with pytest.raises(ProgramError, match=words):
                arm.run(program)
            assert arm.status.command == pytest.approx(arm.model.home) and not any(
                arm.status.outputs
            )


def test_a_move_is_checked_again_if_the_cell_is_not_as_foreseen(tmp_path):
    gate = """\
obstacles:
  gate: {box: [100, 10, 100], xyz: [410, 150, 380], opens: {when: clear, by: [0, 0, -300]}}
signals:
  clear: {input: 0, value: on}
"""
    with running(tmp_path, gate) as arm:
        run = arm.run(
            job("steps: [wait: 1, move_line: {to: {xyz: [0, 250, 0]}, relative: frame}]"),
            wait=False,
        )
        arm.cell.force("clear", False)
        with pytest.raises(ProgramError, match="would hit gate"):
            run.wait()
        assert arm.status.command == pytest.approx(arm.model.home)


@pytest.mark.parametrize(("shift", "turn"), [((40, -60, 30), 25), ((-50, 120, 0), -70)])
def test_a_taught_program_follows_its_fixture_and_the_rest_stays(tmp_path, shift, turn):
    def layout(xyz, yaw):
        return cell_of(
            tmp_path,
            f"""\
frames:
  bench: {{xyz: [400, 0, 0]}}
  fixture: {{frame: bench, xyz: {list(xyz)}, rpy: [0, 0, {yaw + 0}]}}
obstacles:
  jig: {{box: [80, 80, 100], frame: fixture, xyz: [0, 0, 50]}}
  post: {{cylinder: [30, 500], xyz: [0, 500, 250]}}
""",
        )

    old, new = layout((0, 0, 0), 0), layout(shift, turn)
    planner, draft = Planner(old), Draft("tool: tcp\nframe: fixture\n")
    spots = {"above": (0.0, 0.0, 0.2), "on": (0.02, 0.01, 0.12), "beside": (0.0, 0.11, 0.12)}
    joints = old.arm.home
    for name, xyz in spots.items():
        tip = (
            old.frames["fixture"]
            @ pose_from_rpy(xyz, (np.pi, 0, np.pi))
            @ pose_from_rpy((0, 0, -0.1))
        )
        joints = planner.kinematics.ik(tip, joints)
        draft = draft.teach(name, joints, planner)
        draft = draft.add_step({"move_joint" if name == "above" else "move_line": {"to": name}})
    with Arm.simulated(new) as arm:
        arm.run(draft.program)
        reached = np.linalg.inv(new.frames["fixture"]) @ arm.pose @ pose_from_rpy((0, 0, 0.1))
    assert reached == pytest.approx(pose_from_rpy(spots["beside"], (np.pi, 0, np.pi)), abs=2e-4)
    assert new.obstacles["post"].pose == pytest.approx(old.obstacles["post"].pose)
    assert new.obstacles["jig"].pose[:3, 3] - old.obstacles["jig"].pose[:3, 3] == pytest.approx(
        np.array(shift) / 1000
    )


def test_a_cell_is_replaced_only_at_rest_and_only_round_the_same_arm(arm):
    moved = HEAD + YARD.replace("[420, 200, 125]", "[420, 250, 125]")
    move = arm.move_joint(arm.model.home + 0.1, 0.1, wait=False)
    with pytest.raises(RefusedError, match="busy with a move"):
        arm.cell.revise(moved, "new.yaml")
    move.wait()
    for text, words in (
        (moved.replace("15, 140", "20, 140"), "start the controller on this file"),
        (moved.replace("industrial6", "desktop6"), "new.yaml:2: .* another arm"),
    ):
        with pytest.raises(ArmError, match=words):
            arm.cell.revise(text, "new.yaml")
    assert centre(arm, "crate")[1] == pytest.approx(200)
    arm.cell.revise(moved, "new.yaml")
    assert centre(arm, "crate")[1] == pytest.approx(250)


def test_a_plan_in_a_state_knows_what_is_held_there(arm):
    fetch(arm)
    planner = Planner(arm.model).in_cell(arm.cell.state)
    drop = job(
        "tool: cup\nsteps: [move_line: {to: {xyz: [420, 100, 160]}},"
        " set_output: {number: 3, value: off}]"
    )
    end = plan_program(drop, planner, arm.status.command).cell
    assert end.parts["crate"].pose[:3, 3] == pytest.approx([0.42, 0.1, 0.125], abs=2e-4)
    assert arm.cell.parts["crate"].held_by == "cup"


@pytest.mark.parametrize("way", ["on the path", "run on from stepping"])
def test_a_part_that_is_caught_at_a_stop_counts_in_the_moves_after_it(arm, way):
    early = ", distance: -5" * (way == "on the path")
    steps = [
        "move_joint: {to: {xyz: [420, 200, 220], rpy: [180, 0, 180]}}",
        "move_line: {to: {xyz: [420, 200, 150]}}",
        "move_line: {to: {xyz: [420, 200, 230]}}",
    ]
    steps.insert(2 if early else 0, f"set_output: {{signal: vacuum, value: on{early}}}")
    text = "tool: cup\nsteps:\n" + "".join(f"  - {step}\n" for step in steps)
    with pytest.raises(ProgramError, match="crate would hit wall"):
        arm.run(job(text + "  - move_line: {to: {xyz: [420, 0, 190]}}"))
    run = arm.run(job(text), single_step=not early, wait=False)
    arm.sleep(0.1)
    arm.run_on()
    run.wait()
    assert centre(arm, "crate")[2] == pytest.approx(205, abs=0.3)


DOORWAY = """\
obstacles:
  gate: {box: [100, 10, 100], xyz: [410, 150, 380], opens: {when: clear, by: [0, 0, -300]}}
signals:
  shut: {output: 0}
  clear: {input: 0, follows: shut, after: 1.5, inverted: true}
"""
THROUGH = "move_line: {to: {xyz: [0, 250, 0]}, relative: frame, speed: 80}"


def test_a_door_that_is_about_to_shut_or_shuts_in_a_pause_is_in_the_way(tmp_path):
    with running(tmp_path, DOORWAY) as arm:
        with pytest.raises(ProgramError, match="would hit gate"):
            arm.run(job(f"steps: [set_output: {{signal: shut, value: on}}, {THROUGH}]"))
        run = arm.run(job(f"steps: [{THROUGH}]"), wait=False)
        arm.sleep(0.2)
        arm.pause()
        arm.cell.force("clear", False)
        held = arm.status.command
        arm.resume()
        with pytest.raises(StoppedError, match=r"the cell has changed, and \w+ would hit gate"):
            run.wait()
        assert arm.status.command == pytest.approx(held, abs=1e-9)


def test_fingers_with_no_real_shapes_hold_what_is_at_the_tip(tmp_path):
    cube = "parts: {cube: {box: [25, 25, 25], mass: 0.02, xyz: [200, 0, 12.5]}}"
    (tmp_path / "desk.yaml").write_text(f"arm: {real_path('so101')}\n{cube}")
    steps = """\
points:
  cube: {xyz: [200, 0, 15], direction: [0, 0, -1]}
steps:
  - gripper: open
  - move_joint: {to: cube, offset: [0, 0, 40]}
  - move_line: {to: cube}
  - gripper: close
  - move_line: {to: cube, offset: [0, 0, 40]}
"""
    with Arm.simulated(tmp_path / "desk.yaml") as arm:
        arm.run(job(steps))
        assert centre(arm, "cube")[2] == pytest.approx(52.5, abs=1)
