"""From joints to the tool: poses, the Jacobian and differential motion."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from arm_description.model import ArmModel, Array
from arm_kinematics.chain import build_chain, fk_many, fk_one, jacobian_many, jacobian_one, spread
from arm_kinematics.differential import damped_solve, dimensionless, singular_values
from arm_kinematics.errors import InputError
from arm_kinematics.inputs import as_array, as_joint_rows, as_joints, as_vector
from arm_kinematics.kernels.compiled import bind
from arm_kinematics.tree import link_poses

_TWIST = ("vx", "vy", "vz", "wx", "wy", "wz")


class ForwardKinematics:
    """The half of `Kinematics` that needs no solver."""

    def __init__(self, model: ArmModel) -> None:
        self.model = model
        self.chain = build_chain(model)
        self._shape = (len(model.joint_names),)
        self._units = self.chain["unit"][0, : self._shape[0]]
        self._fk = bind(fk_one, self.chain, 1, 2)
        self._jacobian = bind(jacobian_one, self.chain, 1, 2)

        self.reach = float(self.chain["reach"][0])
        """Metres. The tip is never further than this from the first joint."""

        self._samples = spread(self.chain, 24, in_range=False)
        jacobians = np.array([self.jacobian(q) for q in self._samples])
        scaled = dimensionless(jacobians, self.reach, self._units)
        # The directions in which the tip can move, keyed by whether only its position counts.
        self._rank = {
            only: int(np.linalg.matrix_rank(scaled[:, : 3 if only else 6], tol=1e-3).max())
            for only in (True, False)
        }
        self.position_only = self._rank[True] == self._shape[0]
        """Whether the tip's position takes all the joints, so that IK ignores orientation."""

        # A turn of the tool counts as the motion of a point a tenth of the reach away.
        motion = jacobians * np.repeat([1.0, 0.1 * self.reach], 3)[:, None]
        weights = np.sqrt((motion**2).sum(axis=1).mean(axis=0))
        self.weights = weights / weights.max()
        """The default weights of IK: how much each joint moves the tool, on average."""
        self.weights.flags.writeable = False

    def __reduce__(self) -> tuple[type, tuple[ArmModel]]:
        return type(self), (self.model,)

    def warm_up(self) -> None:
        """Load or compile all that any later call can need."""
        _ = self._fk_many, self._jacobian_many

    def fk(self, q: ArrayLike) -> Array:
        """The tip in the base: (n,) gives (4, 4), and (N, n) gives (N, 4, 4)."""
        q = as_array(q, "q")
        if q.ndim == 1:
            pose = np.empty((4, 4))
            if q.shape != self._shape or not self._fk(self.chain, q, pose):
                self._joints(q)
            return pose
        poses = np.empty((len(q), 4, 4))
        self._fk_many(self.chain, as_joint_rows(q, self.model.joint_names), poses)
        return poses

    def frames(self, q: ArrayLike, others: Mapping[str, float] | None = None) -> dict[str, Array]:
        """Every link's pose in the base. `others` places joints off the chain, such as fingers."""
        positions = dict(zip(self.model.joint_names, self._joints(q), strict=True))
        if others:
            known = [joint.name for joint in self.model.joints if joint.kind != "fixed"]
            if unknown := others.keys() - known:
                raise InputError(f"no joint is called {min(unknown)}; there are {', '.join(known)}")
            as_joints(list(others.values()), list(others), "others")
            positions = {**others, **positions}
        return link_poses(self.model, positions)

    def jacobian(self, q: ArrayLike) -> Array:
        """(6, n), or (N, 6, n): the tip's linear, then angular velocity in the base, per joint."""
        q = as_array(q, "q")
        if q.ndim == 1:
            jacobian = np.empty((6, *self._shape))
            if q.shape != self._shape or not self._jacobian(self.chain, q, jacobian):
                self._joints(q)
            return jacobian
        jacobians = np.empty((len(q), 6, *self._shape))
        self._jacobian_many(self.chain, as_joint_rows(q, self.model.joint_names), jacobians)
        return jacobians

    def twist(self, q: ArrayLike, joint_speeds: ArrayLike) -> Array:
        """The tip's velocity in the base, `J(q) joint_speeds`: m/s, then rad/s."""
        return self.jacobian(self._joints(q)) @ self._joints(joint_speeds, "joint_speeds")

    def joint_speeds(
        self, q: ArrayLike, twist: ArrayLike, position_only: bool | None = None
    ) -> Array:
        """The joint speeds that give `twist`: exact, or damped if a singularity is near."""
        only = self.position_only if position_only is None else bool(position_only)
        jacobian = self._scaled_jacobian(self._joints(q), only)
        twist = as_vector(twist, _TWIST, "twist") / np.repeat([self.reach, 1.0], 3)
        return self._units * damped_solve(jacobian, twist[: len(jacobian)], self._rank[only])

    def manipulability(self, q: ArrayLike) -> float | Array:
        """Yoshikawa's measure, the product of the Jacobian's singular values; (N,) for (N, n)."""
        jacobian = self.jacobian(q)[..., : 3 if self.position_only else 6, :]
        return singular_values(jacobian, self._rank[self.position_only]).prod(axis=-1)

    def _scaled_jacobian(self, q: Array, position_only: bool) -> Array:
        return dimensionless(self.jacobian(q)[: 3 if position_only else 6], self.reach, self._units)

    def _joints(self, q: ArrayLike, name: str = "q") -> Array:
        return as_joints(q, self.model.joint_names, name)

    @cached_property
    def _fk_many(self) -> Callable[..., None]:
        return bind(fk_many, self.chain, 2, 3)

    @cached_property
    def _jacobian_many(self) -> Callable[..., None]:
        return bind(jacobian_many, self.chain, 2, 3)
