"""The simulated plant. A driver's author needs nothing from here."""

from arm_controller.hardware.fake.hardware import FakeHardware

__all__ = ["FakeHardware"]
