"""Belts, sensors and signals."""

import numpy as np
import pytest

from arm_description import ArmError
from arm_kinematics import Kinematics
from arm_motion import MoveError
from arm_motion.cell import CellSimulation
from arm_motion.cell.simulation import Reading
from support.cells import CUP, cell_of, centre, down, running

LINE = (
    CUP
    + """\
parts:
  can: {cylinder: [25, 50], mass: 0.2}
conveyors:
  infeed: {from: [400, 700, 100], to: [400, 300, 100], speed: 100, feeds: can, every: 1.5}
  outfeed: {from: [400, -200, 100], to: [400, -500, 100], speed: 100, removes: true, runs: away}
signals:
  vacuum: {output: 0}
  away: {output: 1}
  there: {input: 0, sensor: {xyz: [400, 270, 125], radius: 10}}
  gone: {input: 1, follows: away, after: 1.5, inverted: true}
"""
)


def stepped(speed, every, pitch, length, seconds, tick=2e-4):
    """How far each part has come, by small steps."""
    places, last = [], -np.inf
    for time in np.arange(0, seconds, tick):
        if time - last >= every - 1e-9 and (not places or places[-1] >= pitch - 1e-9):
            places.append(0.0)
            last = time
        for i, place in enumerate(places):
            places[i] = max(
                place, min(place + speed * tick, places[i - 1] - pitch if i else length)
            )
    return places


@pytest.mark.parametrize("seed", range(6))
def test_a_belt_feeds_and_queues_alike_however_often_it_is_looked_at(tmp_path, seed):
    rng = np.random.default_rng(seed)
    speed, every, gap, seconds = rng.uniform((50, 0, 0, 2), (300, 2, 40, 9)).round(2)
    keys = f"speed: {speed}, feeds: can, every: {every}, gap: {gap}"
    cell = cell_of(tmp_path, LINE.replace("speed: 100, feeds: can, every: 1.5", keys))
    for looks in (0, 200):
        simulation = CellSimulation(cell, Kinematics(cell.arm))
        for time in (0.0, *np.sort(rng.uniform(0, seconds, looks)), seconds):
            simulation.observe(Reading(time, cell.arm.home))
        travels = [700 - 1000 * part.pose[1, 3] for part in simulation.state().parts.values()]
        assert travels == pytest.approx(stepped(speed, every, 50 + gap, 400, seconds), abs=0.5)


def test_the_queue_waits_for_a_lifted_part_and_an_outfeed_takes_it_away(tmp_path):
    with running(tmp_path, LINE) as arm:
        arm.move_joint(down(400, 300, 220), tool="cup")
        assert not arm.cell.signals["there"]
        with pytest.raises(MoveError, match="cup would hit the parts on infeed"):
            arm.move_line(down(400, 300, 140), tool="cup")
        arm.sleep(8)
        assert arm.cell.signals["there"]
        arm.move_line(down(400, 300, 150), tool="cup")
        arm.set_output("vacuum", True)
        arm.move_line(down(400, 300, 190), tool="cup")
        arm.sleep(1)
        assert centre(arm, "can_2")[1] == pytest.approx(350)
        arm.move_line(down(400, 300, 230), tool="cup")
        arm.move_line(down(400, -200, 230), tool="cup")
        assert centre(arm, "can_2")[1] == pytest.approx(300)
        arm.set_output("vacuum", False)
        arm.sleep(1)
        assert centre(arm, "can_1") == pytest.approx([400, -200, 125], abs=0.2)
        arm.set_output("away", True)
        arm.sleep(2)
        assert centre(arm, "can_1") == pytest.approx([400, -400, 125], abs=0.2)
        arm.sleep(1.1)
        assert "can_1" not in arm.cell.parts


def test_an_input_follows_an_output_after_its_delay_unless_it_is_forced(tmp_path):
    with running(tmp_path, LINE) as arm:
        arm.set_output("away", True)
        arm.sleep(1.49)
        assert arm.status.inputs[1] and arm.status.outputs[1]
        arm.sleep(0.01)
        assert not arm.status.inputs[1]
        arm.cell.force("gone", True)
        assert arm.status.inputs[1] and arm.cell.state.forced == {"gone"}
        arm.cell.force("gone", None)
        assert not arm.cell.signals["gone"]
        for act, name, words in (
            (arm.cell.force, "away", "is an output"),
            (arm.set_output, "awy", "did you mean 'away'"),
        ):
            with pytest.raises(ArmError, match=words):
                act(name, True)


def test_with_a_driver_the_signals_are_real_and_a_part_waits_at_the_end(tmp_path):
    cell = cell_of(tmp_path, LINE)
    kinematics = Kinematics(cell.arm)
    simulation = CellSimulation(cell, kinematics, simulated=False)
    on_it, above = (kinematics.ik(down(400, 300, 140 + z)) for z in (150, 250))
    simulation.observe(Reading(0.0, on_it))
    assert simulation.signals == dict.fromkeys(cell.signals, False)
    simulation.observe(Reading(0.1, on_it, outputs=1, inputs=1))
    assert simulation.signals["there"] and [part.name for part in simulation.held] == ["can_1"]
    for time in (0.2, 0.3):
        simulation.observe(Reading(time, above, outputs=1))
    heights = {name: part.pose[1:3, 3].tolist() for name, part in simulation.state().parts.items()}
    assert heights == {"can_1": pytest.approx([0.3, 0.225]), "can_2": pytest.approx([0.3, 0.125])}
