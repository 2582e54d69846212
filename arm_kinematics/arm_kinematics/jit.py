"""`@kernel`: compile a function with numba, and cache the result for as long as it is valid.

numba checks only the file that defines a function, so an edit to a function or constant that it
imports would leave stale machine code in use. The cache folder is therefore named after the
contents of the module and of every module of ours that it imports. Nor does numba's cache know
of `NUMBA_BOUNDSCHECK`, so code with those checks has folders of its own.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from arm_description.files.folders import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """`kernel` with further `numba.njit` options, such as `inline="always"`."""

    def decorate(function: Function) -> Function:
        config: Any = numba.config
        others, config.CACHE_DIR = config.CACHE_DIR, str(_folder_of(function.__module__))
        try:
            settings = {"cache": True, "nogil": True, "error_model": "numpy", **options}
            return cast(Function, numba.njit(**settings)(function))
        finally:
            config.CACHE_DIR = others

    return decorate


kernel = kernel_with()  # compiled when first called; it releases the GIL and divides as NumPy does


@cache
def _folder_of(module: str) -> Path:
    sources: dict[str, bytes] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in sources and name in sys.modules:
            sources[name] = Path(str(sys.modules[name].__file__)).read_bytes()
            pending += re.findall(r"^from (arm_[\w.]+) import", sources[name].decode(), re.M)
    digest = hashlib.sha256(b"".join(sources[name] for name in sorted(sources)))
    config: Any = numba.config
    return (
        cache_folder()
        / "kernels"
        / (digest.hexdigest()[:16] + "-checked" * bool(config.BOUNDSCHECK))
    )
