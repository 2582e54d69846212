"""The bench's trials, against python-control and the textbook's formulas; and `arm servo`."""

import csv

import control
import numpy as np
import pytest

from arm_analysis.tuning import Bench, control_surface
from arm_controller.dsp.loops import find_loop
from arm_controller.fuzzy import pd_system, read_fis
from arm_controller.gains import default_gains, load_gains
from arm_controller.hardware.fake.plant import SUBSTEPS
from arm_description import load_arm
from arm_description.dynamics import Dynamics
from arm_description.truth import truth_of
from support.arms import arm as model_of
from support.browser import visit

PID = {"kp": 60.0, "ki": 100.0, "kd": 0.2, "filter_time": 0.002, "integral_limit": 1.0}
ONE_JOINT = """
name: turntable
units: {length: mm, angle: deg}
dh: {convention: standard, rows: [{a: 400}]}
"""


def pid_bench(model, **changes):
    bench = Bench(model, model.home, 0.0)
    bench.load("pid", load_gains(model, {"pid": PID | changes})["pid"])
    return bench


@pytest.fixture(scope="module", params=["rigid", "flexible"])
def turntable(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("arm") / "arm.yaml"
    gear = "truth: {joints: {joint_1: {stiffness: 9000, damping: 8}}}\n"
    path.write_text(ONE_JOINT + gear * (request.param == "flexible"))
    return load_arm(path)


def linear_model(model, period):
    """The open loop, and the link over the motor, from the manual's account of the drive."""
    s, z = control.tf("s"), control.tf([1, 0], [1], period)
    link, loaded = (
        Dynamics(model, payload).mass_matrix(model.home).item()
        for payload in (0.0, model.max_payload / 2)
    )
    (gear,), rotor = truth_of(model).gears, model.rotor_inertia.item()
    spring = gear and gear.stiffness + gear.damping * s
    passed = spring / (link * s**2 + spring) if gear else 1 + 0 * s
    mechanics = 1 / ((rotor + link * passed) * s + model.friction[1].item())
    bandwidth = 2 * np.pi * model.drives[0].bandwidth
    velocity_loop = (loaded + rotor) * bandwidth * (1 + bandwidth / 4 / s) / (1 + 0.0005 * s)
    drive = control.feedback(velocity_loop * mechanics) / s
    share = period / (PID["filter_time"] + period)
    rate = (1 - 1 / z) / period * share / (1 - (1 - share) / z)
    pid = PID["kp"] + PID["ki"] * period / (z - 1) + PID["kd"] * rate
    return pid * control.c2d(drive, period) / z, passed


def test_the_frequency_response_and_its_margins_are_python_controls(turntable):
    bench = pid_bench(turntable)
    bench.set_feed_forward(inertia=False, friction=False)
    found = bench.bode(0)
    open_loop, passed = linear_model(turntable, bench.period)
    omega = 2 * np.pi * found.frequency

    def around(omega):
        """The plant's drive obeys from the start of a substep, so half of one sooner."""
        lead = np.exp(0.5j * omega * bench.period / SUBSTEPS)
        return control.frd(open_loop(np.exp(1j * omega * bench.period)) * lead, omega)

    closed = control.feedback(around(omega), 1).complex
    assert found.motor == pytest.approx(closed, rel=0.02, abs=0.003)
    assert found.link == pytest.approx(closed * passed(1j * omega), rel=0.02, abs=0.003)
    dense = around(np.geomspace(omega[0], omega[-1], 600))
    gain, phase, _, half_turn, unity, _ = control.stability_margins(dense)
    assert found.gain_margin.value == pytest.approx(20 * np.log10(gain), abs=0.2)
    assert found.phase_margin.value == pytest.approx(phase, abs=0.5)
    crossings = found.gain_margin.frequency, found.phase_margin.frequency
    assert crossings == pytest.approx(np.array([half_turn, unity]) / 2 / np.pi, rel=0.015)


def test_a_loop_turns_unstable_at_its_gain_margin():
    model, some = model_of("industrial6"), np.geomspace(10, 150, 16)
    factor = 10 ** (pid_bench(model).bode(0, some).gain_margin.value / 20)
    for share, stable in [(0.8, True), (1.25, False)]:
        gains = {name: PID[name] * factor * share for name in ("kp", "ki", "kd")}
        found = pid_bench(model, **gains).bode(0, some)
        assert found.stable == stable == (found.phase_margin is not None)


def test_a_ramp_lags_by_its_speed_over_the_gain_unless_that_is_fed_forward():
    bench = pid_bench(model_of("industrial6"), ki=0)
    assert abs(bench.ramp(0, 0.5).steady_error) < 2 * bench.resolution[0]
    bench.set_feed_forward(velocity=False)
    assert bench.ramp(0, -0.5).steady_error == pytest.approx(-0.5 / PID["kp"], rel=0.01)


def test_the_bench_takes_a_few_gains_or_a_fuzzy_system_as_the_arm_does():
    model = model_of("simple3")
    for loop, changes in ("pid", {"kp": 20}), ("fuzzy", {"fis": pd_system(sets=3)}):
        travels = []
        for gains in (changes, load_gains(model, {loop: changes})[loop], {}):
            bench = Bench(model, model.home, 0.0)
            bench.load(loop, gains)
            travels.append(bench.step(0, 0.01).travel[:100].tolist())
        assert travels[0] == travels[1] != travels[2]


def test_a_load_twists_a_gear_by_hookes_law_while_the_motor_holds():
    model = model_of("realistic6")
    bench, gear, torque = pid_bench(model), truth_of(model).gears[0], 50.0
    response, twist = bench.push(0, torque), torque / gear.stiffness + gear.backlash / 2
    assert response.steady_error == pytest.approx(-twist, rel=0.05)
    assert response.worst_error == pytest.approx(2 * twist, rel=0.25)  # a sudden load, on a spring
    assert abs(response.trace.motor[response.steady][-100:].mean()) < twist / 50


def test_a_step_is_judged_at_the_link_or_at_the_motor():
    model = model_of("realistic6")
    link, motor = (Bench(model, model.home, 0, side).step(1, 0.02) for side in ("link", "motor"))
    assert motor.settled and motor.settling_time < link.settling_time
    assert link.trace.motor[: len(motor.travel)] == pytest.approx(0.02 * motor.travel)


def test_shaping_quiets_the_link_after_a_step():
    bench = pid_bench(model_of("realistic6"))
    found = bench.bode(0, np.geomspace(5, 50, 24))
    resonance, ringing = found.frequency[abs(found.link / found.motor).argmax()], []
    for frequency in (0, 0.9 * resonance):
        bench.set_feed_forward(shaping=frequency)
        trace = bench.step(0, 0.02).trace
        ringing.append(np.ptp((trace.link - trace.motor)[round(2 / resonance / bench.period) :]))
    assert ringing[1] < ringing[0] / 3


def test_a_surface_is_what_the_loop_does():
    model = model_of("simple3")
    gains = load_gains(model, {"pid": PID | {"ki": 0, "filter_time": 0, "output_limit": 99}})["pid"]
    plane = control_surface(model, 1, "pid", gains)
    assert plane.outputs["correction"] == pytest.approx(
        np.add.outer(60 * plane.error, 0.2 * plane.rate)
    )
    kind, found = find_loop("fuzzy"), control_surface(model, 1)
    loop, correction = kind(kind.prepare(default_gains(model, "fuzzy")), 0.001), np.zeros(3)
    for i, j in np.random.default_rng(0).integers(0, 97, (20, 2)):
        loop.correct(np.full(3, found.error[i]), np.full(3, found.rate[j]), correction)
        assert correction[1] == pytest.approx(found.outputs["correction"][i, j], abs=1e-9)


@pytest.mark.parametrize("trial", ["step", "ramp", "load", "bode", "surface"])
def test_a_command_writes_its_numbers_and_a_page_that_draws(
    trial, command, browser, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    done = command(f"servo {trial} realistic6 --joint joint_2 --loop fuzzy_pid --csv out.csv")
    assert done.status == 0, done.err
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    last = {name: float(value) for name, value in rows[-1].items()}
    if trial == "step":
        assert last["command"] == 1 and last["motor"] == pytest.approx(1, abs=0.01)
    elif trial == "bode":
        assert last["link_gain"] < last["motor_gain"] < -10 and "dB at" in done.out
    assert len(rows) > 50 and np.isfinite(list(last.values())).all()
    with visit(browser, (tmp_path / f"servo-{trial}.html").as_uri()) as page:
        page.wait_for_selector("body[data-drawn]")
        assert page.locator("figure").count() == page.locator("canvas").count() >= 2


def test_the_commands_write_a_system_take_it_back_and_refuse_nonsense(
    command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert "ZO  NB  NS  ZO  PS  PB" in " ".join(
        command("servo surface --sets 5 --shape gaussian --fis five.fis").out.split()
    ).replace(" ", "  ")
    assert read_fis("five.fis") == pd_system(5, "gaussian")
    usual, other = (
        command(f"servo step palletising {gains}").out for gains in ("", "--gains five.fis")
    )
    assert "settling time" in other and other != usual
    for line, cause in [
        ("step --size 0", "not 0"),
        ("step --size nan", "must be a number"),
        ("ramp --size 200", "2 times too large"),
        ("bode --joint 7", "there is no joint '7'"),
        ("ramp --feed-forward speed", "there is no feed-forward 'speed'"),
        ("surface --loop pid --fis x.fis", "has no fuzzy rules"),
        ("surface --sets 2", "3 to 9"),
    ]:
        done = command(f"servo {line}")
        assert done.status == 1 and cause in done.err, line
    done = command("servo load --at 0,0,0,0,0,inf")
    assert done.status == 2 and "not a finite number" in done.err
