"""Position-mode drives with no quick stop, as behind ros2_control: late, lagging and noisy."""

from collections import deque

import numpy as np

from arm_controller.hardware import Hardware


class PositionServos(Hardware):
    """`targets` has each tick's position command while the drives are on."""

    mode, period, delay = "position", 0.01, 0.1
    simulated = has_gripper = True

    def __init__(self, model, settings):
        super().__init__(model, settings)
        self.resolution[:] = 1e-7
        self.position, self.blocked = model.home.copy(), np.zeros(len(model.home), bool)
        self.noise, self.targets, self.stamp = 0.0, [], 0.0
        self._on_the_way = deque([model.home.copy()] * 8)
        self._random = np.random.default_rng(0)

    def read(self):
        self.position += 0.5 * (self._on_the_way.popleft() - self.position) * ~self.blocked
        noise = self.noise * self._random.uniform(-1, 1, len(self.position))
        self.axes["counter"] = np.rint((self.position + noise) / self.resolution)
        self.axes["powered"], self.axes["referenced"] = self.axes["power"], True
        self.stamp += self.period
        self.estimate_gripper()

    def write(self):
        if self.axes["power"].all():
            self.targets.append(self.axes["position"].copy())
        self._on_the_way.append(self.targets[-1] if self.targets else self.position.copy())
        self.gripper_valve = self.grip_wanted
