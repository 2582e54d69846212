"""Numbers as people type them, in millimetres and degrees."""

import math
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from arm_description.model import ArmModel, Array


def numbers(text: str, option: str | None = None, form: str = "") -> list[float]:
    """Parted by spaces or commas, and as many as `form` has if it is given, such as X,Y,Z."""
    values = []
    for word in text.replace(",", " ").replace("\u2212", "-").split():  # a textbook's minus
        try:
            values.append(float(word))
        except ValueError:
            raise typer.BadParameter(f"{word!r:.60} is not a number", param_hint=option) from None
        if not math.isfinite(values[-1]):
            raise typer.BadParameter(f"{word!r:.60} is not a finite number", param_hint=option)
    if form and (len(values) != len(form.split(",")) or max(map(abs, values)) >= 1e6):
        raise typer.BadParameter(f"write {form}, not {text!r:.60}", param_hint=option)
    return values


def joint_positions(model: "ArmModel", text: str | None, option: str | None = None) -> "Array":
    """In radians and metres. With no text, the arm's home."""
    from arm_description.files.units import Units

    if not text:
        return model.home
    if len(values := numbers(text, option)) != len(names := model.joint_names):
        counts = f"{model.name} takes {len(names)} joint positions, not {len(values)}"
        raise typer.BadParameter(f"{counts}: {', '.join(names)}", param_hint=option)
    return Units().joints(model.prismatic) * values


def pose_of(typed: list[float]) -> "Array":
    """A position, then roll, pitch and yaw, a quaternion or nothing."""
    from arm_description.poses import pose_from_quaternion, pose_from_rpy

    if len(typed) not in (3, 6, 7):
        raise typer.BadParameter(
            "a pose is X Y Z, then ROLL PITCH YAW or a quaternion if wanted: "
            f"3, 6 or 7 numbers, not {len(typed)}"
        )
    xyz, rotation = [mm / 1000 for mm in typed[:3]], typed[3:]
    if len(rotation) == 4:
        return pose_from_quaternion(xyz, rotation)
    return pose_from_rpy(xyz, [math.radians(angle) for angle in rotation or (0, 0, 0)])
