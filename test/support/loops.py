"""A position loop as a user would write it."""

import numpy as np

from arm_controller.dsp.loops import PositionLoop


class Proportional(PositionLoop):
    positive = tunable = ("kp",)

    @classmethod
    def default_gains(cls, model):
        return {"kp": np.full(len(model.joint_names), 40.0)}

    def correct(self, error, error_rate, correction):
        correction[:] = self.gains["kp"] * error
