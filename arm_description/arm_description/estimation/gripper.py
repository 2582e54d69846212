"""The gripper: which joint it is, and which way it opens."""

import math

import numpy as np

from arm_description.errors import suggest
from arm_description.estimation.estimates import Estimates
from arm_description.estimation.limits import SLOWEST, Stated
from arm_description.estimation.tip import find_gripper
from arm_description.files.arm_file import ArmFile
from arm_description.files.documents import Document
from arm_description.model import Gripper, Joint
from arm_description.urdf.reader import Urdf


def describe_gripper(
    urdf: Urdf,
    tip: str,
    document: Document[ArmFile] | None,
    stated: dict[str, Stated],
    estimates: Estimates,
) -> Gripper | None:
    """The gripper that the arm file names, or else the one found beyond the wrist."""
    if document and document.value.gripper:
        joint, (opened, closed) = _as_stated(urdf, tip, document)
    elif found := find_gripper(urdf.tree, tip):
        joint, (opened, closed) = found, _open_and_closed(urdf, found, tip)
    else:
        return None

    speed, effort = stated[joint.name].speed, stated[joint.name].effort
    if speed < SLOWEST:
        speed = 2 * (joint.upper - joint.lower)
        estimates.note("Speed limit of {}: its stroke in half a second.", joint.name)
    if not effort:
        effort = 20.0 if joint.kind == "prismatic" else 1.0
        estimates.note("Effort of {}: that of a small electric gripper.", joint.name)
    return Gripper(joint.name, opened, closed, speed, effort)


def _as_stated(urdf: Urdf, tip: str, document: Document[ArmFile]) -> tuple[Joint, list[float]]:
    settings, chain = document.value.gripper, urdf.tree.chain(tip)
    assert settings is not None
    spare = {name: j for name, j in urdf.tree.joints.items() if j.independent and j not in chain}
    joint = spare.get(settings.joint)
    if joint is None:
        cause = f"no joint '{settings.joint}' besides the arm's; {suggest(settings.joint, spare)}"
        raise document.error(cause, "gripper", "joint")
    if not 0 < joint.upper - joint.lower < math.inf:
        raise document.error(f"{joint.name} needs a range", "gripper", "joint")

    unit = float(document.value.units.joints(joint.kind == "prismatic"))
    ends = _open_and_closed(urdf, joint, tip)
    for index, (key, typed) in enumerate([("open", settings.open), ("closed", settings.closed)]):
        if typed is not None:
            ends[index] = min(max(typed * unit, joint.lower), joint.upper)
            if abs(ends[index] - typed * unit) > 1e-4:
                span = f"{joint.lower / unit:g} to {joint.upper / unit:g}"
                raise document.error(f"{key} is outside the range of {span}", "gripper", key)
    if ends[0] == ends[1]:
        raise document.error("open and closed are the same position; give both", "gripper")
    return joint, ends


def _open_and_closed(urdf: Urdf, gripper: Joint, tip: str) -> list[float]:
    """The two ends of the range: a gripper is open where its fingers are further apart."""
    tree = urdf.tree
    ends = np.array([gripper.lower, gripper.upper])
    poses = tree.poses({gripper.name: ends})
    hand = tree.chain(gripper.parent)
    fingers = [joint.child for joint in tree.branches(hand[-1].child if hand else tree.root)]
    links = [
        link for finger in fingers for link in (finger, *(j.child for j in tree.below(finger)))
    ]
    points = []
    for link in links if len(fingers) > 1 else [*links, tip]:  # one jaw closes on the tip
        inertial = urdf.links[link].inertial
        centre = inertial.origin.xyz if inertial and inertial.origin else (0, 0, 0)
        points.append(poses[link] @ (*centre, 1))
    spread = np.var(points, axis=0).sum(axis=1)
    if math.isclose(spread[0], spread[1], rel_tol=1e-6, abs_tol=1e-12):
        spread = np.abs(ends)  # nothing to tell by: zero is usually closed
    return ends[np.argsort(-spread)].tolist()
