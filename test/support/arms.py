"""The arms that tests run on."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from arm_description import BUNDLED, load_arm

__all__ = ["BUNDLED", "REAL", "REAL_TIPS", "SIX_AXIS_REAL", "arm", "configurations", "real_path"]

# Other authors' files, which are read where they lie and are no part of this project.
REAL_FOLDER = Path(__file__).resolve().parents[3] / "shared" / "urdf"
REAL_TIPS = {
    "abb_irb2400": "tool0",
    "kuka_kr6_r700": "tool0",
    "fanuc_lrmate200ib": "tool0",
    "puma560": "link7",
    "parol6": "L6",
    "ar4": "ee_link",
    "ur5": "tool0",
    "xarm6": "link_eef",
    "kinova_j2n6s300": "j2n6s300_end_effector",
    "franka_panda": "panda_link8",
    "so101": "gripper_frame_link",
}
REAL = tuple(REAL_TIPS)
SIX_AXIS_REAL = tuple(name for name in REAL if name not in ("franka_panda", "so101"))


def real_path(name):
    path = REAL_FOLDER / f"{name}.urdf"
    if not path.exists():
        pytest.skip(f"{path} is absent")
    return path


@cache
def arm(name, **options):
    """A bundled or a real arm, loaded once."""
    return load_arm(real_path(name) if name in REAL else name, **options)


def configurations(model, count, seed=0):
    """Uniform within each joint's range, or within one turn where it has none."""
    lower = np.where(np.isfinite(model.lower), model.lower, -np.pi)
    upper = np.where(np.isfinite(model.upper), model.upper, np.pi)
    return np.random.default_rng(seed).uniform(lower, upper, (count, len(lower)))
