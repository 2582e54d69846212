"""The numbers that cross the link. A value never changes its meaning."""

from enum import IntEnum, IntFlag


class Command(IntEnum):
    """What the host can ask. The comments name the fields of the frame that each one uses."""

    ENABLE = 1
    DISABLE = 2  # stop on the path, close the brakes, switch off
    STOP = 3  # stop on the path, then forget the rest of it
    RESET = 5  # count: the presses of emergency stop when it was asked for
    SET_RATE = 6  # value: the path clock's rate, from 0 to 1
    PATH = 7  # epoch, after, first, count: these setpoints replace all that follow `after`
    LOAD_LOOP = 8  # first: the sequence number of the gains page
    GRIP = 9  # value: position; second_value: the most effort; count: the presses of stop
    SET_OUTPUT = 10  # index; value: 0 or 1
    SET_PAYLOAD = 11  # value: kg; vector: its centre in the tip
    INJECT = 12  # count: a `Disturbance`; index; value; second_value: seconds
    REFERENCE = 13  # have the drives find their references; count: the presses of stop
    STOP_FINGERS = 14
    SWITCH_ON_PATH = 15  # epoch; index; count: a `Level`; value: the clock; second_value: lead in s
    SET_FEED_FORWARD = 16  # index: the `Term`s to switch; count: those that go on
    SET_SHAPING = 17  # value: Hz, or 0 for none
    RESET_CELL = 18  # for hardware that simulates the cell


class Term(IntFlag):
    """The parts of the feed-forward."""

    VELOCITY = 1
    INERTIA = 2
    GRAVITY = 4
    FRICTION = 8


class Level(IntEnum):
    """What an output is switched to."""

    OFF = 0
    ON = 1
    IN_MOTION = 2  # on, but off in a pause, and for good at any stop or fault


class Result(IntEnum):
    """The DSP's answer to a command."""

    OK = 0
    WRONG_STATE = 1
    TOO_LATE = 2  # the path clock is past `after` or the epoch, or a stop overtook the command
    BAD_VALUE = 3
    FAULT = 4  # a fault is latched, perhaps because of this command
    NOT_REFERENCED = 5
    UNSUPPORTED = 6
    NOTICE = 7  # answers nothing: text that belongs to the latched fault


class Phase(IntEnum):
    """Where the DSP is in its sequence of drives and brakes."""

    OFF = 0  # brakes closed, drives off
    POWERING = 1  # drives coming on behind closed brakes
    RELEASING = 2  # brakes opening, the loop taking the load
    ON = 3
    STOPPING = 4  # braking on the path, then ON
    HALTING = 5  # braking on the path, then CLAMPING
    CLAMPING = 6  # drives holding zero speed while the brakes close, then OFF
    HOMING = 7  # drives finding their references by themselves, then CLAMPING


class Fault(IntEnum):
    """Why the arm was stopped. The first fault latches until a reset."""

    NONE = 0
    # The servo cannot be trusted: the drives stop at once and the brakes close.
    EMERGENCY_STOP = 1
    FOLLOWING_ERROR = 2
    RANGE = 3
    SPEED = 4
    DRIVE_ALARM = 5
    ENCODER_LOST = 6
    ENCODER_JUMP = 7
    OVERLOAD = 8
    DRIVER = 9
    LOOP = 10
    LATE = 11
    HOMING = 12
    HARDWARE_SILENT = 13
    CABLE_UNPLUGGED = 14
    SERVO_SILENT = 15
    BAD_CHECKSUM = 16
    WRONG_BAUD_RATE = 17
    DUPLICATE_ID = 18
    SERVO_ALARM = 19
    # The servo is sound: it brakes along the setpoints that it has already accepted.
    SETPOINT_RANGE = 32
    SETPOINT_SPEED = 33
    SETPOINT_STEP = 34
    UNDERRUN = 35
    CORRUPT_FRAME = 36
    DROPPED_FRAME = 37
    REPEATED_FRAME = 38
    HOST_SILENT = 39
    # Raised by the host.
    DSP_SILENT = 64


class Disturbance(IntEnum):
    """What can be done to simulated hardware."""

    BLOCK = 1  # the joint cannot move
    PUSH = 2  # value: torque on the joint
    DRIVE_ALARM = 3
    ENCODER_LOSS = 4
    ENCODER_JUMP = 5  # value: the false step, in the joint's unit
    GRIP_OBJECT = 6  # value: the gripper position at which the fingers meet an object
    INPUT = 7  # index: the digital input; value: 0 or 1
