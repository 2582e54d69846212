"""`@kernel`: compile a function with numba, and cache the result for as long as it is valid.

numba checks only the file that defines a function, so an edit to a function or constant that it
imports would leave stale machine code in use. The cache folder is therefore named after the
contents of the module and of every module of ours that it imports. Nor does numba's cache know
of `NUMBA_BOUNDSCHECK`, so code with those checks has folders of its own.

Nor does it lock its cache. Two processes would both compile a kernel, and could file one
signature's code under another's name. Here the second waits, and loads what the first made.
"""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock

from arm_description.files.folders import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_USUAL = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_cached: set[Any] = set()


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """`kernel` with further `numba.njit` options, such as `inline="always"`."""
    settings: dict[str, Any] = {**_USUAL, **options}

    def decorate(function: Function) -> Function:
        config: Any = numba.config
        others, config.CACHE_DIR = config.CACHE_DIR, str(_folder_of(function.__module__))
        try:
            dispatcher = numba.njit(**settings)(function)
        finally:
            config.CACHE_DIR = others
        if settings["cache"] and not config.DISABLE_JIT:
            lock = Path(dispatcher.stats.cache_path, f"{function.__name__}.lock")
            dispatcher.compile = partial(_compile_alone, dispatcher.compile, lock)
            _cached.add(dispatcher)
        return cast(Function, dispatcher)

    return decorate


kernel = kernel_with()  # compiled when first called; it releases the GIL and divides as NumPy does


class _LinkedOnly(JITCodeLibrary):
    """Optimised code that callers link in. It becomes machine code only as a part of theirs."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0  # as for any function with no wrapper for Python

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)


class InternalCompiler(Compiler):
    """For a function that Python never calls. numba would make machine code that nothing runs."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _Notice(event.Listener):
    """Tells a person at a terminal why nothing seems to happen. A cached kernel is no event."""

    _given = False

    def on_start(self, start: event.Event) -> None:
        ours = start.data["dispatcher"] in _cached  # and not a script's own use of numba
        if ours and not self._given and os.isatty(2):
            print("Compiling kernels, once. This can take a minute.", file=sys.stderr)
        self._given |= ours

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())


def _compile_alone(compile_: Callable[[Any], Any], lock: Path, signature: Any) -> Any:
    # numba's lock first, as when one kernel's compilation reaches another.
    with global_compiler_lock, FileLock(lock):
        return compile_(signature)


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
