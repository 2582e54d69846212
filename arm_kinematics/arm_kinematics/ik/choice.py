"""Choose an arm's solver from its geometry."""

from collections.abc import Iterator

import numpy as np

from arm_description.model import Array
from arm_kinematics.ik.closed_form.families import build_arm
from arm_kinematics.ik.closed_form.geometry import EXACT, build_geometry
from arm_kinematics.ik.closed_form.table import DhTable
from arm_kinematics.ik.numerical import build_search
from arm_kinematics.ik.selection import MOST_BRANCHES
from arm_kinematics.ik.solver import Solver
from arm_kinematics.kernels.compiled import Records

NEARLY_IDEAL = 0.02  # the largest deviation, in radians or in units of the reach, worth refining

_DESCRIPTIONS = {
    "spherical_wrist": "closed form for a spherical wrist",
    "parallel_axes": "closed form for three parallel axes",
    "three_joints": "closed form for the position of three joints",
}


def numerical_solver(chain: Records, names: tuple[str, ...], redundant: bool) -> Solver:
    aim = "answers near the seed" if redundant else "every branch"
    arm = build_arm(chain, "numerical", build_search(chain, redundant))
    return Solver(
        "numerical",
        "numerical",
        f"numerical, with many starts for {aim}",
        MOST_BRANCHES,
        names,
        arm,
    )


def closed_form_solver(
    chain: Records, names: tuple[str, ...], table: DhTable, q: Array, poses: Array
) -> Solver | None:
    """The closed form that best fits the true `poses` at the rows of `q`, if any does."""
    reach = chain["reach"][0]
    fits = [
        (ideal.deviation(q, poses), family, ideal, centre, lateral)
        for family, ideal, centre, lateral in _idealisations(table, 1e-3 * reach)
    ]
    if not fits:
        return None
    deviation, family, ideal, centre, lateral = min(fits, key=lambda fit: max(fit[0], EXACT))
    if deviation > NEARLY_IDEAL * reach:
        return None
    geometry = build_geometry(ideal, centre, lateral, deviation)
    description, branches = _DESCRIPTIONS[family], int(geometry["branches"][0])
    arm = build_arm(chain, family, geometry)
    if deviation < EXACT:
        return Solver(family, "exact", description, branches, names, arm, ideal)
    description += f", refined on the true arm, which differs by {1000 * deviation:.2g} mm"
    branches = MOST_BRANCHES if branches == 8 else branches
    return Solver(family, "refined", description, branches, names, arm, ideal)


def _idealisations(table: DhTable, tiny: float) -> Iterator[tuple[str, DhTable, Array, float]]:
    """Each family that the axes' directions allow: its table, forearm and lateral offset.

    Rows count from 0 here, so `a[1]` is the a2 of the formulas.
    """
    a, d, alpha = table.a, table.d, table.alpha
    parallel = [bool(twist == 0) for twist in alpha[:-1]]
    if parallel[:2] != [False, True] or a[1] < tiny:
        return
    if len(a) == 3 and np.hypot(*table.tool[:2, 3]) > tiny:
        tip = table.tool[:3, 3]
        yield "three_joints", table, tip, d[1] + tip[2]
    if parallel[2:] == [False, False, False]:
        centre = np.array([a[2], -np.sin(alpha[2]) * d[3], d[2] + np.cos(alpha[2]) * d[3]])
        if np.hypot(*centre[:2]) > tiny:
            yield "spherical_wrist", table.without(a=(4, 5), d=(5,)), centre, d[1] + centre[2]
    if parallel[2:] == [True, False, False] and a[2] > tiny:
        lateral = d[1] + d[2] + d[3] + np.cos(alpha[3]) * d[4]
        yield "parallel_axes", table.without(a=(5,)), np.array([a[2], 0, 0]), lateral
