"""The step bench and the tuner."""

import numpy as np
import pytest

from arm_analysis.tuning import Bench, StepResponse, tune
from arm_controller.gains import default_gains
from support.arms import arm as model_of


def test_the_figures_of_a_step_are_the_textbook_ones():
    time, damping = np.arange(3000) / 1000, 0.5
    lag = StepResponse(1 - np.exp(-time / 0.1), 0.001, 0.01)
    assert (lag.settling_time, lag.overshoot) == pytest.approx((0.1 * np.log(100), 0), abs=0.001)
    root = np.sqrt(1 - damping**2)
    ringing = (
        1 - np.exp(-20 * damping * time) * np.sin(20 * root * time + np.arccos(damping)) / root
    )
    overshoot = StepResponse(ringing, 0.001, 0.01).overshoot
    assert overshoot == pytest.approx(np.exp(-np.pi * damping / root), abs=1e-4)


@pytest.mark.parametrize("payload", [0.0, 3.0])
def test_the_default_fuzzy_loop_overshoots_no_step_by_2_per_cent(payload):
    model = model_of("industrial6")
    bench = Bench(model, model.home, payload)
    bench.load("fuzzy", default_gains(model, "fuzzy"))
    for joint in range(6):
        for size in (0.002, 0.02, 0.2):
            step = bench.step(joint, size)
            assert step.overshoot < 0.02 and step.settling_time < 0.3, (joint, size)


def test_the_tuner_mends_sluggish_gains_also_on_a_step_that_it_has_not_seen(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 1)  # `arm tune` is tested with workers
    model = model_of("simple3")
    start = default_gains(model, "pid")
    start["kp"] /= 4
    result = tune(model, "pid", start=start, budget=15, with_torque=False)
    assert not result.gains["torque_share"].any()
    assert (result.after < 0.8 * result.before).all()
    bench, times = Bench(model, model.home + 0.2, 0.0), []
    for gains in (start, result.gains):
        bench.load("pid", gains)
        times.append(bench.step(1, 0.05).settling_time)
    assert times[1] < 0.8 * times[0]
