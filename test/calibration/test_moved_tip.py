"""A calibration that moves the tip's frame to another point moves nothing that has weight."""

import numpy as np
import pytest

from arm_analysis.calibration.calibrate import calibrate
from arm_analysis.identification import Identification
from arm_description import load_arm
from arm_description.dynamics import Dynamics
from arm_description.files.editing.deriving import derive_arm_file
from arm_description.files.sources import bundled_text
from arm_description.truth import true_arm
from arm_kinematics import Kinematics
from support.arms import configurations
from support.calibration import measurements, tips
from support.truths import described

POINT = "calibration: {point: [20, 0, 150]}\n"
LOAD = "{payload: {mass: 2, xyz: [10, 0, 50]}}\n"


def weights(model, payload=0.0):
    dynamics = Dynamics(model, payload)
    return np.array([dynamics.gravity(q) for q in configurations(model, 10)])


@pytest.mark.parametrize("tip", [None, "link_6"])
def test_the_model_and_the_truth_have_the_same_point_and_the_same_loads(tip, tmp_path):
    text = f"{bundled_text('industrial6')}\ntruth: {LOAD}"
    (tmp_path / "before.yaml").write_text(f"{text}identified: {LOAD}")
    in_the_point = LOAD.replace("[10, 0, 50]", "[-10, 0, -100]")
    (tmp_path / "after.yaml").write_text(f"{text}identified: {in_the_point}{POINT}")
    before, after = (load_arm(tmp_path / f"{name}.yaml", tip=tip) for name in ("before", "after"))
    joints = configurations(after, 10)
    assert tips(true_arm(after), joints) == pytest.approx(tips(after, joints))
    for model in (after, true_arm(after)):
        assert weights(model, payload=1.0) == pytest.approx(weights(before, payload=1.0))

    cell = (
        "units: {length: m, angle: rad}\narm: after.yaml\ntools: {pen: {xyz: [0, 0, 0.1], mass: 1}}"
    )
    (tmp_path / "cell.yaml").write_text(cell)
    model = load_arm(tmp_path / "cell.yaml", tip=tip)
    assert weights(true_arm(model)) == pytest.approx(weights(model))


def test_calibrating_and_identifying_give_one_arm_in_either_order(tmp_path):
    drawn, probed = described(f"truth: {LOAD}"), described(POINT)
    data = measurements(probed, noise=1e-7, frame=np.eye(4))

    def calibrated(model):
        return calibrate(model, data).keys

    def identified(model):
        """As a faultless fit has it: the load's place in the model's tip, wherever that is."""
        flange, tip = (Kinematics(each).fk(drawn.home) for each in (drawn, model))
        centre = np.linalg.solve(tip, flange @ (0.01, 0, 0.05, 1))[:3]
        ones = np.ones(6)
        return Identification(model, 2.0, centre, ones, model.friction, None, ones, ones).keys

    for steps in ((calibrated, identified), (identified, calibrated)):
        (path := tmp_path / "arm.yaml").write_text(f"{bundled_text('industrial6')}\ntruth: {LOAD}")
        for step in steps:
            path.write_text(derive_arm_file(path, path, step(load_arm(path))))
        model, joints = load_arm(path), configurations(drawn, 10)
        for each in (model, true_arm(model)):
            assert weights(each, 1.0) == pytest.approx(weights(true_arm(drawn), 1.0), abs=0.005)
            assert tips(each, joints) == pytest.approx(tips(probed, joints), abs=1e-5)
