"""The same controller on MuJoCo's physics, judged by where MuJoCo has things."""

import csv
import itertools
import sys

import mujoco
import numpy as np
import pytest
import trimesh

from arm_controller import Arm, RefusedError
from arm_controller.conformance import check_driver
from arm_description import ArmError, load_arm
from arm_description.dynamics import Dynamics
from arm_description.files.editing.deriving import derive_arm_file
from arm_description.truth import true_arm
from arm_kinematics import Kinematics
from support.controller import Tape, dsp_of
from support.drivers import settings_file


def centres(arm):
    """In mm."""
    parts = dsp_of(arm).hardware.world.parts
    return {name: 1000 * part.pose[:3, 3] for name, part in parts.items()}


def test_the_palletising_cell_stacks_its_cartons(tmp_path, command):
    parts, scene = tmp_path / "parts.csv", tmp_path / "scene.xml"
    settings = settings_file(tmp_path, parts_file=str(parts), scene_file=str(scene))
    done = command("run palletising --hardware mujoco --hardware-settings", settings)
    assert "12 cartons are stacked" in done.out, done.err
    rows = {name: np.array(rest, float) for name, *rest in [*csv.reader(parts.open())][1:]}
    slots = itertools.product((85, 135), (-330, -260), (260, 350, 440))
    for number, slot in enumerate(slots, 1):
        assert np.linalg.norm(rows[f"carton_{number}"][:3] - slot[::-1]) < 0.5
    assert rows["carton_14"][1] - rows["carton_13"][1] == pytest.approx(60 + 20, abs=0.5)
    assert mujoco.MjModel.from_xml_path(str(scene)).key("end").qpos.size == 8 + 7 * len(rows)


@pytest.mark.parametrize("friction", [0.8, 0.02])
def test_fingers_hold_a_block_by_friction_alone(friction, tmp_path):
    settings = settings_file(tmp_path, friction=friction)
    with Arm.simulated("demo", hardware="mujoco", hardware_settings=settings) as arm:
        arm.run("demo", wait=False)
        arm.sleep(5.5)
        arm.stop()
        place = (340, -260, 120) if friction > 0.1 else (400, 260, 120)
        assert centres(arm)["block_1"] == pytest.approx(place, abs=1.5)
        arm.cell.reset()
        arm.sleep(0.5)
        assert centres(arm) == {"block_1": pytest.approx((620, 260, 120), abs=5)}
        with pytest.raises(RefusedError, match="builds its cell as it starts"):
            arm.cell.load("machine_tending")


def test_parts_fall_and_doors_and_belts_obey_their_signals(tmp_path):
    trimesh.creation.box((40, 40, 30)).export(tmp_path / "brick.stl")
    (tmp_path / "cell.yaml").write_text(
        """
        units: {length: mm, angle: deg}
        arm: simple3
        obstacles:
          hatch: {box: [100, 100, 10], xyz: [600, 0, 195], opens: {when: open, by: [0, 300, 0]}}
        parts:
          brick: {mesh: brick.stl, mass: 0.1, xyz: [600, 0, 215]}
        conveyors:
          belt: {from: [600, 0, 100], to: [700, 0, 100], speed: 500, runs: run, removes: true}
        signals:
          release: {output: 0}
          run: {output: 1}
          open: {input: 0, follows: release, after: 0.2}
          empty: {input: 1, inverted: true, sensor: {xyz: [600, 0, 130], radius: 5}}
        """
    )
    with Arm.simulated(tmp_path / "cell.yaml", hardware="mujoco") as arm:
        arm.cell.set("release", True)
        arm.sleep(0.15)
        assert centres(arm)["brick"][2] == pytest.approx(215, abs=0.1) and arm.cell.signals["empty"]
        arm.sleep(0.5)
        assert centres(arm)["brick"] == pytest.approx((600, 0, 115), abs=1)
        assert arm.cell.signals["open"] and not arm.cell.signals["empty"]
        arm.cell.set("run", True)
        arm.sleep(0.3)
        assert not centres(arm)


def test_a_coupled_arm_has_its_truths_geometry_and_weight_and_its_brakes_hold(tmp_path):
    wrist = {"joint_5": {"joint_5": 1, "joint_6": 1}, "joint_6": {"joint_5": 1, "joint_6": -1}}
    keys = {("coupling",): wrist, ("truth", "friction"): 0}
    (path := tmp_path / "arm.yaml").write_text(derive_arm_file("realistic6", path, lambda _: keys))
    truth = true_arm(model := load_arm(path))
    verdicts = check_driver(model, "mujoco", move="joint_5")
    assert [v for v in verdicts if not v.passed and v.subject != "ticks"] == []  # which is timed
    with Arm.simulated(model, hardware="mujoco") as arm:
        hardware = dsp_of(arm).hardware
        arm.set_payload(1.0)
        arm.move_joint(goal := model.home + 0.3)
        arm.sleep(0.3)
        tape = Tape(arm)
        arm.sleep(1.0)
        weight = Dynamics(truth, 1.0).gravity(goal) @ model.to_joints
        assert tape.ticks.torque.mean(axis=0) == pytest.approx(weight, abs=0.1, rel=0.02)
        arm.disable()
        arm.sleep(0.5)
        assert hardware.world.tip == pytest.approx(Kinematics(truth).fk(goal), abs=3e-4)


def test_a_missing_extra_and_a_missing_folder_are_named(tmp_path, monkeypatch):
    settings = settings_file(tmp_path, parts_file=str(tmp_path / "no" / "parts.csv"))
    with pytest.raises(ArmError, match="there is no such folder"):
        Arm.simulated("simple3", hardware="mujoco", hardware_settings=settings)
    monkeypatch.setitem(sys.modules, "mujoco", None)
    with pytest.raises(ArmError, match="pip install mujoco"):
        Arm.simulated("simple3", hardware="mujoco")
