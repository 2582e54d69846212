"""One run of a drive's homing mode."""

import time

from arm_controller.hardware.cia402.station import Entry, Station
from arm_controller.hardware.interface import HardwareError

HOMING_MODE = 6
_MODE_DISPLAY = Entry(0x6061, 0, "b")
_HOMED, _FAILED = 1 << 12 | 1 << 10, 1 << 13
_ON_THE_SPOT = (35, 37)  # the methods that take the present position for home
_PATIENCE = 2.0  # s for a drive to take up the mode, and then to drop its last result


class Homing:
    """The statusword keeps the result of the last run until the drive gets round to the new one,
    and in other modes the same bits mean other things. So a result counts only after a report,
    in homing mode, that had none."""

    def __init__(self, drive: Station, method: int, period: float) -> None:
        self._drive, self._method, self._period = drive, method, period
        # The PDO has no room for the mode's display, so that is asked for beside the tick.
        self._mode_taken = drive.in_background(self._await_mode)
        self._last_old_report: int | None = None
        self._blank_seen, self._waited = False, 0.0
        self.start = False  # the controlword's bit

    def is_done(self) -> bool:
        """Look at the drive's newest report, once in each tick."""
        drive = self._drive
        if self._last_old_report is None:
            if self._mode_taken.done():
                self._last_old_report = self._mode_taken.result()
            return False
        if drive.reports <= self._last_old_report:
            return False
        status, self.start = drive.report[0], True
        failed, homed = status & _FAILED, status & _HOMED == _HOMED
        self._blank_seen |= not (failed or homed)
        self._waited += self._period
        if not self._blank_seen and self._waited < _PATIENCE:
            return False
        if failed:
            raise HardwareError(f"{drive.name} reports that its homing failed")
        # A run that needs no motion can be over between two reports.
        if not self._blank_seen and self._method not in _ON_THE_SPOT:
            raise HardwareError(f"{drive.name} does not start homing: it shows its last result")
        return homed

    def _await_mode(self) -> int:
        """The number of the last report that may be of the mode before."""
        deadline = time.monotonic() + _PATIENCE
        while self._drive.get(_MODE_DISPLAY) != HOMING_MODE:
            if time.monotonic() > deadline:
                raise HardwareError(f"{self._drive.name} does not take up the homing mode")
        return self._drive.reports + 1
