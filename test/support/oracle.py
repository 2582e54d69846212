"""Pinocchio's reading of a URDF, as an answer that owes nothing to our kinematics."""

import numpy as np
import pinocchio as pin


class Oracle:
    def __init__(self, model, urdf=None):
        self.model = model
        self.pin = pin.buildModelFromXML(urdf or model.urdf)
        self.data = self.pin.createData()

    def coordinates(self, q):
        """Pinocchio's, in which a continuous joint has a cosine and a sine."""
        positions = self.model.positions(q)
        tangent = np.array([positions[name] for name in self.pin.names[1:]])
        return pin.integrate(self.pin, pin.neutral(self.pin), tangent)

    def pose(self, q, link=None):
        """The tip, or another link, in the model's base."""
        pin.framesForwardKinematics(self.pin, self.data, self.coordinates(q))
        base, link = (self._frame(name) for name in (self.model.base, link or self.model.tip))
        return self.data.oMf[base].actInv(self.data.oMf[link]).homogeneous

    def _frame(self, link):
        return self.pin.getFrameId(link, pin.FrameType.BODY)
