"""Run node processes as one: they start together, and when one ends, all do."""

import ctypes
import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from arm_description.errors import ArmError

__all__ = ["NodeSpec", "Parameters", "end_with_parent", "supervise"]

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PR_SET_PDEATHSIG = 1
_PATIENCE = 8.0  # s of silence before saying why starting takes long
_STOP_LIMIT = 5.0  # s between SIGTERM and SIGKILL

Parameters = dict[str, str | int]


@dataclass(frozen=True)
class NodeSpec:
    """A node to run: the `main` of `module`, which calls `arm_description.ros.run`."""

    name: str
    module: str
    namespace: str
    parameters: Parameters

    @property
    def command(self) -> list[str]:
        """The command line. Values are quoted, or ROS would read a prefix `1` as a number."""
        command = [sys.executable, "-c", f"from {self.module} import main; main()"]
        command += ["--ros-args", "-r", f"__ns:={self.namespace}"]
        for name, value in self.parameters.items():
            command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        return command


def end_with_parent() -> None:
    """Have Linux send this process SIGTERM when its parent ends, even by SIGKILL."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM), 0, 0, 0)


def supervise(nodes: list[NodeSpec], env: dict[str, str], on_ready: Callable[[], None]) -> None:
    """Run the nodes until Ctrl-C. Raises ArmError if one cannot start, or ends by itself."""
    processes: dict[str, subprocess.Popen[bytes]] = {}
    starting: dict[int, str] = {}
    try:
        for number in _SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, signal.default_int_handler)
        for node in nodes:
            reading, writing = os.pipe()
            starting[reading] = node.name
            processes[node.name] = subprocess.Popen(
                node.command,
                env={"OPENBLAS_NUM_THREADS": "1", **env, "ARM_READY_FD": str(writing)},
                stdin=subprocess.DEVNULL,
                pass_fds=[writing],
                # Out of reach of signals to our group, so that a node always gets to stop the arm.
                start_new_session=True,
                preexec_fn=end_with_parent,
            )
            os.close(writing)
        if _wait_until_ready(starting):
            on_ready()
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
        name = next(name for name, process in processes.items() if process.poll() is not None)
        raise ArmError(f"{name} {_ending(processes[name].returncode)}, so all nodes were stopped")
    except KeyboardInterrupt:
        pass
    finally:
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        _stop(list(processes.values()))


def _wait_until_ready(starting: dict[int, str]) -> bool:
    """Each node writes `ready`, or its refusal, to its pipe. False if one died without a word."""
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
                answer = pipe.read()
            if not answer:
                return False
            if answer != "ready":
                raise ArmError(answer)
    return True


def _ending(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + _STOP_LIMIT
    for process in processes:
        try:
            process.wait(deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
