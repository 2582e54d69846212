import os
import time
from types import SimpleNamespace

import pytest

from arm_controller import conformance
from support.drivers import install_plugins


@pytest.fixture(scope="package", autouse=True)
def _plugins(tmp_path_factory):
    paths = install_plugins(tmp_path_factory.mktemp("plugins"))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(paths[0])
        patch.setenv("PYTHONPATH", os.pathsep.join(paths), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def _own_time(monkeypatch):
    """Conformance times a driver's own work, and not its wait for a core or a simulated device."""
    clock = SimpleNamespace(monotonic=time.thread_time, sleep=time.sleep)
    monkeypatch.setattr(conformance, "time", clock)
