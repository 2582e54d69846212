"""`@typed_entry`: a kernel with one signature, which is that of its annotations.

numba compiles a function anew for each mix of types that it meets: a read-only array, a slice, an
int for a float. Here the arguments are converted, so nothing is compiled after `load_entries`.
"""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Annotated, Any, NamedTuple, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numpy.typing import NDArray

from arm_description.model import Array
from arm_kinematics.chain import CHAIN
from arm_kinematics.errors import InputError
from arm_kinematics.kernels.compiled import Records, entry, lean_entry
from arm_kinematics.kernels.jit import Function

# A dtype and a number of dimensions. An array that the kernel fills must be C-ordered and of that
# dtype already, or a copy would be filled.
Array1 = Annotated[Array, np.float64, 1]
Array2 = Annotated[Array, np.float64, 2]
Array3 = Annotated[Array, np.float64, 3]
Indices = Annotated[NDArray[np.intp], np.intp, 1]
Chains = Annotated[Records, CHAIN, 1]


class _Parameter(NamedTuple):
    type: Any  # numba's
    convert: Callable[[Any], Any]


class _TypedEntry:
    def __init__(self, function: Callable[..., Any], kind: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.dispatcher: Any = kind(function)
        self._parameters = _parameters_of(function)

    @cached_property
    def compiled(self) -> Callable[..., Any]:
        return self.dispatcher.compile(tuple(each.type for each in self._parameters))

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*_converted(self._parameters, arguments))


_entries: list[_TypedEntry] = []


def typed_entry(function: Function) -> Function:
    """An `entry` of numbers, the arrays above and named tuples of those. It compiles when used."""
    _entries.append(_TypedEntry(function, entry))
    return cast(Function, _entries[-1])


def lean_typed_entry(function: Function) -> Function:
    """A `typed_entry` that is a `lean_entry`."""
    _entries.append(_TypedEntry(function, lean_entry))
    return cast(Function, _entries[-1])


def in_kernels(function: Function) -> Function:
    """A typed entry as another kernel must call it, with arguments of just its types."""
    return cast(Function, cast(_TypedEntry, function).dispatcher)


def load_entries(*packages: str) -> None:
    """Compile or load each one that has been imported, or only those of these packages."""
    for each in _entries:
        if each.__module__.startswith(packages or ""):
            _ = each.compiled


def _parameters_of(annotated: Any) -> list[_Parameter]:
    hints = get_type_hints(annotated, include_extras=True)
    return [_parameter(name, hint) for name, hint in hints.items() if name != "return"]


def _parameter(name: str, hint: Any) -> _Parameter:
    if hint in (bool, int, float):
        return _Parameter(numba.typeof(hint()), hint)
    if get_origin(hint) is not Annotated:
        fields = _parameters_of(hint)
        named_tuple = numba.types.BaseTuple.from_types([each.type for each in fields], hint)
        return _Parameter(named_tuple, lambda values: _converted(fields, values))
    _, dtype, dimensions = get_args(hint)

    def convert(value: Any) -> Any:
        array = np.ascontiguousarray(value, dtype)
        if array.ndim != dimensions:  # the compiled code would take it on trust
            raise InputError(f"{name} must have {dimensions} axes, but has shape {array.shape}")
        return array

    return _Parameter(numba.types.Array(numba.from_dtype(dtype), dimensions, "C"), convert)


def _converted(parameters: list[_Parameter], values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple([each.convert(value) for each, value in zip(parameters, values, strict=True)])
