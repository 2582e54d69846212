"""The fake hardware with one of a driver writer's mistakes."""

import time

from arm_controller.hardware import HardwareSettings
from arm_controller.hardware.fake import FakeHardware


class Unwaiting(FakeHardware):
    """No mistake: like a real arm, it runs on whatever becomes of the host."""

    simulated = False


class FaultySettings(HardwareSettings):
    mistake: str = ""


class Faulty(FakeHardware):
    Settings = FaultySettings

    def __init__(self, model, settings):
        super().__init__(model, settings)
        self.mistake = settings.mistake
        if self.mistake == "negative resolution":
            self.resolution = -self.resolution

    def read(self):
        if self.mistake == "raises in read":
            raise OSError("the port is gone")
        if self.mistake == "wrong sign":
            self.axes["velocity"] *= -1 if self.axes["power"].any() else 1
        super().read()
        if self.mistake == "blocks":
            time.sleep(self.period)
        elif self.mistake == "never reads":
            self.stamp = 1.0
        elif self.mistake == "powers up":
            self.axes["powered"][1] = True
        elif self.mistake == "releases a brake":
            self.axes["brake"][3] = False
        elif self.mistake == "unreferenced":
            self.axes["referenced"][0] = False

    def write(self):
        if self.mistake == "raises in write":
            raise OSError("the port is gone")

    def locate(self):
        return super().locate() * (57.3 if self.mistake == "degrees" else 1)
