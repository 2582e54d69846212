"""Whatever a URDF leaves out or only pretends to say, our estimates never trip our servo."""

import os

import numpy as np
import pytest

from arm_controller import Arm
from arm_description import load_arm
from arm_description.tree import sampling_range
from support.urdfs import fixed, joint, robot, write

ARMS = int(os.environ.get("ESTIMATED_ARMS", 10))
AXES = ["0 0 1", "0 1 0", "0 1 0", "1 0 0", "0 1 0", "1 0 0", "0 1 0"]


def careless_urdf(rng):
    """The placeholders that exporters and tutorials leave, on an arm from 0.15 to 4 m long."""
    count, size = rng.integers(2, 8), 10 ** rng.uniform(-0.8, 0.6)
    speed, effort = rng.choice([0, 0.5, 3, 10, 30, 1000]), rng.choice([0, 1, 10, 100, 1000, 1e9])
    mass, inertia = rng.choice([0, 0.001, 0.1, 1, 10]), rng.choice([0, 1e-9, 1e-3, 0.1, 1])
    moments = " ".join(f'i{axis}="{inertia}"' for axis in ("xx", "yy", "zz"))
    inertial = f'<inertial><mass value="{mass}"/><inertia {moments}/></inertial>'
    parts, link = [], "base"
    for i in range(count):
        kind = rng.choice(["revolute", "continuous", "prismatic"], p=[0.8, 0.1, 0.1])
        end = size / 8 if kind == "prismatic" else rng.choice([1.0, 2.0, 3.14])
        limit = f'<limit lower="{-end}" upper="{end}" velocity="{speed}" effort="{effort}"/>'
        xyz = f"{size / count * rng.uniform(0.2, 1.5)} 0 0" if i > 1 else f"0 0 {size / 5}"
        parts.append(joint(f"j{i}", link, link := f"l{i}", kind, xyz, AXES[i], limit, inertial))
    return robot(*parts, fixed(link, "tool0", f"{size / 6} 0 0", inertial))


@pytest.mark.parametrize("seed", range(ARMS))
def test_full_speed_moves_between_the_ends_of_every_range(seed, tmp_path):
    rng = np.random.default_rng(seed)
    model = load_arm(write(tmp_path, "arm.urdf", careless_urdf(rng)))
    lower, upper = sampling_range(model.lower, model.upper)
    with Arm.simulated(model) as arm:
        for payload in (0.0, model.max_payload):
            arm.set_payload(payload)
            share = rng.choice([0.02, 0.98], len(lower))
            for each in (share, 1 - share):
                arm.move_joint(lower + each * (upper - lower))
        assert arm.status.state == "ready"
