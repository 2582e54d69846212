"""Kernels give the same answers in threads, beside one that allocates, on a checked heap."""

import pytest

from support.heap import on_a_checked_heap
from support.races import race_kinematics


@pytest.mark.parametrize("name", ["industrial6"])
def test_kinematics_can_be_shared(name):
    on_a_checked_heap(race_kinematics, name, 50)
