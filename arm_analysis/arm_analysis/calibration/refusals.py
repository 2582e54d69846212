"""Measurements that cannot calibrate an arm, and why."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from arm_analysis.calibration.fitting import Fit
from arm_analysis.calibration.linkage import Linkage, Mask
from arm_analysis.calibration.measurements import Measurements
from arm_controller.dsp.settings import radian_of
from arm_description.files.units import METRES
from arm_description.model import ArmModel

POOR = 0.02  # of the reach: no error of an arm's making leaves a typical miss of this
_MOST_BLUNDERS = 0.3  # of the poses
_SAME = np.radians(0.5)
_LEAST_SPAN = np.radians(10)
_MOST_GAIN = 10.0
_MOST_TOOL_GAIN = 3.0
_OTHER_LENGTHS = {"metres": "m", "centimetres": "cm", "inches": "in"}


def least_poses(model: ArmModel) -> int:
    """Half as many numbers again as there can be parameters: 4 to a turn, 2 to a slide, and 3."""
    return int(np.ceil((np.where(model.prismatic, 2, 4).sum() + 3) / 2))


def require_enough(model: ArmModel, data: Measurements) -> None:
    needed, turning = least_poses(model), data.joints[:, ~model.prismatic]
    if len(data) < needed:
        raise data.error(
            f"too few poses: there are {len(data)}, and {model.name} needs {needed} or more"
        )
    if turning.size and np.abs(turning).max() < np.radians(7) < np.ptp(turning, axis=0).max() * 10:
        raise data.error(
            "no joint is past 7 degrees, so they look like radians or are too alike; "
            f"give degrees, or head the columns like `{model.joint_names[0]} (rad)`"
        )
    different = len(np.unique(np.round(data.joints / radian_of(model) / _SAME), axis=0))
    if different < needed:
        raise data.error(
            f"the poses are too alike: only {different} of them differ by half a degree, "
            f"and {model.name} needs {needed} or more"
        )


def require_variety(fit: Fit) -> None:
    """Measured poses must move each joint, and tell the zeros. Touches need only tell the tool."""
    linkage, data = fit.linkage, fit.data.only(fit.kept)
    model, touches = linkage.model, 3 * len(np.unique(data.points, axis=0)) <= len(data)
    spans = np.ptp(data.joints / radian_of(model), axis=0)

    def gain(among: Mask) -> float:
        """The error all over the ranges over that of one measurement, with nothing presumed."""
        sizes = 1e5 * fit.noise / linkage.reach * linkage.plausible * among
        return fit.uncertainty(sizes) / fit.noise

    if touches:
        varied = gain(linkage.placing) < _MOST_TOOL_GAIN
    else:
        varied = spans.min() > _LEAST_SPAN and gain(linkage.placing | linkage.zeros) < _MOST_GAIN
    if varied:
        return
    still = [
        f"{model.joint_names[j]} moves by only {_shown(model, j, np.ptp(data.joints[:, j]))}"
        for j in spans.argsort()[:3]
        if spans[j] < np.radians(30)
    ]
    advice = "tilt the tool further, to all sides" if touches else "spread them over the ranges"
    cause = ", ".join(still) or "the joints move only together"
    raise data.error(f"the poses are too alike: {cause}; {advice}")


def require_agreement(fit: Fit) -> None:
    """Name the slip, if one would explain why the measurements are far from the arm."""
    linkage, data, miss = fit.linkage, fit.data, float(np.median(fit.distances))
    if miss < POOR * linkage.reach:
        return
    few = np.arange(0, len(data), max(len(data) // 40, 1), dtype=np.intp)
    trials = [(_miss(linkage, other.only(few)), why) for other, why in _slips(linkage.model, data)]
    best, cause = min(trials)
    if best < miss / 3 and best < 2 * POOR * linkage.reach:
        raise data.error(cause)


def require_trust(fit: Fit) -> None:
    data, miss = fit.data, float(np.median(fit.distances))
    if miss > POOR * fit.linkage.reach:
        raise data.error(
            f"these are not measurements of {fit.linkage.model.name}: the best fit misses them by "
            f"{1000 * miss:.3g} mm; check the arm, the units, and that each row is of one pose"
        )
    if (blunders := int((~fit.kept).sum())) > _MOST_BLUNDERS * len(data):
        raise data.error(
            f"{blunders} of {len(data)} poses disagree with the rest, the first on line "
            f"{data.lines[~fit.kept][0]}; did the instrument or the tool move?"
        )


def _miss(linkage: Linkage, data: Measurements) -> float:
    fit = Fit(linkage, data)
    fit.approach(linkage.placing, 2)
    fit.approach(linkage.placing | linkage.zeros, 2)
    return float(np.median(fit.distances))


def _slips(model: ArmModel, data: Measurements) -> Iterator[tuple[Measurements, str]]:
    """The measurements as they would be without each common slip, and what to say of it."""
    for name, unit in _OTHER_LENGTHS.items():
        factor = METRES[unit] / METRES["mm"]
        advice = f"give millimetres, or head the columns like `x ({unit})`"
        points, joints = data.points * factor, data.joints * np.where(model.prismatic, factor, 1)
        yield replace(data, points=points), f"x, y and z look like {name}; {advice}"
        if model.prismatic.any():
            yield replace(data, joints=joints), f"the sliding joints look like {name}; {advice}"
            yield replace(data, joints=joints, points=points), f"lengths look like {name}; {advice}"
    yield replace(data, points=data.points / 1000), "x, y and z are 1000 times too large"
    degrees = data.joints * np.where(model.prismatic, 1, np.pi / 180)
    yield replace(data, joints=degrees), "the joints look like degrees, and are read as radians"
    mirrored = replace(data, points=data.points * (1, 1, -1))
    yield mirrored, "x, y and z are left-handed: two of them are swapped, or one is reversed"
    for j, name in enumerate(model.joint_names):
        signs = np.where(np.arange(len(model.joint_names)) == j, -1, 1)
        yield replace(data, joints=data.joints * signs), f"{name} seems to count the other way"


def _shown(model: ArmModel, joint: int, span: float) -> str:
    return f"{1000 * span:.0f} mm" if model.prismatic[joint] else f"{np.degrees(span):.0f} degrees"
