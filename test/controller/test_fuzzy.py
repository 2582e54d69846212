"""Fuzzy systems against scikit-fuzzy, their files, and the loops that run them."""

from dataclasses import replace

import numpy as np
import pytest

from arm_controller import fuzzy
from arm_controller.dsp.loops import find_loop
from arm_controller.fuzzy import FuzzySet, FuzzySystem, FuzzyVariable, Rule, pd_system
from arm_controller.gains import default_gains, load_gains
from arm_controller.gains.file import format_gains, parse_gains
from arm_controller.gains.values import changed_gains, for_the_dsp
from arm_controller.link.ram import pack_gains, unpack_gains
from arm_description import ArmError
from support.arms import arm as model_of
from support.controller import simulated
from support.fuzzy import by_scikit_fuzzy, grade

FIS = fuzzy.format_fis(pd_system(3))
SETS = [
    FuzzySet("a", "zmf", (0, 6)),
    FuzzySet("b", "trimf", (1, 2, 7)),
    FuzzySet("c", "trapmf", (2, 3, 5, 9)),
    FuzzySet("d", "gaussmf", (1.5, 5)),
    FuzzySet("e", "gauss2mf", (1, 4, 2, 6)),
    FuzzySet("f", "gbellmf", (2, 3, 6)),
    FuzzySet("g", "dsigmf", (3, 3, 3, 8)),
    FuzzySet("h", "psigmf", (2, 5, -4, 9)),
    FuzzySet("i", "pimf", (3, 6, 7, 10)),
    FuzzySet("j", "sigmf", (2, 7)),
    FuzzySet("k", "smf", (4, 10)),
]


def corrections(loop, changes, errors, rates, model="industrial6"):
    """What the DSP makes of a row of each for every tick, with gains that have crossed the link."""
    gains = changed_gains(default_gains(model_of(model), loop), changes)
    running = find_loop(loop)(unpack_gains(pack_gains(loop, for_the_dsp(loop, gains)))[1], 0.001)
    outputs = np.zeros_like(errors)
    for signals in zip(errors, rates, outputs, strict=True):
        running.correct(*signals)
    return outputs


def signals(seed=0):
    return np.random.default_rng(seed).normal(size=(2, 200, 6)) * [[[0.03]], [[2.0]]]


@pytest.mark.parametrize("seed", range(10))
def test_any_system_gives_what_scikit_fuzzy_gives_and_survives_its_file(seed):
    rng, variable = np.random.default_rng(seed), FuzzyVariable("it's x", 0, 10, SETS)
    rules = [
        Rule(rng.integers((-3, 1), 12), rng.integers(1, 12, 2), *rest)
        for rest in zip(rng.uniform(0.3, 1, 8), rng.random(8) < 0.3, strict=True)
    ]
    rules = [*rules, Rule((4, 0), (-3, 6), 0.2)]
    choices = ("min", "prod"), ("max", "probor"), ("min", "prod"), ("max", "sum", "probor")
    methods = [str(rng.choice(each)) for each in choices]
    last = ("centroid", "bisector", "mom", "som", "lom")[seed % 5]
    if last.endswith("om"):  # which jump from peak to peak, unless the highest stands out flat
        methods[2:] = "min", "max"
    system = FuzzySystem("any", [variable] * 2, [variable] * 2, rules, *methods, last)
    assert fuzzy.parse_fis(fuzzy.format_fis(system)) == system
    points = rng.uniform(0, 10, (8, 2))
    expected = [by_scikit_fuzzy(system, point) for point in points]
    strips = 0.1 if last.endswith("om") else 0.005
    assert fuzzy.infer(system, *points.T) == pytest.approx(np.transpose(expected), abs=strips)


def test_each_shape_is_scikit_fuzzys():
    values = np.linspace(-2, 12, 141)
    for each in SETS:
        assert each.grade(values) == pytest.approx(grade(each, values), abs=1e-12), each.shape


def test_sugeno_and_single_valued_outputs_make_the_linear_law_that_they_are_known_for():
    base, (x, y) = pd_system(3), np.random.default_rng(0).uniform(-1, 1, (2, 50))
    rules = [Rule(rule.inputs, [sum(rule.inputs) - 1]) for rule in base.rules]
    for shape, numbers, method, law in [
        ("constant", lambda k: [k], "wtaver", x + y),
        ("linear", lambda k: [2, 0, k], "wtsum", 3 * x + y),
        ("trimf", lambda k: [k] * 3, "centroid", x + y),
    ]:
        sets = [FuzzySet(str(k), shape, numbers(k)) for k in range(-2, 3)]
        outputs = [FuzzyVariable("u", -2, 2, sets)]
        system = FuzzySystem(
            "pd", base.inputs, outputs, rules, "prod", "max", "prod", "sum", method
        )
        assert fuzzy.infer(fuzzy.parse_fis(fuzzy.format_fis(system)), x, y)[0] == pytest.approx(law)


@pytest.mark.parametrize("shape", ["triangle", "trapezoid", "gaussian"])
def test_every_textbook_system_pushes_towards_the_command_alike_both_ways(shape):
    errors = np.outer(np.geomspace(0.01, 0.5, 20), np.ones(6))
    for count in range(3, 10):
        changes = {"fis": pd_system(count, shape)}
        up, down = (corrections("fuzzy", changes, e, 0 * e) for e in (errors, -errors))
        assert (up > -1e-9).all() and (up[-1] > 1).all() and up == pytest.approx(-down), count


def test_a_joints_system_is_its_own_and_ranges_do_not_matter():
    usual = corrections("fuzzy", {}, *signals())
    assert (corrections("fuzzy", {"fis": pd_system()}, *signals()) == usual).all()

    def stretched(variable, factor, shift):
        sets = [
            replace(s, parameters=factor * np.array(s.parameters) + shift) for s in variable.sets
        ]
        return FuzzyVariable(
            "x", factor * variable.low + shift, factor * variable.high + shift, sets
        )

    five = pd_system(5)
    inputs = stretched(five.inputs[0], 6, 0), stretched(five.inputs[1], 50, 50)
    wide = replace(five, inputs=inputs, outputs=[stretched(five.outputs[0], 200, 0)])
    mixed = corrections("fuzzy", {"fis": [None, wide, *[None] * 4]}, *signals())
    assert mixed[:, 1] == pytest.approx(corrections("fuzzy", {"fis": five}, *signals())[:, 1])
    assert (mixed != usual).any(axis=0).tolist() == [False, True, *[False] * 4]


@pytest.mark.parametrize(
    ("loop", "make"), [("fuzzy", pd_system), ("fuzzy_pid", fuzzy.scheduling_system)]
)
def test_six_different_systems_fit_the_link(loop, make):
    systems = [make(count) for count in range(3, 9)]
    together = corrections(loop, {"fis": systems}, *signals())
    for joint in (0, 5):
        alone = corrections(loop, {"fis": systems[joint]}, *signals())
        assert together[:, joint] == pytest.approx(alone[:, joint], abs=0.1)


def test_the_scheduled_pid_is_a_pid_with_the_gains_that_its_rules_give():
    plain = corrections("pid", {}, *signals())
    flat = dict.fromkeys(["kp_factor", "ki_factor", "kd_factor"], 1)
    assert (corrections("fuzzy_pid", flat, *signals()) == plain).all()

    system, (errors, rates) = fuzzy.scheduling_system(5, "gaussian"), signals()[:, :12] / 3
    backwards = [replace(rule, outputs=rule.outputs[::-1]) for rule in system.rules]
    changes = {"kp": 20, "ki": 300, "kd": 0.3, "kp_factor": 2, "ki_factor": 3, "kd_factor": 4}
    changes |= {"filter_time": 0, "error_scale": 0.04, "rate_scale": 3, "integral_limit": 1}
    changes["fis"] = replace(system, outputs=system.outputs[::-1], rules=backwards)
    error, rate = errors[:, 0], rates[:, 0]
    outputs = [by_scikit_fuzzy(system, point) for point in zip(error / 0.04, rate / 3, strict=True)]
    kp, ki, kd = ([20, 300, 0.3] * np.array([2, 3, 4]) ** np.array(outputs)).T
    integral = np.cumsum([0, *(ki * error * 0.001)[:-1]])
    found = corrections("fuzzy_pid", changes, errors, rates)[:, 0]
    assert found == pytest.approx(kp * error + integral + kd * rate, abs=0.002)


def test_systems_come_from_files_go_back_into_them_and_move_the_arm(tmp_path):
    model, three = model_of("simple3"), pd_system(3)
    (tmp_path / "rules").mkdir()
    for saved in (
        FIS.upper().encode(),
        FIS.encode("utf-16"),
        ("% mine\n" + FIS.replace("=", " = ").replace("\n", " \r\n\r\n")).encode("utf-8-sig"),
    ):
        (tmp_path / "rules/Three.FIS").write_bytes(saved)
        system = fuzzy.read_fis(tmp_path / "rules/Three.FIS")
        assert (system.inputs[0].sets, system.rules) == (three.inputs[0].sets, three.rules)
    fuzzy.write_fis(tmp_path / "pid.fis", fuzzy.scheduling_system(5))
    (tmp_path / "gains.yaml").write_text(
        "arm: simple3\nunits: {length: mm, angle: deg}\nloops:\n"
        "  fuzzy: {fis: {joint_2: rules/Three.FIS}}\n  fuzzy_pid: {fis: pid.fis}\n"
    )
    loaded = load_gains(model, tmp_path / "gains.yaml")
    assert find_loop("fuzzy").systems(loaded["fuzzy"]) == [pd_system(), three, pd_system()]
    for loop, gains in parse_gains(format_gains(model, loaded), "copy", model).items():
        assert np.array_equal(gains["fis"], loaded[loop]["fis"])
    with pytest.raises(ArmError, match="load it by itself"):
        parse_gains((tmp_path / "gains.yaml").read_text(), "sent", model)
    with pytest.raises(ArmError, match="choose the loop fuzzy_pid"):
        load_gains(model, tmp_path / "pid.fis", "fuzzy")
    with simulated("simple3", loop="fuzzy_pid", gains=tmp_path / "pid.fis") as arm:
        assert np.array_equal(arm.gains["fis"], loaded["fuzzy_pid"]["fis"])
        arm.move_joint(model.home + 0.2)
        arm.set_loop("fuzzy", {"fis": list(FIS.encode())})
        arm.move_joint(model.home)
        assert arm.joints == pytest.approx(model.home, abs=1e-3)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[System]", "", ":2: a .fis file starts with"),
        ("'centroid'", "'middle'", ":12: the defuzzification is one of centroid"),
        ("'trimf',[-2 -1 0]", "'trimmf',[-2 -1 0]", ":18: .*did you mean 'trimf'"),
        ("[-2 -1 0]", "[-2 1 0]", ":18: .*rising order"),
        ("[-2 -1 0]", "[-2 -1,5 0]", ":18: trimf takes 3 numbers, not 4"),
        ("[-2 -1 0]", "[-2 nan 0]", ":18: .*finite"),
        ("MF2=", "MF4=", ":17: NumMFs is 3, but the file has 1"),
        ("Range=[-1 1]", "", ":14: .Input1. has no Range"),
        ("3 3, 3 (1) : 1\n", "", ":7: NumRules is 9, but the file has 8"),
        ("3 3, 3", "3 4, 3", ":47: rate has no set number 4"),
        ("3 3, 3", "3 2.3, 3", ":47: .*hedges"),
        ("2 2, 2", "2 2, 3", "would not hold"),
        ("[-1 0 1]", "[0.5 0.6 0.7]", "no rule fires where error is 0 "),
        ("[Rules]", "[Rules]" + " " * 100_000, "larger than the limit"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_or_its_cause(tmp_path, old, new, cause):
    (tmp_path / "bad.fis").write_text(FIS.replace(old, new, 1))
    with pytest.raises(ArmError, match=f"bad.fis.*{cause}"):
        load_gains(model_of("simple3"), tmp_path / "bad.fis")


def test_rules_of_the_wrong_sign_are_refused():
    rules = [replace(rule, outputs=[4 - rule.outputs[0]]) for rule in pd_system(3).rules]
    with pytest.raises(ArmError, match="drives the joint away"):
        load_gains(model_of("simple3"), {"fuzzy": {"fis": replace(pd_system(3), rules=rules)}})


def with_slip(sets, inputs, output):
    system = pd_system(sets)
    rules = [Rule(inputs, [output]) if rule.inputs == inputs else rule for rule in system.rules]
    return {"fuzzy": {"fis": replace(system, rules=rules)}}


@pytest.mark.parametrize("slip", [(3, (3, 2), 1), (3, (1, 2), 3), (7, (5, 4), 3)])
def test_one_slip_that_pushes_a_joint_off_its_command_is_refused(slip):
    with pytest.raises(ArmError, match="drives the joint away"):
        load_gains(model_of("simple3"), with_slip(*slip))


@pytest.mark.parametrize("slip", [(7, (7, 4), 1), (3, (3, 3), 1)])
def test_a_slip_that_small_errors_never_meet_is_a_warning(slip, caplog):
    load_gains(model_of("simple3"), with_slip(*slip))
    assert "drive the joint away" in caplog.text


def test_a_table_of_the_wrong_sign_opens_with_a_warning_and_sound_rules_with_none(tmp_path, caplog):
    model, path = model_of("simple3"), tmp_path / "gains.yaml"
    gains = default_gains(model, "fuzzy")
    for changes in ({}, {"fis": pd_system(4, "gaussian")}, {"fis": pd_system(3, "trapezoid")}):
        load_gains(model, {"fuzzy": changes})
    assert not caplog.text
    path.write_text(format_gains(model, {"fuzzy": gains | {"rules": -gains["rules"]}}))
    load_gains(model, path)
    assert "gains.yaml: the rules" in caplog.text and "drive the joint away" in caplog.text
