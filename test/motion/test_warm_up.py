"""After a warm-up, nothing is left to compile, to load or to import."""

import pytest

from support.apart import call_apart
from support.kinematics import kinematics
from support.readiness import use_after_warming_up

SOLVERS = {
    "industrial6": ("spherical_wrist", "exact"),
    "simple3": ("three_joints", "exact"),
    "ur5": ("parallel_axes", "exact"),
    "parol6": ("spherical_wrist", "refined"),
    "so101": ("numerical", "numerical"),
    "franka_panda": ("numerical", "numerical"),
}


@pytest.mark.parametrize("name", SOLVERS)
def test_no_call_waits_after_a_warm_up(name):
    solver = kinematics(name).solver
    assert (solver.name, solver.method) == SOLVERS[name]
    call_apart(use_after_warming_up, name)  # this process has loaded who knows what
