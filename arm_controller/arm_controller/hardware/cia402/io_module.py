"""A CiA 401 module: eight inputs and eight outputs, of which one may close the gripper."""

import logging

import canopen

from arm_controller.hardware.cia402.settings import Cia402Settings, IoSettings
from arm_controller.hardware.cia402.station import Entry, SdoRefusal, Station

_OUTPUTS, _INPUTS = Entry(0x6200, 1, "B"), Entry(0x6000, 1, "B")
# An output whose bit is set here takes its error value, by default off, when the bus fails.
_ERROR_MODE = Entry(0x6206, 1, "B")

_log = logging.getLogger(__name__)


class IoModule(Station):
    """Neither the loss of our heartbeat nor a new start opens the gripper."""

    def __init__(self, network: canopen.Network, settings: Cia402Settings, own: IoSettings) -> None:
        super().__init__(network, own.node, "I/O", settings, [_OUTPUTS], [_INPUTS])
        self._gripper = 0 if own.gripper_output is None else 1 << own.gripper_output
        self.found_closed = False  # the gripper's output, before our first command

    def configure(self) -> None:
        if not self._gripper:
            return
        try:
            self.found_closed = bool(self.get(_OUTPUTS) & self._gripper)
            self.put(_ERROR_MODE, self.get(_ERROR_MODE) & ~self._gripper)
        except SdoRefusal as refusal:
            _log.warning("%s. So the gripper may open if the bus or this program fails.", refusal)

    def write(self, outputs: int, close_gripper: bool) -> None:
        self.send(outputs & 0xFF & ~self._gripper | self._gripper * close_gripper)
