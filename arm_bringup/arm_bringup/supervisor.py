"""Run node processes as one: they start together, and when one ends, all do."""

import ctypes
import gc
import json
import os
import select
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.context import ForkProcess
from pathlib import Path

from arm_description.errors import ArmError

__all__ = ["NodeSpec", "Parameters", "end_with_parent", "supervise"]

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PR_SET_PDEATHSIG = 1
_PATIENCE = 8.0  # s of silence before saying why starting takes long
_POLL = 0.1  # s
_STOP_LIMIT = 5.0  # s between SIGTERM and SIGKILL

Parameters = dict[str, str | int]


@dataclass(frozen=True)
class NodeSpec:
    """A node to run. Its `main` calls `arm_description.ros.run`."""

    name: str
    main: Callable[[], None]
    namespace: str
    parameters: Parameters

    def run(self, ready_descriptor: int) -> None:
        """Become this node, in a process that was just forked."""
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        os.setsid()  # out of reach of signals to our group, so that it always gets to stop the arm
        end_with_parent()
        Path("/proc/self/comm").write_text(self.name)
        os.environ["ARM_READY_FD"] = str(ready_descriptor)
        sys.argv[1:] = "--ros-args", "-r", f"__ns:={self.namespace}"
        for name, value in self.parameters.items():
            # Quoted, or ROS would read a prefix `1` as a number.
            sys.argv += "-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"
        self.main()


def end_with_parent() -> None:
    """Have Linux send this process SIGTERM when its parent ends, even by SIGKILL."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM), 0, 0, 0)


def supervise(load: Callable[[], list[NodeSpec]], on_ready: Callable[[], None]) -> None:
    """Run the nodes until Ctrl-C. Raises ArmError if one cannot start, or ends by itself.

    Each is a fork of this process, so the libraries that `load` imports are loaded only once.
    """
    processes: list[ForkProcess] = []
    starting: dict[int, str] = {}
    # There is nothing to stop yet, and an import or a compilation may swallow a KeyboardInterrupt.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    nodes = load()
    gc.freeze()  # a collection would make each node copy the pages that they share
    try:
        for number in _SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, signal.default_int_handler)
        for node in nodes:
            reading, writing = os.pipe()
            starting[reading] = node.name
            process = ForkProcess(target=node.run, args=[writing], name=node.name)
            process.start()
            processes.append(process)
            os.close(writing)
        if _wait_until_ready(starting):
            on_ready()
        # No blocking wait: Python would sit on a signal that came just before it.
        while all(process.is_alive() for process in processes):
            time.sleep(_POLL)
        ended = next(process for process in processes if not process.is_alive())
        raise ArmError(f"{ended.name} {_ending(ended.exitcode or 0)}, so all nodes were stopped")
    except KeyboardInterrupt:
        pass
    finally:
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        _stop(processes)


def _wait_until_ready(starting: dict[int, str]) -> bool:
    """Each node writes `ready`, or its refusal, as a line of JSON. False if one died unheard."""
    patience: float | None = _PATIENCE
    while starting:
        answered, _, _ = select.select(starting, [], [], patience)
        if not answered:
            names = " and ".join(starting.values())
            print(f"Waiting for {names}: a first start compiles for a while.", flush=True)
            patience = None
        for descriptor in answered:
            del starting[descriptor]
            with os.fdopen(descriptor, encoding="utf-8") as pipe:
                line = pipe.readline()
            if not line:
                return False
            if (answer := json.loads(line)) != "ready":
                raise ArmError(answer)
    return True


def _ending(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def _stop(processes: list[ForkProcess]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + _STOP_LIMIT
    for process in processes:
        process.join(deadline - time.monotonic())
        process.kill()
        process.join()
