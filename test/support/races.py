"""Calls whose answers must be the same in many threads as in one."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from support.arms import configurations
from support.heap import allocating
from support.kinematics import kinematics


def race(calls, rounds):
    """Make each call alone, then many times in four threads beside one that allocates."""
    expected = [call() for call in calls]

    def repeat(seed):
        for i in np.random.default_rng(seed).integers(len(calls), size=rounds * len(calls)):
            np.testing.assert_equal(calls[i](), expected[i])

    with allocating(), ThreadPoolExecutor(4) as pool:
        list(pool.map(repeat, range(4)))


def race_kinematics(name, rounds):
    kin = kinematics(name)
    q = configurations(kin.model, 3000)
    poses = np.array([kin.fk(row) for row in q[:40]])
    race(
        [
            lambda: kin.fk(q),
            lambda: kin.jacobian(q[:300]),
            lambda: kin.ik_batch(poses[:3]),
            lambda: kin.ik_all(poses[0], position_only=True),
        ],
        rounds,
    )
