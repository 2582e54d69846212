"""Calibration: the geometry that best explains some measurements, and the file that holds it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arm_analysis.calibration import refusals
from arm_analysis.calibration.fitting import Fit
from arm_analysis.calibration.linkage import FIRST_JOINT, FRAME, PER_JOINT, TOOL, Linkage
from arm_analysis.calibration.measurements import Measurements
from arm_description.files.arm_file import ArmFile
from arm_description.files.differences import Calibration, Deviation
from arm_description.files.editing.deriving import Keys
from arm_description.files.editing.text import written
from arm_description.files.units import Units
from arm_description.model import ArmModel, Array
from arm_description.poses import pose_from_rpy, rpy_from_pose
from arm_description.tree import Tree, motion

_LARGEST_SLIP = 0.01  # m
_NEAR_THE_BASE = 0.03, np.radians(5)  # of the reach; and an angle


@dataclass(frozen=True, eq=False)
class Result:
    """Lengths are in metres, and each error is a distance.

    Attributes:
        joints: A row for each joint: x, y, z, roll, pitch, yaw and zero, from where it was.
        fitted: Which of those the measurements could tell.
        tool: From where the measured point was taken to be to where it is, in the tip.
        frame: The instrument's, in the base. Only its origin counts, unless it is `oriented`.
        in_base: The points were given in the base, so they tell where the first joint is too.
        before: Each pose's error with only the tool and the frame fitted.
        held_out: Each pose's error by a fit to all the others.
        expected: The root mean square error all over the ranges, as far as geometry causes it.
        blunders: The error of each pose that was set aside, by its line.
    """

    model: ArmModel
    joints: Array
    fitted: Array
    tool: Array
    frame: Array
    oriented: bool
    in_base: bool
    before: Array
    after: Array
    held_out: Array
    expected: float
    blunders: dict[int, float]

    @property
    def is_another_point(self) -> bool:
        """Whether what was measured is too far from the tip to be an error in its place."""
        return bool(np.linalg.norm(self.tool) > _LARGEST_SLIP)

    @property
    def tolerance(self) -> float | None:
        """A wider angle for typed poses, as four or five joints cannot undo their axes' tilts."""
        tilt = float(np.linalg.norm(self.joints[:, 3:6], axis=1).sum())
        return self.model.tolerance.angle + tilt if tilt and len(self.joints) in (4, 5) else None

    def keys(self, file: ArmFile, keep_tip: bool = False) -> Keys:
        """For the model's file. Any calibration that it has is in the model, and is added to."""
        units, earlier, joints = file.units, file.calibration or Calibration(), {}
        for name, row in zip(self.model.joint_names, self.joints, strict=True):
            joint, old = self.model.joint(name), earlier.joints.get(name, Deviation())
            unit = float(units.joints(joint.kind == "prismatic"))
            zero = old.zero * unit
            turn = motion(joint, zero)
            pose = old.pose(units) @ turn @ pose_from_rpy(row[:3], row[3:6]) @ np.linalg.inv(turn)
            joints[name] = _placement(pose, units) | {"zero": written(zero + row[6], unit)}
        tip = earlier.tip.pose(units) if earlier.tip else np.eye(4)
        point = pose_from_rpy(np.multiply(earlier.point or (0, 0, 0), units.metres))
        shift = pose_from_rpy(self.tool * (not keep_tip))
        tip, point = (tip, point @ shift) if self.is_another_point else (tip @ shift, point)
        places = {"tip": _placement(tip, units), "point": _placement(point, units)["xyz"]}
        section = _without_zeros({"joints": joints, **places})
        keys: dict[tuple[str | int, ...], Any] = {("calibration",): section or None}
        load = file.identified and file.identified.payload
        if self.is_another_point and load and load.xyz:  # it is given in the tip, and must stay
            xyz = np.multiply(load.xyz, units.metres) - shift[:3, 3]
            keys["identified", "payload", "xyz"] = [written(x, units.metres) + 0.0 for x in xyz]
        if self.tolerance:
            keys["tolerance", "angle"] = written(self.tolerance, units.radians)
        return keys


def calibrate(model: ArmModel, data: Measurements, point: Array | None = None) -> Result:
    """Fit the arm to where a point on it was found: the tip, or else near `point` in the tip.

    Raises:
        CalibrationError: The measurements are too few, too alike, or not of this arm.
    """
    measured = ~np.isnan(data.points[:, 0])
    if len(data) and not measured.any():
        raise data.error(
            "x, y and z are empty; fill them in, or remove them if all touch one point"
        )
    data = data.only(measured)
    refusals.require_enough(model, data)
    linkage = Linkage(model, np.zeros(3) if point is None else point)
    fit = Fit(linkage, data)
    fit.approach(linkage.placing, 4)
    fit.approach(linkage.placing | linkage.zeros, 4)
    refusals.require_agreement(fit)
    fit.approach(linkage.plausible > 0, 12)
    fit.finish()
    refusals.require_trust(fit)
    refusals.require_variety(fit)

    as_drawn = Fit(linkage, data.only(fit.kept))
    as_drawn.approach(linkage.placing, 4)
    as_drawn.refit()

    joints, fitted = (
        each[FIRST_JOINT.start :].reshape(-1, PER_JOINT).copy() for each in (fit.values, fit.fitted)
    )
    frame, oriented = fit.frame, bool(fit.fitted[FRAME].all())
    if in_base := oriented and _is_near_the_base(frame, linkage.reach):
        joints[0], fitted[0] = _carrying(model, frame), True
    lines, misses = data.lines[~fit.kept].tolist(), fit.distances[~fit.kept].tolist()
    return Result(
        model=model,
        joints=joints,
        fitted=fitted,
        tool=fit.values[TOOL],
        frame=np.eye(4) if in_base else frame,
        oriented=oriented,
        in_base=in_base,
        before=as_drawn.distances,
        after=fit.distances[fit.kept],
        held_out=fit.held_out(),
        expected=fit.uncertainty(2 * fit.sizes),  # as the sizes are estimates too
        blunders=dict(zip(lines, misses, strict=True)),
    )


def _is_near_the_base(frame: Array, reach: float) -> bool:
    distance, angle = _NEAR_THE_BASE
    turned = (np.trace(frame[:3, :3]) - 1) / 2 < np.cos(angle)
    return bool(np.linalg.norm(frame[:3, 3]) < distance * reach and not turned)


def _carrying(model: ArmModel, frame: Array) -> Array:
    """The first joint's row, by which the whole arm moves so that `frame` becomes the base."""
    joint = model.joint(model.joint_names[0])
    poses = Tree(model.root, model.joints).poses({joint.name: 0.0})
    place = np.linalg.solve(poses[model.base], poses[joint.child])
    pose = np.linalg.inv(frame @ place) @ place
    xyz, rpy = rpy_from_pose(pose)
    zero = float(joint.axis @ (xyz if joint.kind == "prismatic" else rpy))
    return np.array([*np.ravel(rpy_from_pose(pose @ motion(joint, -zero))), zero])


def _placement(pose: Array, units: Units) -> dict[str, Any]:
    xyz, rpy = rpy_from_pose(pose)
    return {
        "xyz": [written(x, units.metres) + 0.0 for x in xyz],
        "rpy": [written(x, units.radians) + 0.0 for x in rpy],
    }


def _without_zeros(data: dict[str, Any]) -> dict[str, Any]:
    lean = {k: _without_zeros(v) if isinstance(v, dict) else v for k, v in data.items()}
    return {k: v for k, v in lean.items() if (any(v) if isinstance(v, list) else v)}
