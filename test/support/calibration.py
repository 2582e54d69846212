"""Arms with a hidden truth, and measurements of them."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from arm_analysis.calibration.measurements import Measurements
from arm_description import load_arm
from arm_description.files.editing.deriving import derive_arm_file
from arm_description.poses import pose_from_rpy
from arm_description.truth import true_arm
from arm_kinematics import Kinematics
from support.arms import REAL, configurations, real_path

TABLES = Path(__file__).parents[1] / "data" / "tables"
INSTRUMENT = pose_from_rpy((1.5, -0.7, 0.4), (0.3, -1.1, 2.5))


def flawed(name, folder, seed=0, shift=1.0, tilt=0.1, zero=0.3, tool=(0, 0, 0)):
    """An arm's file, with normal errors of these sizes in mm and degrees as its truth."""
    table = TABLES / f"{name}.yaml"
    source = real_path(name) if name in REAL else table if table.exists() else name
    normal, path = np.random.default_rng(seed).normal, folder / f"{name}.yaml"
    names = load_arm(source).joint_names

    def keys(file):
        mm, deg = 0.001 / file.units.metres, np.radians(1) / file.units.radians
        joints = {
            name: {
                "xyz": normal(0, shift * mm, 3),
                "rpy": normal(0, tilt * deg, 3),
                "zero": normal(0, zero * deg),
            }
            for name in names
        }
        return {("truth",): {"joints": joints, "tip": {"xyz": mm * normal(tool, shift)}}}

    path.write_text(derive_arm_file(source, path, keys))
    return path


def tips(model, joints):
    return Kinematics(model).fk(joints)[:, :3, 3]


def measurements(model, count=60, noise=3e-5, frame=INSTRUMENT, seed=1, joints=None):
    joints = configurations(model, count, seed) if joints is None else joints
    points = (tips(true_arm(model), joints) - frame[:3, 3]) @ frame[:3, :3]
    points += np.random.default_rng(seed).normal(0, noise, points.shape)
    return Measurements(joints, points, np.arange(len(joints)) + 2)


def fresh_errors(model):
    """In mm, from the model's tip to the truth's, once the two clouds are laid over each other."""

    joints = configurations(model, 300, seed=99)
    believed, true = (
        p - p.mean(axis=0) for p in (tips(model, joints), tips(true_arm(model), joints))
    )
    turn = Rotation.align_vectors(true, believed)[0]
    return 1000 * np.linalg.norm(turn.apply(believed) - true, axis=1)


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))
