"""The answers within a tolerance, which a typed or rounded pose needs.

Rounding takes a pose off the few that four or five joints can reach, past full stretch or a joint's
limit, or a hair beside a singularity, where the exact answer swings a joint for nothing.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arm_description.model import Array, Tolerance
from arm_kinematics.ik.descent import TOLERANCE
from arm_kinematics.ik.nearest import AIM, ANGLE, COST, DISTANCE
from arm_kinematics.ik.selection import MOST_BRANCHES, SWING
from arm_kinematics.ik.solver import Solver
from arm_kinematics.kernels.compiled import Records, record
from arm_kinematics.kernels.trig import TURN

FINE = 0.02  # of the tolerance: so small a miss is as good as none
_STEPS = 100
_MOST_ANSWERS = MOST_BRANCHES + 4  # an arm with joints to spare has that many exact ones

Answers = tuple[Array, Array]  # rows of joints, and for each its distance, angle and cost


@dataclass(frozen=True, eq=False)
class Query:
    """One pose, with all that decides its answers."""

    solver: Solver
    rules: Records
    pose: Array
    seed: Array
    tolerance: Tolerance
    axis: Array  # of the tip, if only its direction counts; or else zero

    def answers(self, exact: Array) -> Answers:
        """The `exact` rows, as they are or bettered, and any others within the tolerance."""
        starts, none = self.seed[None], self._measure(exact[:0])
        if self.solver.closed_form or not len(exact):
            starts = np.vstack([starts, self.solver.starts(self.pose, self.seed)])
        found = self._measure(self._approach(starts, limits=False)[0])
        answers = self._onto_limits(self._with_new(self._measure(exact), found))
        if not self.solver.closed_form and np.isinf(answers[1][:, COST]).all():
            # With joints to spare, all that is in range may lie along the limits.
            starts = np.vstack([self.seed, self.solver.starts(self.pose, self.seed)])
            answers = self._with_new(self._with_new(none, self._approach(starts)), answers)
        # The joints that a singularity leaves loose: the first, and the wrist's first and last.
        n = len(self.seed)
        for joint in sorted({0, n - 3 if n >= 6 else 0, n - 1}):
            self._keep_still(answers, joint)
        return self._with_new(none, answers, exact_first=False)

    def shortfall(self) -> tuple[float, float]:
        """The distance and the angle by which the pose is out of reach."""
        reach = self.solver.arm["chain"]["reach"][0]
        starts = self.solver.starts(self.pose, self.seed)
        if self.solver.closed_form and not self.axis.any():
            misses = self._measure(starts)[1]
        else:
            misses = self._approach(np.vstack([self.seed, starts]), limits=False, lever=reach)[1]
        nearest = misses[(misses[:, DISTANCE] + reach * misses[:, ANGLE]).argmin()]
        return float(nearest[DISTANCE]), float(nearest[ANGLE])

    def shares(self, misses: Array) -> Array:
        """Of the tolerance, that each row uses."""
        return (misses[:, :COST] / self._bounds).max(axis=1)

    @cached_property
    def _bounds(self) -> Array:
        return np.maximum(self.tolerance, TOLERANCE)

    def _approach(
        self,
        starts: Array,
        *,
        steps: int = _STEPS,
        limits: bool = True,
        pinned: int = -1,
        lever: float = 0.0,
    ) -> Answers:
        rules = self.rules.copy()
        rules["limits"] &= limits
        lever = lever or float(np.clip(self._bounds[0] / self._bounds[1], 1e-4, 1e2))
        aim = record(AIM, lever=lever, axis=self.axis, pinned=pinned, steps=steps)
        return self.solver.approach(rules, aim, self.pose, self.seed, starts)

    def _measure(self, rows: Array, limits: bool = True) -> Answers:
        return self._approach(rows, steps=0, limits=limits)

    def _onto_limits(self, answers: Answers) -> Answers:
        """Bring in the rows that are just out of range, or in range only a whole turn away."""
        (rows, misses), chain, n = answers, self.solver.arm["chain"][0], len(self.seed)
        if not self.rules["limits"][0]:
            return answers
        others = []
        for wanted in (self._measure(rows, limits=False)[0], rows.copy()):
            starts = wanted.clip(chain["lower"][:n], chain["upper"][:n])
            (which,) = (starts != wanted).any(axis=1).nonzero()
            new, new_misses = self._approach(starts[which])
            near = np.abs(new - wanted[which]).max(axis=1, initial=0.0) < SWING
            barred = np.isinf(misses[which, COST])
            share = np.where(barred, 1.0, self.shares(misses[which]) + FINE)
            self._replace(answers, which[near], (new[near], new_misses[near]), share[near])
            others.append(new[barred & ~near])  # joints to spare may have found a way round
        return self._with_new(answers, self._measure(np.vstack(others)))

    def _keep_still(self, answers: Answers, joint: int) -> None:
        """Leave a joint at the seed in each row in which the tip hardly needs it to move."""
        rows, misses = answers
        gaps = self.seed[joint] - rows[:, joint]
        (which,) = (np.abs(gaps) > (0 if self.axis.any() else SWING)).nonzero()
        starts, share = rows[which], self.shares(misses[which]) + FINE
        # A short way first: the whole way could end on another branch, though nothing is loose.
        starts[:, joint] += gaps[which].clip(-SWING, SWING)
        starts, probed = self._approach(starts, pinned=joint)
        loose = self.shares(probed) <= share
        starts[:, joint] = self.seed[joint]
        self._replace(
            answers, which[loose], self._approach(starts[loose], pinned=joint), share[loose]
        )

    def _replace(
        self, answers: Answers, which: NDArray[np.intp], new: Answers, share: Array
    ) -> None:
        """Take the new rows that cost less, and use no more than that share of the tolerance."""
        better = self.shares(new[1]) <= np.minimum(share, 1.0)
        better &= new[1][:, COST] < answers[1][which, COST]
        for old, replacement in zip(answers, new, strict=True):
            old[which[better]] = replacement[better]

    def _with_new(self, kept: Answers, found: Answers, exact_first: bool = True) -> Answers:
        """Add the rows that are answers, and of each new branch the cheapest."""
        inexact = (found[1][:, :COST] > TOLERANCE).any(axis=1)
        order = np.lexsort((found[1][:, COST], inexact & exact_first))
        waiting = order[self.shares(found[1])[order] <= 1]
        rows, misses = list(kept[0]), list(kept[1])
        for index in range(_MOST_ANSWERS):
            if not len(waiting):
                break
            if index == len(rows):
                rows.append(found[0][waiting[0]])
                misses.append(found[1][waiting[0]])
                waiting = waiting[1:]
            waiting = waiting[~self._same_branch(rows[index], misses[index], found, waiting)]
        return np.reshape(rows, (-1, len(self.seed))), np.reshape(misses, (-1, 3))

    def _same_branch(
        self, row: Array, miss: Array, found: Answers, which: NDArray[np.intp]
    ) -> NDArray[np.bool_]:
        """Two answers are one branch if the joints halfway between them are no worse an answer."""
        gaps = found[0][which] - row
        gaps -= TURN * np.rint(gaps / TURN) * self.solver.arm["chain"]["periodic"][0, : len(row)]
        halfway = self.shares(self._measure(row + gaps / 2)[1])
        ends = np.maximum(self.shares(found[1][which]), self.shares(miss[None]))
        exact = np.maximum(found[1][which, :COST], miss[:COST]).max(axis=1) <= TOLERANCE
        return halfway <= np.where(exact, self.shares(np.full((1, 3), TOLERANCE)), ends + FINE)
