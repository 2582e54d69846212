"""`@kernel` for code that runs in every tick, and `wired` to connect one to its signals."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import numba
import numpy as np

from arm_kinematics.kernels.jit import kernel_with

# Without numba's runtime a kernel cannot allocate, and calling it costs half as much. These are
# over in a microsecond, so giving up the GIL would only mean waiting to get it back.
kernel = kernel_with(_nrt=False, nogil=False)


def wired(function: Any, *arrays: np.ndarray) -> Callable[..., Any]:
    """A kernel, compiled now, with these as its first arguments. The rest must be plain numbers.

    Working out the arrays' types anew in each call would take four times as long as the work.
    """
    numbers = list(signature(function.py_func).parameters.values())[len(arrays) :]
    examples = [*arrays, *(number.annotation() for number in numbers)]
    return partial(function.compile(tuple(map(numba.typeof, examples))), *arrays)
