"""After a warm-up, nothing is left to compile, to load or to import."""

import pytest

from support.apart import run_apart
from support.arms import REAL
from support.kinematics import kinematics

SOLVERS = {
    "industrial6": ("spherical_wrist", "exact"),
    "simple3": ("three_joints", "exact"),
    "ur5": ("parallel_axes", "exact"),
    "parol6": ("spherical_wrist", "refined"),
    "so101": ("numerical", "numerical"),
    "franka_panda": ("numerical", "numerical"),
}

# This process has loaded who knows what, and one arm's kernels must not serve the next.
EACH_IN_A_FORK = """
import multiprocessing, sys
from support.readiness import use_after_warming_up
for name in sys.argv[1:]:
    fork = multiprocessing.get_context("fork").Process(target=use_after_warming_up, args=[name])
    fork.start()
    fork.join()
    assert fork.exitcode == 0, name
"""


@pytest.mark.parametrize("real", [False, True], ids=["bundled", "real"])
def test_no_call_waits_after_a_warm_up(real):
    names = [name for name in SOLVERS if (name in REAL) == real]
    for name in names:
        solver = kinematics(name).solver
        assert (solver.name, solver.method) == SOLVERS[name]
    run_apart("-c", EACH_IN_A_FORK, *names)
