"""The settings file of the feetech and dynamixel drivers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field, PositiveFloat, model_validator

from arm_controller.hardware.interface import HardwareSettings
from arm_description.files.documents import Section, Word, read_document
from arm_description.files.editing.text import plain
from arm_description.model import ArmModel

LAST_ID = 252
_LEAST_INNER_GEAR = 20  # these servos have 77 or more inside, and a belt has far less

ServoId = Annotated[int, Field(ge=0, le=LAST_ID)]
Count = Annotated[float, Field(ge=-1e6, le=1e6)]
Gain = Annotated[int, Field(ge=1, le=16383)]


class JointServo(Section):
    id: ServoId
    zero: Count  # the encoder's count with the joint at 0
    reverse: bool = False  # it counts against the joint
    gear: PositiveFloat = 1.0  # the servo's radians for one radian or metre of the joint
    gain: Gain | None = None  # of its own position loop, in the maker's unit

    def step(self, count: float) -> float:
        """The joint's travel for one count, which is so many radians of the servo."""
        return count / self.gear * (-1 if self.reverse else 1)


class GripperServo(Section):
    id: ServoId
    open: Count
    closed: Count
    strength: float = Field(default=0.25, ge=0.01, le=1)  # the share of its torque that it may use

    @model_validator(mode="after")
    def _check(self) -> "GripperServo":
        if self.open == self.closed:
            raise ValueError("`open` and `closed` must differ")
        return self


class ServoBusSettings(HardwareSettings):
    port: str
    baud_rate: int = 1_000_000
    period: float | None = Field(default=None, ge=0.002, le=0.05)
    timeout: float = Field(default=0.1, ge=0.05, le=10)
    hold_on: list[Annotated[Literal["fault", "estop", "exit"], Word]] = Field(default_factory=list)
    servos: dict[str, JointServo] = Field(min_length=1)
    gripper: GripperServo | None = None

    @model_validator(mode="after")
    def _check(self) -> "ServoBusSettings":
        ids = [each.id for each in (*self.servos.values(), self.gripper) if each]
        if twice := [id_ for id_ in ids if ids.count(id_) > 1]:
            raise ValueError(f"duplicate id: {twice[0]} is given twice")
        return self


def outer_gears(model: ArmModel) -> dict[str, float]:
    """The drives' gears that may stand between a servo and its joint, by the joints' keys.

    An arm's file does not say whether they do: its gear may also be an estimate.
    """
    return {
        name.removeprefix(model.prefix): drive.gear
        for name, drive, slides in zip(
            model.joint_names, model.drives, model.prismatic, strict=True
        )
        if drive.gear != 1 and drive.gear < _LEAST_INNER_GEAR and not slides
    }


class SettingsFile:
    """One that may be there already. What its user has added stays."""

    def __init__(self, path: Path) -> None:
        self._old = read_document(path, ServoBusSettings).value if path.exists() else None

    def gear(self, joint: str) -> float:
        """No step of ours finds a gear, so it is the user's."""
        own = self._old.servos.get(joint) if self._old else None
        return own.gear if own else 1.0

    def states_gear(self, joint: str) -> bool:
        own = self._old.servos.get(joint) if self._old else None
        return own is not None and "gear" in own.model_fields_set

    def text(
        self,
        maker: str,
        port: str,
        baud_rate: int,
        joints: Mapping[str, JointServo],
        gripper: GripperServo | None,
    ) -> str:
        old = self._old.model_dump(mode="json", exclude_unset=True) if self._old else {}

        def merged(before: dict[str, Any] | None, new: Section) -> dict[str, Any]:
            return plain((before or {}) | new.model_dump(exclude_unset=True, exclude={"gear"}))

        before, old_gripper = old.pop("servos", {}), old.pop("gripper", None)
        data = {"format": 1, **old, "port": port, "baud_rate": baud_rate}
        data["servos"] = {name: merged(before.get(name), own) for name, own in joints.items()}
        data |= {"gripper": merged(old_gripper, gripper)} if gripper else {}
        body = yaml.safe_dump(data, sort_keys=False, default_flow_style=None)
        return f"# hardware: {maker}\n{body}"
