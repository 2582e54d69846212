"""`Kinematics`: everything between an arm's joints and its tool."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ascontiguousarray, empty
from numpy.typing import ArrayLike

from arm_description.model import ArmModel, Array, Tolerance
from arm_kinematics.differential import singular_values
from arm_kinematics.errors import IKError, OutOfReach
from arm_kinematics.forward import ForwardKinematics
from arm_kinematics.ik.choice import closed_form_solver, numerical_solver
from arm_kinematics.ik.closed_form.table import recover_table
from arm_kinematics.ik.descent import TOLERANCE
from arm_kinematics.ik.elbow import Elbow
from arm_kinematics.ik.exclusion import RULE_ORDER, exclusion
from arm_kinematics.ik.nearest import COST
from arm_kinematics.ik.posture import Configuration, Posture, Singularity
from arm_kinematics.ik.selection import RULES
from arm_kinematics.ik.solver import Solver
from arm_kinematics.ik.tolerant import FINE, Query
from arm_kinematics.inputs import as_array, as_per_joint, as_pose, as_poses, as_tolerance
from arm_kinematics.kernels.compiled import Records, record

if TYPE_CHECKING:
    from arm_kinematics.collision import Collisions

_FLOAT = np.dtype(np.float64)


@dataclass(frozen=True, eq=False)
class Branch:
    """One answer to a pose. `excluded` is None, or the reason why it may not be used.

    `miss` is None for an exact answer, or the distance and the angle that it leaves.
    """

    q: Array
    configuration: Configuration
    cost: float
    excluded: IKError | None
    miss: Tolerance | None = None


class Kinematics(ForwardKinematics):
    """Forward and inverse kinematics of one arm, in metres and radians. Threads may share it.

    A pose is a 4x4 matrix: the model's tip in its base. The IK calls share these options:

    - `seed`: the joints to stay near; the arm's home if left out
    - `weights`: of the cost `sum((weights * (q - seed))**2)`; `self.weights` if left out
    - `max_step`: how far a joint may be from the seed; one number, or one for each joint
    - `position_only`: ignore the pose's orientation; `self.position_only` if left out
    - `collisions`: exclude the branches that collide in this world
    - `tolerance`: the distance and angle by which an answer may miss a pose that has no exact one;
      the model's if left out
    - `direction_only`: of the orientation, heed only where the model's `tool_axis` points
    """

    def __init__(self, model: ArmModel) -> None:
        super().__init__(model)
        self._home = self._joints(model.home, "home")
        self._solvers = {
            only: numerical_solver(self.chain, model.joint_names, redundant=rank < self._shape[0])
            for only, rank in self._rank.items()
        }
        if table := recover_table(self.chain):
            poses = np.array([self.fk(q) for q in self._samples])
            if solver := closed_form_solver(
                self.chain, model.joint_names, table, self._samples, poses
            ):
                self._solvers[self.position_only] = solver
        self.solver = self._solvers[self.position_only]
        """The method that IK uses."""
        self._default_rules = {
            (limits, best_only): self._rules(limits, best_only, None, None, None)
            for limits, best_only in product((False, True), repeat=2)
        }

    def warm_up(self, *, batch: bool = True, both_solvers: bool = True) -> None:
        """Load or compile all that any later call can need. Otherwise each does so for itself.

        Args:
            batch: False if `ik_batch` will not be called.
            both_solvers: False if no call will ask for another `position_only` than the arm's.
        """
        super().warm_up()
        for solver in self._solvers.values() if both_solvers else [self.solver]:
            solver.warm_up(batch)

    def ik_all(
        self,
        pose: ArrayLike,
        seed: ArrayLike | None = None,
        limits: bool = True,
        *,
        weights: ArrayLike | None = None,
        max_step: ArrayLike | None = None,
        position_only: bool | None = None,
        collisions: "Collisions | None" = None,
        tolerance: tuple[float, float] | None = None,
        direction_only: bool = False,
    ) -> Array:
        """(k, n): a row for each allowed branch, best first. k may be 0.

        They are all exact, unless the pose has no exact answer that is allowed.
        """
        # The usual call goes straight to the kernel: each Python frame would add a tenth.
        plain = weights is max_step is position_only is collisions is tolerance is None
        if plain and not direction_only and (shortcut := self._shortcut):
            solve, arm, with_limits, without, shape = shortcut
            try:
                goal = ascontiguousarray(pose, _FLOAT)
                start = self._home if seed is None else ascontiguousarray(seed, _FLOAT)
            except (TypeError, ValueError, OverflowError):
                pass  # named below
            else:
                if goal.shape == (4, 4) and (seed is None or start.shape == self._shape):
                    rows = empty(shape)
                    allowed = solve(arm, with_limits if limits else without, goal, start, rows)
                    if allowed > 0:
                        return rows if allowed == shape[0] else rows[:allowed]
        rows, allowed = self._solve(
            pose, seed, bool(limits), False, weights, max_step, position_only
        )
        if not allowed or direction_only or tolerance is not None:
            options = weights, max_step, position_only, tolerance, direction_only
            query = self._query(pose, seed, bool(limits), *options)
            if not allowed or direction_only:
                rows, misses = self._answers(query)
                order = misses[:, COST].argsort()
                rows, allowed = rows[order], int(np.isfinite(misses[:, COST]).sum())
        if collisions is None:
            return rows[:allowed]
        return rows[[i for i in range(allowed) if collisions.contact(rows[i]) is None]]

    def ik(
        self,
        pose: ArrayLike,
        seed: ArrayLike | None = None,
        *,
        weights: ArrayLike | None = None,
        max_step: ArrayLike | None = None,
        position_only: bool | None = None,
        collisions: "Collisions | None" = None,
        tolerance: tuple[float, float] | None = None,
        direction_only: bool = False,
    ) -> Array:
        """(n,): the best branch. Raises the `IKError` of the rule that removed the last one."""
        if tolerance is not None:
            as_tolerance(tolerance)
        if not direction_only:
            rows, allowed = self._solve(pose, seed, True, True, weights, max_step, position_only)
            if allowed and (collisions is None or collisions.contact(rows[0]) is None):
                return rows[0]
        options = weights, max_step, position_only, tolerance, direction_only
        query = self._query(pose, seed, True, *options)
        branches = self._branches(query, collisions)
        if not branches:
            raise OutOfReach(*query.shortfall())
        if branches[0].excluded:
            raise branches[0].excluded
        return branches[0].q

    def ik_batch(self, poses: ArrayLike) -> Array:
        """(N, branches, n): every branch of each pose, or NaN; no limits, and no ranking."""
        return self.solver.solve_batch(
            self._default_rules[False, False], as_poses(poses), self._home
        )

    def branches(
        self,
        pose: ArrayLike,
        seed: ArrayLike | None = None,
        *,
        weights: ArrayLike | None = None,
        max_step: ArrayLike | None = None,
        position_only: bool | None = None,
        collisions: "Collisions | None" = None,
        tolerance: tuple[float, float] | None = None,
        direction_only: bool = False,
    ) -> list[Branch]:
        """Every branch: the allowed ones best first, then those that passed the most rules."""
        options = weights, max_step, position_only, tolerance, direction_only
        return self._branches(self._query(pose, seed, True, *options), collisions)

    def configuration(self, q: ArrayLike) -> Configuration:
        """The flags of the branch that `q` is on. An arm with no closed form may have none."""
        q = self._joints(q)
        return self._posture.configuration(q) if self._posture else self._elbow.configuration(q)

    def singularity(self, q: ArrayLike) -> Singularity:
        """The singularity that `q` is nearest to."""
        q = self._joints(q)
        if self._posture:
            return self._posture.singularity(q)
        jacobian = self._scaled_jacobian(q, self.position_only)
        least = singular_values(jacobian, self._rank[self.position_only])[-1]
        # Ordinary arms reach about a quarter at their best.
        return Singularity("arm", min(4 * float(least), 1.0))

    def _solve(
        self,
        pose: ArrayLike,
        seed: ArrayLike | None,
        limits: bool,
        best_only: bool,
        weights: ArrayLike | None,
        max_step: ArrayLike | None,
        position_only: bool | None,
    ) -> tuple[Array, int]:
        """The ranked rows, and how many are allowed."""
        if weights is None and max_step is None and position_only is None:
            solver, rules = self.solver, self._default_rules[limits, best_only]
        else:
            solver = self._solver_for(position_only)
            rules = self._rules(limits, best_only, weights, max_step, position_only)
        seed = self._home if seed is None else as_array(seed, "seed")
        return solver.solve(rules, as_array(pose, "pose"), seed)

    def _solver_for(self, position_only: bool | None) -> Solver:
        return self.solver if position_only is None else self._solvers[bool(position_only)]

    def _rules(
        self,
        limits: bool,
        best_only: bool,
        weights: ArrayLike | None,
        max_step: ArrayLike | None,
        position_only: bool | None,
    ) -> Records:
        names = self.model.joint_names
        return record(
            RULES,
            weights=self.weights if weights is None else as_per_joint(weights, names, "weights"),
            max_step=np.inf if max_step is None else as_per_joint(max_step, names, "max_step"),
            limits=limits,
            position_only=self.position_only if position_only is None else position_only,
            best_only=best_only,
        )

    def _query(
        self,
        pose: ArrayLike,
        seed: ArrayLike | None,
        limits: bool,
        weights: ArrayLike | None,
        max_step: ArrayLike | None,
        position_only: bool | None,
        tolerance: tuple[float, float] | None,
        direction_only: bool,
    ) -> Query:
        return Query(
            self.solver if direction_only else self._solver_for(position_only),
            self._rules(
                limits, False, weights, max_step, False if direction_only else position_only
            ),
            as_pose(pose),
            self._home if seed is None else self._joints(seed, "seed"),
            self.model.tolerance if tolerance is None else as_tolerance(tolerance),
            np.multiply(self.model.tool_axis, bool(direction_only)),
        )

    def _answers(self, query: Query) -> tuple[Array, Array]:
        if query.axis.any() and self._shape[0] < 6:  # so the pose's own spin is out of reach
            return query.answers(np.empty((0, *self._shape)))
        rows, _ = query.solver.solve(query.rules, query.pose, query.seed)
        return query.answers(rows[~np.isnan(rows[:, 0])])

    def _branches(self, query: Query, collisions: "Collisions | None") -> list[Branch]:
        rows, misses = self._answers(query)
        weights, branches = query.rules["weights"][0, : self._shape[0]], []
        for q, gaps in zip(rows, misses[:, :COST].tolist(), strict=True):
            excluded = exclusion(self.model, query, q, collisions)
            cost = float(((weights * (q - query.seed)) ** 2).sum())
            miss = Tolerance(*gaps) if max(gaps) > 2 * TOLERANCE else None
            branches.append(Branch(q, self.configuration(q), cost, excluded, miss))
        # Beside an exact answer, one that needs more of the tolerance than rounding does is second.
        exact = any(not (each.excluded or each.miss) for each in branches)
        coarse = dict(zip(branches, (query.shares(misses) > FINE) & exact, strict=True))

        def standing(branch: Branch) -> tuple[float, bool, float]:
            passed = RULE_ORDER.index(branch.excluded.rule) if branch.excluded else np.inf
            return -passed, coarse[branch] and bool(branch.miss), branch.cost

        return sorted(branches, key=standing)

    @cached_property
    def _shortcut(self) -> tuple[Any, ...] | None:
        """What `ik_all` needs to call an exact closed form itself."""
        solver, rules = self.solver, self._default_rules
        if solver.method != "exact":
            return None
        shape = solver.branches, *self._shape
        return solver.regular, solver.arm, rules[True, False], rules[False, False], shape

    @cached_property
    def _posture(self) -> Posture | None:
        if not self.solver.closed_form:
            return None
        return Posture(self.solver, up=self.frames(self._home)[self.model.root][:3, 2])

    @cached_property
    def _elbow(self) -> Elbow:
        return Elbow(self)
