"""Lockstep arms, and what their servos did."""

import numpy as np

from arm_controller import Arm, Telemetry
from arm_controller.ipc.following import Goal, Point
from support.arms import arm as model_of
from support.processes import wait_until

FAULTS = {
    "block": {"following_error", "overload"},
    "push": {"following_error", "speed", "range"},
    "drive_alarm": {"drive_alarm"},
    "encoder_loss": {"encoder_lost"},
    "encoder_jump": {"encoder_jump"},
    "dropped_frame": {"dropped_frame"},
    "repeated_frame": {"repeated_frame"},
    "corrupt_frame": {"corrupt_frame"},
    "stalled_host": {"host_silent"},
}


def simulated(name="industrial6", **options):
    return Arm.simulated(model_of(name), **options)


def dsp_of(arm):
    return arm._backend.runner.dsp


def host_of(arm):
    return arm._backend


class Tape:
    """Every tick from now on."""

    def __init__(self, arm):
        self.batches = []
        self.stop = arm.watch(self.batches.append)

    @property
    def ticks(self):
        return Telemetry.join(list(self.batches))

    def events(self, *kinds):
        events = (event for batch in list(self.batches) for event in batch.events)
        return [event.text for event in events if event.kind in kinds]


def tool_points(arm, joints):
    return arm.kinematics.fk(np.ascontiguousarray(joints))[:, :3, 3]


def until(arm, condition):
    return wait_until(condition, 60, pause=lambda: arm.sleep(0.01))


def slow_move(arm):
    job = arm.move_joint(arm.model.home + 1.0, 0.05, wait=False)
    until(arm, lambda: arm.status.command_velocity[0] > 0.05)
    return job


def trajectory_to(arm, joints, seconds):
    return Goal(arm.model.joint_names, [Point(seconds, joints, 0 * joints)])


def tidy(arm):
    """Put a shared arm back as it started."""
    arm.stop()
    arm.reset()
    arm.enable()
    arm.set_override(1.0)
    arm.set_payload(0.0)
    arm.set_obstacles([])
    arm.move_joint(arm.model.home)
    return arm
