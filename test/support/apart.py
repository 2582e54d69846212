"""Run Python in a process of its own, for what is decided when a process starts."""

import os
import subprocess
import sys

from support.processes import ROOT


def run_apart(*arguments, **environment):
    """Returns what it printed, once it has succeeded."""
    result = subprocess.run(
        [sys.executable, "-X", "faulthandler", *map(str, arguments)],
        cwd=ROOT / "test",
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, (result.stdout + result.stderr)[-6000:]
    return result.stdout


def call_apart(function, *arguments, **environment):
    """Call a function of `support`, with arguments that have a `repr`."""
    module, name = function.__module__, function.__name__
    return run_apart("-c", f"import {module}; {module}.{name}(*{arguments!r})", **environment)
