"""Arms that differ from their models. benchmarks/plant.py uses these too."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from scipy import linalg

from arm_description import load_arm
from arm_description.dynamics import Dynamics
from arm_description.files.sources import bundled_text
from arm_description.truth import true_arm, truth_of
from arm_kinematics.forward import ForwardKinematics
from support.controller import dsp_of

NO_TORQUE = {"inertia": False, "gravity": False, "friction": False}


@cache
def described(more, name="industrial6"):
    """A bundled arm, with these further lines in its file. With no name, they are all of it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{name or 'arm'}.yaml")
        path.write_text(f"{bundled_text(name)}\n{more}" if name else more)
        return load_arm(path)


def lowest_resonance(model, poses):
    """In Hz, from the truth's stiffness and its mass matrices at these poses."""
    truth = truth_of(model)
    dynamics, stiffness = Dynamics(truth.arm), np.diag([gear.stiffness for gear in truth.gears])
    least = min(linalg.eigvalsh(stiffness, dynamics.mass_matrix(q))[0] for q in poses)
    return np.sqrt(least) / (2 * np.pi)


class TrueTape:
    """The links' true positions in every tick from now on, and the commands."""

    def __init__(self, arm):
        dsp, self._model, self._ticks = dsp_of(arm), arm.model, []
        mechanism, commands = dsp.hardware.mechanism, dsp.joints["command"]
        dsp.hardware.write = lambda: self._ticks.append((mechanism.joints, commands.copy()))

    def tips(self):
        """Where the tip was, and where the commands would have had it."""
        fk = ForwardKinematics(true_arm(self._model)).fk
        return [fk(np.ascontiguousarray(q))[:, :3, 3] for q in np.swapaxes(self._ticks, 0, 1)]
