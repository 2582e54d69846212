"""Servo drives of the CiA 402 profile on a CANopen bus."""

from arm_controller.hardware.cia402.driver import Cia402Hardware

__all__ = ["Cia402Hardware"]
