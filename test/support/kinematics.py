"""`Kinematics` of the arms that tests run on, each built once."""

from dataclasses import replace
from functools import cache

import numpy as np

from arm_kinematics import Kinematics
from support.arms import BUNDLED, REAL, arm
from support.geometries import random_arm
from support.urdfs import TABLES

EVERY_ARM = (*BUNDLED, *REAL, *TABLES)


@cache
def kinematics(name, **options):
    """Of a bundled arm, a real one or a table in test/data."""
    return Kinematics(arm(TABLES.get(name, name), **options))


@cache
def random_kinematics(family, seed, error=0.0):
    return Kinematics(random_arm(family, seed, error))


def with_ranges(name, **degrees):
    """The arm with other ranges for these joints."""
    model = arm(name)
    ranges = np.column_stack([model.lower, model.upper])
    for joint, limits in degrees.items():
        ranges[model.joint_names.index(joint)] = np.radians(limits)
    return Kinematics(replace(model, lower=ranges[:, 0], upper=ranges[:, 1]))


def in_range(kin, q):
    return bool(((kin.model.lower <= q) & (q <= kin.model.upper)).all())
