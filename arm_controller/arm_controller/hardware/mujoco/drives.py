"""What MuJoCo has not: the drives' velocity loops, the encoders, the brakes and the gripper."""

import numpy as np

from arm_controller.hardware.fake.drives import BRAKE_TRAVEL, tuning
from arm_controller.hardware.mujoco.scene import FINGER_RISE
from arm_controller.hardware.mujoco.world import World
from arm_controller.link.layout import Records
from arm_description.model import Array, Gripper

_STILL = 1e-3  # rad/s or m/s
_STALLED = 0.02  # of the fingers' speed


class Drives:
    """A PI loop on each motor's speed, tuned as the fake hardware's.

    To be stable at any inertia, its term `-gain * speed` takes the speed at the end of the step.
    That is the same as adding `gain * period` to the rotor's inertia, which MuJoCo's contacts then
    see too. With its own implicit damping they would not, and a gripped part would slide.
    """

    def __init__(self, world: World, axes: Records, resolution: Array, period: float) -> None:
        self._world, self._resolution, self._period = world, resolution, period
        self._axes = {name: axes[name] for name in axes.dtype.names or ()}
        arm, self._motors = world.nominal, slice(len(axes))
        self._joints = np.array([world.index(name) for name in arm.joint_names])
        self._to_motors, self._peak, self._rotor = arm.to_motors, arm.peak_torque, arm.rotor_inertia
        self._dry = world.arm.friction[0]
        _, self._gain, integral_gain = tuning(arm)
        self._reset_rate = integral_gain / self._gain * period
        self._integral, self._force, self._damping, self._speed = np.zeros((4, len(axes)))
        self._clamping, self._locked_at = np.ones(len(axes)), np.zeros(len(axes))
        self.sense()

    def act(self) -> None:
        axes, motors, model, data = self._axes, self._motors, self._world.model, self._world.data
        on = axes["powered"]
        proportional = self._gain * (axes["velocity"] - self._speed)
        wanted = proportional + self._integral + axes["added_torque"]
        linear = on & (np.abs(wanted - self._gain * self._change) < self._peak)
        self._integral = (self._integral + proportional * self._reset_rate * linear) * on
        self._force = np.where(linear, wanted, wanted.clip(-self._peak, self._peak) * on)
        self._damping = self._gain * linear
        data.ctrl[motors] = self._force
        model.tendon_armature[motors] = self._rotor + self._damping * self._period

        # The brake is spring-applied: it takes a powered drive to hold it open.
        released = on & ~axes["brake"]
        if self._clamping.any() or not released.all():
            travel = np.where(released, -self._period, self._period) / BRAKE_TRAVEL
            self._clamping = (self._clamping + travel).clip(0, 1)
            # MuJoCo's friction creeps, so a brake that has stopped its motor locks it.
            locked = data.eq_active[motors].astype(bool)
            self._locked_at = np.where(locked, self._locked_at, self._position)
            stopped = locked | (np.abs(self._speed) < _STILL)
            data.eq_active[motors] = stopped & (self._clamping == 1)
            model.eq_data[motors, 0] = self._locked_at
        model.tendon_frictionloss[motors] = self._dry + self._clamping * self._peak

    def sense(self) -> None:
        axes, data = self._axes, self._world.data
        self._position = self._to_motors @ data.qpos[self._joints]
        speed = self._to_motors @ data.qvel[self._joints]
        self._change, self._speed = speed - self._speed, speed
        axes["torque"][:] = self._force - self._damping * self._change
        axes["counter"][:] = np.rint(self._position / self._resolution)
        axes["powered"][:] = axes["power"]


class FingerDrive:
    """They run at full speed until they arrive, or squeeze with all the effort that is allowed."""

    def __init__(self, world: World, gripper: Gripper, tool: Records) -> None:
        self._world, self._gripper, self._tool = world, gripper, tool[0]
        self._joint, self._actuator = world.index(gripper.joint), len(world.arm.joint_names)
        self._gain = 5 * gripper.max_effort / gripper.max_velocity
        self._tool["gripper_target"] = gripper.open
        self._speed = self._squeeze = 0.0

    def act(self) -> None:
        tool, gripper = self._tool, self._gripper
        effort = float(tool["gripper_max_effort"]) or gripper.max_effort
        time = FINGER_RISE * gripper.max_effort / effort  # in which to close the last of the gap
        gap, fastest = tool["gripper_target"] - tool["gripper_position"], gripper.max_velocity
        speed = min(max(gap / time, -fastest), fastest)
        force = self._gain * (speed - self._speed)
        self._world.data.ctrl[self._actuator] = min(max(force, -effort), effort)
        self._squeeze = effort if abs(force) >= effort and abs(speed) > abs(self._speed) else 0.0

    def sense(self) -> None:
        tool, data = self._tool, self._world.data
        self._speed = data.qvel[self._joint]
        still = abs(self._speed) < _STALLED * self._gripper.max_velocity
        tool["gripper_position"] = data.qpos[self._joint]
        tool["gripper_velocity"] = 0.0 if still else self._speed
        tool["gripper_effort"] = self._squeeze if still else 0.0
