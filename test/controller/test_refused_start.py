"""What the host says of a DSP that cannot start."""

import mmap
import pickle
from types import SimpleNamespace

import pytest

from arm_controller import RefusedError
from arm_controller.dsp.process import main
from arm_controller.hardware import HardwareError
from arm_controller.ipc.runners.live import Live
from arm_controller.link.ram import SIZE, DualPortRam

REASON = "turn it by 20° " * 60


class Refusing:
    def open_hardware(self):
        raise HardwareError(REASON)


def test_a_long_reason_is_told_whole(tmp_path):
    with (tmp_path / "ram").open("w+b") as file:
        file.truncate(SIZE)
        ram = DualPortRam.create(mmap.mmap(file.fileno(), SIZE))
        with pytest.raises(SystemExit):
            main(pickle.dumps(Refusing()), file.fileno(), 0, lambda: None)
    process = SimpleNamespace(ram=ram, load=lambda firmware: None, ended=True)
    with pytest.raises(RefusedError) as raised:
        Live(None, process).await_dsp()
    assert str(raised.value) == f"the DSP did not start: {REASON}"
