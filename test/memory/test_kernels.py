"""What compiled code must not do, and what it must not take on trust."""

import ast

import numpy as np
import pytest

from arm_controller.dsp.loops import GainError, find_loop
from arm_controller.gains import default_gains
from arm_description import ArmError
from arm_motion import JointMove
from arm_motion.paths.curve import fit, hermite, spline
from support.apart import run_apart
from support.arms import arm
from support.motion import planner_for
from support.processes import ROOT

KINDS = {"kernel", "formula", "routine", "step", "entry", "lean_entry", "typed_entry"}
KINDS |= {"lean_typed_entry", "brief_entry"}
KERNELS = [
    node
    for path in ROOT.glob("arm_*/arm_*/**/*.py")
    for node in ast.walk(ast.parse(path.read_text()))
    if isinstance(node, ast.FunctionDef) and KINDS & set(map(ast.unparse, node.decorator_list))
]


def calls_in(kernel, *names):
    calls = (node for node in ast.walk(kernel) if isinstance(node, ast.Call))
    return [call for call in calls if ast.unparse(call.func) in names]


def test_no_kernel_allocates_records():
    """A record does not keep its array alive. Arrays of floats have no `dtype` here."""
    assert len(KERNELS) > 100
    typed = [
        f"{kernel.name}: {ast.unparse(call)}"
        for kernel in KERNELS
        for call in calls_in(kernel, "np.empty", "np.zeros", "np.ones")
        if len(call.args) + len(call.keywords) > 1
    ]
    assert typed == []


def test_no_record_outlives_its_stack():
    results = {ast.unparse(each.returns) for each in KERNELS if calls_in(each, "on_stack")}
    assert results <= {
        "None",
        "bool",
        "int",
        "float",
        "tuple[float, float]",
        "tuple[float, int, int]",
    }


def test_checked_and_unchecked_code_are_cached_apart(tmp_path):
    (tmp_path / "peek.py").write_text(
        "import numpy as np\n"
        "from arm_kinematics.kernels.jit import kernel\n"
        "@kernel\n"
        "def peek(numbers): return numbers[2]\n"
        "try: print(peek(np.arange(4)[:2]))\n"
        "except IndexError: print('caught')\n"
    )
    said = [
        run_apart(tmp_path / "peek.py", NUMBA_BOUNDSCHECK=checks, XDG_CACHE_HOME=str(tmp_path))
        for checks in "010"
    ]
    assert said == ["2\n", "caught\n", "2\n"]


@pytest.mark.parametrize("name", ["fuzzy", "pid", "fuzzy_pid"])
def test_a_loop_with_gains_for_other_joints_writes_nothing(name):
    kind, signals = find_loop(name), np.ones((3, 6))
    loop = kind(kind.prepare(default_gains(arm("industrial6"), name)), 0.001)
    with pytest.raises(ValueError, match="for every joint"):
        loop.correct(*(signal[:3] for signal in signals))
    assert (signals == 1).all()


def test_the_fuzzy_loop_looks_nothing_up_outside_its_table():
    kind = find_loop("fuzzy")
    gains = kind.prepare(default_gains(arm("simple3"), "fuzzy"))
    correction = np.zeros(3)
    kind(gains, 0.001).correct(np.array([np.nan, np.inf, 0]), np.array([0, 0, np.nan]), correction)
    assert np.isnan(correction).tolist() == [True, False, True]
    for table in (gains["table"][:, :3], gains["table"][0], np.ones((1, 1))):
        with pytest.raises(GainError, match="square"):
            kind(gains | {"table": table}, 0.001)


@pytest.mark.parametrize("make", [spline, fit, lambda x, y: hermite(x, y, y)])
@pytest.mark.parametrize(("knots", "rows"), [(1, 1), (6, 5)])
def test_a_curve_needs_a_piece_and_a_row_for_each_knot(make, knots, rows):
    with pytest.raises(ValueError, match="no curve"):
        make(np.arange(float(knots)), np.ones((rows, 2)))


def test_an_array_with_other_axes_never_reaches_compiled_code():
    planner = planner_for("simple3")
    plan = planner.plan(planner.model.home, [JointMove(planner.model.home + 0.1)])
    with pytest.raises(ArmError, match="must have 1 axes"):
        plan._legs[0].sample(np.zeros((2, 2)))
