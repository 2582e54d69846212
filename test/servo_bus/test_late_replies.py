"""A reply names no register. However late it comes, it is never taken for another's."""

import random
import re
from contextlib import closing, suppress

import pytest

from arm_controller.hardware import HardwareError, open_hardware
from arm_controller.hardware.servo_bus.discovery import presence
from arm_controller.hardware.servo_bus.dynamixel import DynamixelHardware
from arm_controller.hardware.servo_bus.feetech import FeetechHardware
from support.servo_bus import true_settings

pytestmark = pytest.mark.parametrize("desk", ["sts3215", "xl430-w250"], indirect=True)


def opened(desk):
    driver = FeetechHardware if desk.maker == "feetech" else DynamixelHardware
    return closing(driver.open_bus(str(desk.line.path), 1_000_000, 0.05))


def delay(desk, monkeypatch, seed, latencies):
    """With each packet that it is sent, the adapter may take on another of these."""
    line, rng = desk.line, random.Random(seed)
    carry = line._carry

    def carry_slowly(packet, now):
        if rng.random() < 0.5:
            line.latency = rng.choice(latencies)
        carry(packet, now)

    monkeypatch.setattr(line, "_carry", carry_slowly)


def test_what_is_read_is_true_or_an_error(desk, monkeypatch):
    true_settings(desk)  # for its offsets
    monkeypatch.setattr(desk.mechanism, "step", lambda seconds: None)
    with opened(desk) as bus:
        true, whole = bus.identify(1), 0
        delay(desk, monkeypatch, 0, [0.001] * 6 + [0.015, 0.03, 0.06, 0.11, 0.4])
        for gain in range(1, 31):
            assert presence(bus, 1) in ("sound", "silent")
            with suppress(HardwareError):
                found = bus.identify(1)
                assert vars(found) == vars(true)
                whole += 1
            desk.servos[0].table[true.gain.address] = gain  # so an old reply would be untrue too
            with suppress(HardwareError):
                assert bus.get(true, true.gain) % 256 == gain
    assert whole > 15


def test_a_write_that_is_refused_is_not_confirmed_by_a_late_reply(desk):
    with opened(desk) as bus:
        servo = bus.identify(1)
        desk.line.latency = 0.02
        heat = bus.get(servo, servo.temperature_register)
        desk.obey("heat 1 40")
        with pytest.raises(HardwareError, match="refuses"):
            bus.put(servo, servo.temperature_register, heat)


def test_the_tick_takes_each_reading_for_what_it_is_and_when_it_was(desk, model, monkeypatch):
    with closing(open_hardware(desk.maker, model, true_settings(desk, timeout=0.2))) as hardware:
        monkeypatch.setattr(desk.mechanism, "step", lambda seconds: None)
        delay(desk, monkeypatch, 1, [0.001, 0.001, 0.06, 0.09, 0.13])
        servo, joint, shafts, stamps = desk.servos[0], hardware._joints[0], {}, set()
        hardware.read()
        desk.sleep(0.01)  # so that no request has the stamp of the start
        start = joint.counter
        for tick in range(300):
            servo.shaft += 3
            shafts[desk.monotonic()] = 3 * (tick + 1)
            hardware.write()
            hardware.read()
            if hardware.stamp in shafts:
                moved = hardware.axes["counter"][0] - start
                assert moved == pytest.approx(shafts[hardware.stamp], abs=1)
                stamps.add(hardware.stamp)
    assert len(stamps) > 20


def test_a_scan_lists_slow_servos_as_it_does_quick_ones(desk, command, monkeypatch):
    monkeypatch.setattr(desk.mechanism, "step", lambda seconds: None)
    line = f"bus scan --hardware {desk.maker} --port {desk.line.path} --last-id 4"
    quick = command(line)
    desk.line.latency = 0.06
    slow = command(line)
    assert len(quick.out.splitlines()) == 5 and not quick.err
    assert (slow.status, slow.out) == (0, quick.out) and "`--timeout`" in slow.err
    desk.line.latency = 0.001
    desk.obey("mute 2")
    assert "no answer from id 2" in command(line).err


def test_replies_that_are_too_slow_are_not_put_down_to_the_cable_alone(desk, model, command):
    desk.line.latency, advice = 60, "busy computer.*timeout"
    scan = f"bus scan --hardware {desk.maker} --port {desk.line.path} --last-id 1"
    assert re.search(advice, command(scan).err)
    with pytest.raises(HardwareError, match=advice):
        open_hardware(desk.maker, model, true_settings(desk))
