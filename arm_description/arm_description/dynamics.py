"""Rigid-body dynamics of the links, `M(q) a + bias(q, v) = torque`, by Pinocchio."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pinocchio as pin
from lxml import etree

from arm_description.errors import DescriptionError
from arm_description.model import ArmModel, Array
from arm_description.tree import motion
from arm_description.urdf.elements import set_origin, update

__all__ = ["Dynamics"]


class Dynamics:
    """The arm's joints alone, with all others locked at rest and with no rotors or friction.

    `payload` is a point mass in kg at `model.payload_offset`. Gravity is along -z of the root.
    Arguments are float64 arrays; torques are in N m, or in N where a joint slides. An instance
    keeps working memory, so each thread needs its own.
    """

    def __init__(self, model: ArmModel, payload: float = 0.0) -> None:
        self._model = _moving_bodies(model)
        tip = self._model.frames[self._model.getFrameId(model.tip, pin.FrameType.BODY)]
        self._carrier = tip.parentJoint if hasattr(tip, "parentJoint") else tip.parent  # pin 2.7
        self._unloaded = self._model.inertias[self._carrier].copy()
        self._tip = tip.placement.copy()
        self.place_payload(model.payload_offset)
        self.set_payload(payload)
        self._data = self._model.createData()
        # Pinocchio's coordinates are `rates @ q + offset`, as a mimic joint has one of its own.
        n = len(model.joint_names)
        spread = [model.positions(q) for q in (np.zeros(n), *np.eye(n))]
        columns = np.array([[each[name] for each in spread] for name in self._model.names[1:]])
        self._offset = columns[:, 0]
        self._rates = columns[:, 1:] - columns[:, :1]
        self._to_joints = model.to_joints
        self._direct = tuple(self._model.names[1:]) == model.joint_names

    def place_payload(self, centre: Array) -> None:
        """Have the next payload's centre of mass at this place in the tip."""
        self._payload_at = self._tip.act(np.array(centre))

    def set_payload(self, mass: float) -> None:
        """Carry this in place of the last. It is quick enough for a servo tick."""
        point = pin.Inertia(float(mass), self._payload_at, np.zeros((3, 3)))
        self._model.inertias[self._carrier] = self._unloaded + point

    @property
    def moving_mass(self) -> float:
        """Of all that the joints move, in kg."""
        return pin.computeTotalMass(self._model)

    def mass_matrix(self, q: Array) -> Array:
        """The symmetric (n, n) matrix `M(q)`."""
        if self._direct:
            matrix = pin.crba(self._model, self._data, q)
            return matrix if matrix.ndim == 2 else matrix.reshape(1, 1)  # one joint gives a vector
        full = pin.crba(self._model, self._data, self._spread(q))
        return self._rates.T @ full @ self._rates

    def bias(self, q: Array, v: Array) -> Array:
        """The gravity, Coriolis and centrifugal torques."""
        if self._direct:
            return pin.nonLinearEffects(self._model, self._data, q, v)
        return self.torque(q, v, np.zeros_like(v))

    def gravity(self, q: Array) -> Array:
        """The torques that hold the arm still."""
        full = pin.computeGeneralizedGravity(self._model, self._data, self._spread(q))
        return full @ self._rates

    def holding(self, q: Array) -> Array:
        """The same at the motors, on the joints' side of their gears."""
        return self.gravity(q) @ self._to_joints

    def torque(self, q: Array, v: Array, a: Array) -> Array:
        """The torques that give the acceleration `a`."""
        rates = self._rates
        full = pin.rnea(self._model, self._data, self._spread(q), rates @ v, rates @ a)
        return full @ rates

    def energy(self, q: Array, v: Array) -> float:
        """Kinetic plus potential energy of the moving links, in J, from the root's height."""
        state = self._model, self._data, self._spread(q)
        kinetic = pin.computeKineticEnergy(*state, self._rates @ v)
        return kinetic + pin.computePotentialEnergy(*state)

    def unwrapped(self) -> tuple[Callable[[Array], Array], Callable[[Array, Array], Array]]:
        """`mass_matrix` and `bias`, as directly as this arm allows, for calls in every tick."""
        if not self._direct or self._model.nv == 1:
            return self.mass_matrix, self.bias
        state = self._model, self._data
        return partial(pin.crba, *state), partial(pin.nonLinearEffects, *state)

    def _spread(self, q: Array) -> Array:
        return self._rates @ q + self._offset


class MotorDynamics:
    """The same as the motors feel it: positions, speeds and torques are theirs, through a coupling.

    With no coupling, it costs no more than a call of Pinocchio's.
    """

    def __init__(self, model: ArmModel, payload: float = 0.0) -> None:
        self._links, self._to_joints = Dynamics(model, payload), model.to_joints
        self.set_payload, self.place_payload = self._links.set_payload, self._links.place_payload
        self.mass_matrix: Callable[[Array], Array] = self._mass_matrix
        self.bias: Callable[[Array, Array], Array] = self._bias
        if model.coupling is None:
            self.mass_matrix, self.bias = self._links.unwrapped()

    def gravity(self, at: Array) -> Array:
        return self._links.holding(self._to_joints @ at)

    def _mass_matrix(self, at: Array) -> Array:
        to_joints = self._to_joints
        return to_joints.T @ self._links.mass_matrix(to_joints @ at) @ to_joints

    def _bias(self, at: Array, speeds: Array) -> Array:
        to_joints = self._to_joints
        return self._links.bias(to_joints @ at, to_joints @ speeds) @ to_joints


def _moving_bodies(model: ArmModel) -> pin.Model:
    robot = etree.fromstring(model.urdf)
    rest = model.positions(model.home)
    for element in robot.iterfind("joint"):
        joint = model.joint(element.get("name"))
        if joint.kind == "fixed":
            continue
        if joint.leader not in model.joint_names:
            element.set("type", "fixed")
            set_origin(element, joint.origin @ motion(joint, rest[joint.name]))
        elif joint.kind == "continuous":
            element.set("type", "revolute")  # one coordinate, in place of a cosine and a sine
        update(element, "limit", effort=0, velocity=0)
    try:
        return pin.buildModelFromXML(etree.tostring(robot, encoding="unicode"))
    except ValueError as error:
        raise DescriptionError(f"{model.name}: Pinocchio refuses the URDF: {error}") from None
