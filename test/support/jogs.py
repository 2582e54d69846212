"""A stream of jogs, spliced as the controller splices them."""

import numpy as np
from scipy.spatial.transform import Rotation

from arm_description.model import SETPOINT_PERIOD
from arm_description.poses import pose_from_rpy
from arm_motion.jog import Jogger
from support.motion import planner_for
from support.servo import assert_within_limits

X, Y, Z = np.eye(3)
PEN = pose_from_rpy((0.02, 0, 0.15), (0, 0.3, 0))


class Stream:
    """The setpoints that the DSP gets while commands keep replacing the last jog."""

    def __init__(self, name="industrial6", start=None, obstacles=()):
        self.planner = planner_for(name).with_obstacles(obstacles)
        self.model, self.jogger = self.planner.model, Jogger(self.planner)
        joints = np.array(self.model.home if start is None else start, dtype=float)
        self.positions, self.velocities = [joints], [np.zeros(len(joints))]
        self.jog, self.at = None, 0.0

    def send(self, command, periods=3):
        """One command, and then silence for some setpoints; for None, until the arm is at rest."""
        state = self.positions[-1], self.velocities[-1]
        self.jog = self.jogger.plan(command, state, self.jog, self.at)
        if periods is None:
            periods = round(self.jog.duration / SETPOINT_PERIOD)
        positions, velocities = self.jog.sample(SETPOINT_PERIOD * np.arange(periods + 1))
        assert np.abs(np.array([positions[0], velocities[0]]) - state).max() < 1e-8
        self.positions += list(positions[1:])
        self.velocities += list(velocities[1:])
        self.at = periods * SETPOINT_PERIOD
        return self.jog

    def hold(self, command, seconds, periods=10):
        for _ in range(round(seconds / (periods * SETPOINT_PERIOD))):
            self.send(command, periods)
        return self.jog

    def push(self, command):
        """Hold a command until the arm stands still against something. Returns what."""
        for _ in range(1000):
            jog = self.send(command, 10)
            if jog.blocked and np.abs(jog.end - self.positions[-11]).max() < 1e-5:
                return jog.blocked
        raise AssertionError("nothing stopped the jog")

    def finish(self):
        self.send(None, None)
        assert not self.velocities[-1].any()
        return assert_within_limits(self.model, self)

    def poses(self, tool=None):
        return self.planner.kinematics.fk(self.finish().positions) @ self.planner.tool_offset(tool)

    @property
    def duration(self):
        return (len(self.positions) - 1) * SETPOINT_PERIOD

    def sample(self, times):
        rows = np.minimum(np.rint(times / SETPOINT_PERIOD).astype(int), len(self.positions) - 1)
        return np.array(self.positions)[rows], np.array(self.velocities)[rows]


def turn(poses):
    """The rotation vector, in the base, from the first pose to the last."""
    return Rotation.from_matrix(poses[-1, :3, :3] @ poses[0, :3, :3].T).as_rotvec()


def shift(poses):
    return poses[-1, :3, 3] - poses[0, :3, 3]


def wander(poses):
    """How far the tool's point ever is from where it began."""
    return np.linalg.norm(poses[:, :3, 3] - poses[0, :3, 3], axis=1).max()
