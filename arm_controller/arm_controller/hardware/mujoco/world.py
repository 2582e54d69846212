"""MuJoCo's model and its state, with parts that come and go."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace

import mujoco
import numpy as np

from arm_controller.hardware.interface import HardwareError
from arm_controller.hardware.mujoco.scene import PART, RIGID, add_shape, build_scene, placed
from arm_description.cell.model import Cell, Part
from arm_description.model import Array
from arm_description.poses import rpy_from_pose
from arm_description.truth import true_arm


class World:
    """A change to the scene compiles it again. So `model` and `data` are never kept elsewhere."""

    def __init__(self, cell: Cell, period: float, friction: float) -> None:
        #: As the controller has it, and as it is.
        self.nominal, self.arm = cell.arm, true_arm(cell.arm)
        self._spec = build_scene(cell, self.arm, period, friction)
        self._parts: dict[str, Part] = {}
        try:
            self.model = self._spec.compile()
        except ValueError as error:
            raise HardwareError(f"MuJoCo refuses the scene: {error}") from None
        self.data = mujoco.MjData(self.model)
        fingers = self.arm.gripper.open if self.arm.gripper else None
        for name, position in self.arm.positions(self.arm.home, fingers).items():
            if self._spec.joint(name):
                self.data.joint(name).qpos = position
        mujoco.mj_forward(self.model, self.data)
        for first, second in set(self.touching()):  # such as the first link, and the floor
            self._spec.add_exclude(bodyname1=first, bodyname2=second)
        self._recompile()

    def step(self) -> None:
        before = self.data.time
        mujoco.mj_step(self.model, self.data)
        if self.data.time <= before:  # which is how MuJoCo answers numbers that run away
            raise HardwareError("MuJoCo's physics diverged; restart the controller")

    def index(self, joint: str) -> int:
        """Of one of the arm's joints, in `qpos` and in `qvel`."""
        return self.model.joint(joint).id

    def pose(self, body: str) -> Array:
        """In the world."""
        state, pose = self.data.body(body), np.eye(4)
        pose[:3, :3], pose[:3, 3] = state.xmat.reshape(3, 3), state.xpos
        return pose

    @property
    def tip(self) -> Array:
        return self.pose(f"link {self.arm.tip}")

    def touching(self, body: str | None = None) -> Iterator[tuple[str, str]]:
        """The pairs of bodies in contact; or those of which `body` is one."""
        pairs = self.model.geom_bodyid[self.data.contact.geom]
        if body:
            pairs = pairs[(pairs == self.model.body(body).id).any(axis=1)]
        for first, second in set(map(tuple, pairs.tolist())):
            yield self.model.body(first).name, self.model.body(second).name

    def move(self, door: str, position: Array) -> None:
        self.data.mocap_pos[self.model.body(f"obstacle {door}").mocapid[0]] = position

    def load_tip(self, mass: float, centre: Array) -> None:
        """Have the tip carry a point mass, in place of the last."""
        spec = self._spec
        body = spec.body("payload") or spec.body(f"link {self.arm.tip}").add_body(name="payload")
        body.pos, body.ipos, body.mass, body.explicitinertial = centre, (0, 0, 0), mass, True
        self._recompile()

    # Parts

    @property
    def names(self) -> list[str]:
        return list(self._parts)

    @property
    def centres(self) -> Array:
        """(N, 3): of the parts, which are the last bodies."""
        return self.data.xpos[self.model.nbody - len(self._parts) :]

    @property
    def parts(self) -> dict[str, Part]:
        """Each as it is now."""
        return {name: self.part(name) for name in self._parts}

    def part(self, name: str) -> Part:
        return replace(self._parts[name], pose=self.pose(f"part {name}"))

    def near(self, point: Array, reach: float) -> list[Part]:
        """The parts that may come within `reach` of a point."""
        apart = np.linalg.norm(self.centres - point, axis=1) - reach
        return [self.part(self.names[i]) for i in np.flatnonzero(apart <= self._radii)]

    def change(self, add: tuple[Part, ...] = (), remove: tuple[str, ...] = ()) -> None:
        for name in remove:
            self._spec.delete(self._spec.body(f"part {name}"))
            del self._parts[name]
        for part in add:
            body = self._spec.worldbody.add_body(name=f"part {part.name}", **placed(part.pose))
            body.add_freejoint(name=body.name)
            add_shape(self._spec, body, part.shape, mass=max(part.mass, 0.001), **PART)
            self._parts[part.name] = part
        self._recompile()

    def shift(self, part: str, by: Array) -> None:
        self.data.joint(f"part {part}").qpos[:3] += by

    def attach(self, cup: str, part: str | None) -> None:
        """Weld a part to the tip where it is, or with None let the cup's part go."""
        if part is None:
            self._spec.delete(self._spec.equality(cup))
        else:
            weld = self._spec.add_equality(
                name=cup,
                type=mujoco.mjtEq.mjEQ_WELD,
                objtype=mujoco.mjtObj.mjOBJ_BODY,
                name1=f"link {self.arm.tip}",
                name2=f"part {part}",
                **RIGID,
            )
            in_tip = placed(np.linalg.inv(self.tip) @ self.pose(f"part {part}"))
            anchor, radius = (0, 0, 0), self._parts[part].shape.radius
            weld.data[:11] = [*anchor, *in_tip["pos"], *in_tip["quat"], radius]
        self._recompile()

    # What a user keeps

    def parts_table(self) -> str:
        """As CSV, in millimetres and degrees."""
        table = csv.writer(text := io.StringIO(), lineterminator="\n")
        table.writerow(["part", "x", "y", "z", "roll", "pitch", "yaw"])
        for name, part in self.parts.items():
            xyz, rpy = rpy_from_pose(part.pose)
            table.writerow([name, *np.append(1000 * xyz, np.degrees(rpy)).round(3) + 0.0])
        return text.getvalue()

    def snapshot(self) -> str:
        """As MJCF. Its one keyframe is the present."""
        spec = self._spec.copy()
        spec.add_key(name="end", qpos=self.data.qpos)
        spec.compile()
        return spec.to_xml()

    def _recompile(self) -> None:
        self.model, self.data = self._spec.recompile(self.model, self.data)
        self._radii = np.array([part.shape.radius for part in self._parts.values()])
        mujoco.mj_forward(self.model, self.data)
