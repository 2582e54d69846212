"""Puts a fault into words, with what to do about it."""

import math
from dataclasses import replace

from arm_controller.link.codes import Fault
from arm_controller.status import FaultReport
from arm_description.dynamics import Dynamics
from arm_description.model import ArmModel, Array
from arm_motion.programs.verdict import cannot_hold

_UNDER_LOAD = ("following_error", "overload", "speed", "range")
_RESET = "reset and enable."
_BAD_SETPOINT = f"The arm stopped on its old path. Check what sent the new one, then {_RESET}"
_BAD_FRAME = f"The arm stopped on its path, and the frame was not used. Just {_RESET}"

# {value} and {limit} are in the joint's degrees or millimetres. {number} and {bound} are as sent.
_WORDS = {
    Fault.EMERGENCY_STOP: ("the emergency stop was pressed", f"When all is clear, {_RESET}"),
    Fault.FOLLOWING_ERROR: (
        "{joint} is {size} from its command, and the limit is {limit}",
        f"Something blocks or pushes the joint, or the load is too great. Free it, then {_RESET}",
    ),
    Fault.RANGE: (
        "{joint} is at {value}, past the end of its range at {limit}",
        "Reset and enable, then jog the joint back in.",
    ),
    Fault.SPEED: (
        "{joint} ran at {size}/s, and the limit is {limit}/s",
        f"The joint was driven, or its loop is unstable. Check the load and gains, then {_RESET}",
    ),
    Fault.DRIVE_ALARM: (
        "the drive of {joint} has an alarm or no power (code {code:#x})",
        f"Look the code up in the drive's manual, then {_RESET}",
    ),
    Fault.ENCODER_LOST: (
        "the encoder of {joint} gives no signal, or has lost its reference",
        f"Check its cable, then {_RESET}",
    ),
    Fault.ENCODER_JUMP: (
        "the encoder of {joint} jumped {size} in one tick, and the limit is {limit}",
        f"Check its cable and shielding, then {_RESET}",
    ),
    Fault.OVERLOAD: (
        "the motor of {joint} averaged {number:.2f} times its rated torque, "
        "and the limit is {bound:.2f}",
        f"Lighten the load or slow down, let the motor cool, then {_RESET}",
    ),
    Fault.DRIVER: ("the hardware driver failed", f"Mend the cause, then {_RESET}"),
    Fault.LOOP: ("the position loop failed", f"Choose another loop or other gains, then {_RESET}"),
    Fault.LATE: (
        "a servo tick began {number:.4f} s late, and the limit is {bound:.4f} s",
        f"Give the DSP real-time priority or a quieter machine, then {_RESET}",
    ),
    Fault.HOMING: (
        "{joint} did not find its reference within {bound:.0f} s",
        "Check its home switch, then reset and home again.",
    ),
    Fault.HARDWARE_SILENT: (
        "the hardware sent no new reading for {number:.3f} s, and the limit is {bound:.3f} s",
        f"Check its cable, its power and its own driver, then {_RESET}",
    ),
    Fault.CABLE_UNPLUGGED: (
        "a cable is unplugged",
        f"Check the USB cable, the servos' power and the first servo's cable, then {_RESET}",
    ),
    Fault.SERVO_SILENT: (
        "a servo is silent",
        f"Check its cable and its plugs, then {_RESET}",
    ),
    Fault.BAD_CHECKSUM: (
        "replies on the bus have bad checksums",
        f"Check the plugs and the power supply, and that no two servos share an id, then {_RESET}",
    ),
    Fault.WRONG_BAUD_RATE: (
        "the baud rate is wrong",
        "Change `baud_rate` in the settings, or the servo's own with `arm bus set-id`.",
    ),
    Fault.DUPLICATE_ID: (
        "an id is duplicated",
        "Connect one servo at a time, and give each its own with `arm bus set-id`.",
    ),
    Fault.SERVO_ALARM: (
        "a servo has an alarm",
        f"Take its load away, let it cool and check its power supply, then {_RESET}",
    ),
    Fault.SETPOINT_RANGE: (
        "a setpoint put {joint} at {value}, past the end of its range at {limit}",
        _BAD_SETPOINT,
    ),
    Fault.SETPOINT_SPEED: (
        "a setpoint asked {size}/s of {joint}, and the limit is {limit}/s",
        _BAD_SETPOINT,
    ),
    Fault.SETPOINT_STEP: (
        "a step in the setpoints asked {size}/s² of {joint}, and the limit is {limit}/s²",
        _BAD_SETPOINT,
    ),
    Fault.UNDERRUN: (
        "only {number:.3f} s of setpoints were left, and a stop needs {bound:.3f} s",
        f"The host fell behind. Give it a quieter machine, then {_RESET}",
    ),
    Fault.CORRUPT_FRAME: ("frame {code} on the link failed its CRC", _BAD_FRAME),
    Fault.DROPPED_FRAME: ("frame {code} on the link is missing", _BAD_FRAME),
    Fault.REPEATED_FRAME: ("an old frame came again on the link, in place of {code}", _BAD_FRAME),
    Fault.HOST_SILENT: (
        "the host was silent for {number:.0f} ticks, and the limit is {bound:.0f}",
        f"The DSP stopped the arm alone. Give the host a quieter machine, then {_RESET}",
    ),
    Fault.DSP_SILENT: (
        "the DSP has stopped ticking",
        "The arm's position is unknown. If a reset does not help, restart the controller.",
    ),
}


def shown(model: ArmModel, joint: int, value: float) -> str:
    """In the joint's degrees or millimetres."""
    return f"{1000 * value:.2f} mm" if model.prismatic[joint] else f"{math.degrees(value):.2f}°"


def with_load(report: FaultReport, model: ArmModel, q: Array, payload: float) -> FaultReport:
    """Blame the motor, if by the model it cannot hold the arm where that tripped."""
    if report.code not in _UNDER_LOAD or report.joint is None:
        return report
    j = model.joint_names.index(report.joint)
    needs, unit = abs(Dynamics(model, payload).holding(q)[j]), "N" if model.prismatic[j] else "N m"
    if needs <= model.rated_torque[j]:
        return report
    cause = cannot_hold(report.joint, needs, model.rated_torque[j], model.peak_torque[j], unit)
    remedy = f"Lighten the load, or choose a stronger motor or a higher gear, then {_RESET}"
    return replace(report, message=f"{cause}; {report.message}", remedy=remedy)


def describe(
    model: ArmModel,
    fault: Fault,
    joint: int = -1,
    value: float = 0.0,
    limit: float = 0.0,
    detail: str = "",
) -> FaultReport:
    """`joint` is an index, or -1. `detail` is the text of the error that caused the fault."""
    name = model.joint_names[joint] if joint >= 0 else None
    template, remedy = _WORDS[fault]
    message = template.format(
        joint=name,
        value=shown(model, joint, value),
        size=shown(model, joint, abs(value)),
        limit=shown(model, joint, limit),
        number=value,
        bound=limit,
        code=int(value) if math.isfinite(value) else 0,
    )
    if detail and fault in (Fault.DRIVER, Fault.LOOP):
        message += f": {detail}"
    elif detail and Fault.CABLE_UNPLUGGED <= fault <= Fault.SERVO_ALARM:
        message = detail  # the driver knows which servo and which port
    elif detail and fault is Fault.EMERGENCY_STOP:
        message += f", and {detail}"
    return FaultReport(fault.name.lower(), name, value, limit, message, remedy)
