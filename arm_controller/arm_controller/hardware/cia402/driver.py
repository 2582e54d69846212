"""The cycle of the bus: each tick sends every node's command, then the SYNC that they act on."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

import can
import canopen
import numpy as np

from arm_controller.hardware.cia402.drive import OFF, ServoDrive
from arm_controller.hardware.cia402.io_module import IoModule
from arm_controller.hardware.cia402.settings import MASTER_ID, Cia402Settings
from arm_controller.hardware.cia402.socketcan import check_interface
from arm_controller.hardware.cia402.station import OPERATIONAL, Station
from arm_controller.hardware.interface import Hardware, HardwareError
from arm_description.model import ArmModel, Array

_PATIENCE = 1.0  # s for the first reports, and for the drives to go off at the end


class Cia402Hardware(Hardware):
    """Cyclic synchronous position or velocity. Each drive works its own brake."""

    Settings = Cia402Settings
    counter_bits = 32
    clock = staticmethod(time.monotonic)

    def __init__(self, model: ArmModel, settings: Cia402Settings) -> None:
        super().__init__(model, settings)
        self.mode, self._settings = settings.mode, settings
        self.takes_torque = settings.torque_offset
        self.period = self.delay = settings.period  # a report is read one tick after its SYNC
        names = dict(zip(self.joint_order(settings.drives), settings.drives, strict=True))
        self._network = network = canopen.Network()
        network.NOTIFIER_CYCLE = 0.05
        units = settings.units.joints(model.prismatic)
        self._drives = [
            ServoDrive(network, name, settings, settings.drives[name], model.drives[j], units[j])
            for j, name in sorted(names.items())
        ]
        self.resolution = np.array([drive.resolution for drive in self._drives])
        self._io = io = settings.io and IoModule(network, settings, settings.io)
        self._stations: list[Station] = [*self._drives, *([io] if io else [])]
        gripper_output = settings.io.gripper_output if settings.io else None
        self.has_gripper = gripper_output is not None and model.gripper is not None
        self.can_home = any(drive.own.homing is not None for drive in self._drives)
        self._synced = self._since_heartbeat = 0.0
        self._homing = self._connected = False
        self._restarts: list[Future[None]] = []
        try:
            self._connect()
        except BaseException:
            self._disconnect()
            raise
        self._connected = True

    def read(self) -> None:
        if all(station.has_news for station in self._stations):
            self.stamp = self._synced
            for station in self._stations:
                station.has_news = False
        for drive, axis in zip(self._drives, self.axes, strict=True):
            drive.read(axis)
        if self._io:
            self.tool["inputs"] = self._io.report[0]
        if self.has_gripper:
            self.estimate_gripper()
        self._check_nodes()

    def write(self) -> None:
        due = self._due_to_home()
        for drive, axis in zip(self._drives, self.axes, strict=True):
            drive.write(axis, drive in due)
        if self._io:
            self._io.write(self.tool["outputs"].item(), self.grip_wanted)
        self._network.sync.transmit()
        self._synced = self.clock()
        # From the tick and no timer, so that the drives notice a DSP that hangs. They watch from
        # the first one on, and between connecting and the first tick the DSP takes its time.
        self._since_heartbeat += self.period * self._connected
        if self._since_heartbeat + self.period > self._settings.heartbeat:
            self._since_heartbeat = 0.0
            self._network.send_message(0x700 + MASTER_ID, bytes([OPERATIONAL]))

    def locate(self) -> Array:
        return super().locate() + [drive.offset for drive in self._drives]

    def reset(self) -> None:
        for drive in self._drives:
            drive.reset()
        if all(restart.done() for restart in self._restarts):
            # One that fails stays down, and `read` says so.
            lost = (station for station in self._stations if not station.operational)
            self._restarts = [station.in_background(station.start) for station in lost]

    def close(self) -> None:
        self.axes["homing"], self.axes["quick_stop"] = False, True
        with suppress(can.CanError):
            self._cycle_until(lambda: not any(drive.energised for drive in self._drives))
            self.axes["power"] = self.axes["quick_stop"] = False
            self._cycle_until(lambda: all(drive.state == OFF for drive in self._drives))
        self._disconnect()

    def _connect(self) -> None:
        bus = self._settings.bus
        check_interface(self._settings)
        try:
            self._network.connect(**bus.model_dump())
            for station in self._stations:
                station.start()
            if self._io and self._io.found_closed and (gripper := self.model.gripper):
                self.tool["gripper_position"] = self.tool["gripper_target"] = gripper.closed
                self.tool["gripper_max_effort"] = gripper.max_effort
            answered = self._cycle_until(lambda: all(each.has_news for each in self._stations))
        except (can.CanError, OSError) as error:
            raise HardwareError(f"cannot use {bus.interface} {bus.channel}: {error}") from None
        if not answered:
            mute = next(each for each in self._stations if not each.has_news)
            raise HardwareError(f"{mute.name} does not answer SYNC with its PDO")

    def _disconnect(self) -> None:
        with suppress(can.CanError):
            for station in self._stations if self._network.bus else ():
                station.stop()
        with suppress(can.CanError):
            self._network.disconnect()

    def _cycle_until(self, done: Callable[[], bool]) -> bool:
        for _ in range(round(_PATIENCE / self.period)):
            self.write()
            time.sleep(self.period)
            if done():
                return True
        return False

    def _check_nodes(self) -> None:
        for station in self._stations:
            station.silence += self.period
            if station.silence > self._settings.timeout:
                station.operational = False
        for station in self._stations:
            if station.operational:
                continue
            if not all(restart.done() for restart in self._restarts):
                raise HardwareError(f"{station.name} is being set up again; reset once more")
            silent = station.silence > self._settings.timeout
            raise HardwareError(
                f"{station.name} "
                + ("sends no heartbeat" if silent else "has restarted or stopped")
            )

    def _due_to_home(self) -> list[ServoDrive]:
        """The drives of the lowest `homing_order` that are still to be homed."""
        began, self._homing = not self._homing, bool(self.axes["homing"].any())
        if not self._homing:
            return []
        for drive in self._drives if began else ():
            drive.referenced = drive.own.homing is None
        waiting = [drive for drive in self._drives if not drive.referenced]
        first = min((drive.own.homing_order for drive in waiting), default=0)
        return [drive for drive in waiting if drive.own.homing_order == first]
