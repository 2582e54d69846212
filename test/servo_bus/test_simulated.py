"""The simulated servos against their makers: the manuals' packets, and the SDKs' own calls."""

import re
from importlib.resources import files

import dynamixel_sdk
import pytest
import scservo_sdk

from arm_controller.hardware.servo_bus.simulated import dynamixel
from arm_description import ArmError


def only(servo):
    return pytest.mark.parametrize("desk", [servo], indirect=True)


def port_of(sdk, desk):
    """The SDK's own, on the simulation's clock."""

    class Port(sdk.PortHandler):
        def getCurrentTime(self):
            desk.sleep(1e-4)
            return 1000 * desk.monotonic()

    port = Port(str(desk.line.path))
    assert port.openPort()
    return port


def exchange(desk, port, text, wait=0.003):
    port.writePort(bytes.fromhex(text))
    desk.sleep(wait)
    return port.readPort(100).hex(" ").upper()


@only("sts3215")
def test_an_sts(desk):
    port, servo = port_of(scservo_sdk, desk), desk.servos[0]
    sdk = scservo_sdk.sms_sts(port)
    # The examples of the protocol's manual, a bad checksum, and a reply that is still on its way.
    assert exchange(desk, port, "FF FF 01 02 01 FB") == "FF FF 01 02 00 FC"
    assert exchange(desk, port, "FF FF 01 02 01 FA") == ""
    assert exchange(desk, port, "FF FF 01 02 01 FB", wait=0.001) == ""
    desk.sleep(0.001)
    assert sdk.ping(1) == (777, 0, 0)
    offset = sdk.scs_toscs((sdk.ReadPos(1)[0] - 1304 + 2048) % 4096 - 2048, 11)
    sdk.write2ByteTxRx(1, scservo_sdk.SMS_STS_OFS_L, offset)
    assert sdk.ReadPos(1)[0] == pytest.approx(1304, abs=1)

    sdk.write2ByteTxRx(1, scservo_sdk.SMS_STS_MAX_ANGLE_LIMIT_L, 1500)
    sdk.WritePosEx(1, 3000, 1000, 50)  # which switches it on, and ends at the limit
    desk.sleep(0.8)
    assert servo.on and sdk.ReadPos(1)[0] == pytest.approx(1500, abs=3)
    desk.obey("block joint_1")
    sdk.WritePosEx(1, 1000, 1000, 50)
    desk.sleep(2.5)
    assert sdk.ping(1)[2] == scservo_sdk.ERRBIT_OVERLOAD and servo.duty == -0.2
    servo.power_up()  # its EEPROM was never unlocked
    assert sdk.read2ByteTxRx(1, scservo_sdk.SMS_STS_MAX_ANGLE_LIMIT_L)[0] == 4095
    port.setBaudRate(500_000)
    assert sdk.ping(1)[1] == scservo_sdk.COMM_RX_TIMEOUT
    port.closePort()


@only("scs0009")
def test_an_scs_and_the_words_for_a_hand(desk):
    port = port_of(scservo_sdk, desk)
    sdk = scservo_sdk.scscl(port)
    assert sdk.ping(2) == (1284, 0, 0)
    sdk.WritePos(1, 600, 0, 1000)
    desk.sleep(0.6)
    assert sdk.ReadPos(1)[0] == pytest.approx(600, abs=2)
    assert desk.obey("SHOW").startswith("joint_1 25.")  # 88 of 1024 counts in 300 degrees
    together = scservo_sdk.GroupSyncRead(sdk, scservo_sdk.SCSCL_PRESENT_POSITION_L, 2)
    together.addParam(1)
    assert together.txRxPacket() == scservo_sdk.COMM_RX_TIMEOUT
    port.closePort()
    with pytest.raises(ArmError, match="no joint 'elbow'; choose from joint_1"):
        desk.obey("turn elbow 3")
    for words in ("pose 1 2", "turn joint_1 nan", "mute 9", "only 0", "trun"):
        with pytest.raises(ArmError, match=r"^write |did you mean 'turn'"):
            desk.obey(words)


@only("xm430-w350")
def test_a_dynamixel(desk):
    port, servo = port_of(dynamixel_sdk, desk), desk.servos[0]
    sdk = dynamixel_sdk.PacketHandler(2.0)
    table = (files("dynamixel_easy_sdk") / "control_table/xm430_w350.model").read_text()
    items = {(int(a), int(size)) for a, size in re.findall(r"^(\d+)\t(\d)\t", table, re.M)}
    assert {item[:2] for item in dynamixel._ITEMS.values()} <= items
    servo["model"], servo["firmware"] = 1030, 38  # as in the e-Manual's example
    reply = exchange(desk, port, "FF FF FD 00 01 03 00 01 19 4E")
    assert reply == "FF FF FD 00 01 07 00 55 00 06 04 26 65 5D"

    def error(address, size, value):
        return sdk.writeTxRx(port, 1, address, size, list(value.to_bytes(size, "little")))[1]

    assert int(exchange(desk, port, "FF FF FD 00 01 03 00 01 19 4F").split()[8]) == 3
    assert error(9, 1, 255) == dynamixel_sdk.ERRNUM_DATA_RANGE
    assert error(116, 2, 5) == dynamixel_sdk.ERRNUM_DATA_LENGTH
    assert error(116, 4, 5000) == dynamixel_sdk.ERRNUM_DATA_LIMIT
    assert error(132, 4, 0) == dynamixel_sdk.ERRNUM_ACCESS
    assert error(116, 4, sdk.read4ByteTxRx(port, 1, 132)[0]) == error(64, 1, 1) == 0
    assert error(9, 1, 0) == dynamixel_sdk.ERRNUM_ACCESS  # the EEPROM is locked under torque
    error(98, 1, 5)
    desk.sleep(0.15)
    assert error(116, 4, 2000) == dynamixel_sdk.ERRNUM_DATA_RANGE  # the watchdog has tripped
    desk.obey("heat 1 90")
    desk.sleep(0.01)
    desk.obey("heat 1 30")
    assert error(64, 1, 1) == dynamixel_sdk.ERRBIT_ALERT and not servo.on
    sdk.reboot(port, 1)
    assert sdk.ping(port, 1)[1] == dynamixel_sdk.COMM_RX_TIMEOUT
    desk.sleep(0.3)
    assert sdk.ping(port, 1) == (1030, 0, 0)
    port.closePort()


@only("sts3215")
def test_requests_that_heap_up_while_the_simulator_pauses_are_all_answered(desk):
    port, desk.line.lockstep = port_of(scservo_sdk, desk), False
    port.writePort(bytes.fromhex("FF FF 01 02 01 FB  FF FF 02 02 01 FA"))
    desk.sleep(0.01)
    port.ser.timeout = 10
    assert port.readPort(12) == bytes.fromhex("FF FF 01 02 00 FC  FF FF 02 02 00 FB")
    port.closePort()
