"""The gripper: which joint it is, and which way it opens."""

import math

import numpy as np

from arm_description.errors import suggest
from arm_description.estimation.estimates import Estimates
from arm_description.estimation.limits import Stated
from arm_description.estimation.tip import find_fingers
from arm_description.files.arm_file import ArmFile
from arm_description.files.documents import Document
from arm_description.model import Gripper, Joint, Mimic
from arm_description.urdf.reader import Urdf
from arm_description.urdf.solids import centre_of

USUAL_SWING = math.radians(45)  # of a finger whose stated range is more than half a turn


def describe_gripper(
    urdf: Urdf,
    tip: str,
    document: Document[ArmFile] | None,
    stated: dict[str, Stated],
    estimates: Estimates,
) -> Gripper | None:
    """The gripper that the arm file names, or else the one found beyond the wrist."""
    beyond = find_fingers(urdf.tree, tip)
    fingers = [joint for joint in beyond if 0 < joint.upper - joint.lower < math.inf]
    if document and document.value.gripper:
        joint, (opened, closed) = _as_stated(urdf, tip, document)
    elif fingers:
        joint, (opened, closed) = fingers[0], _open_and_closed(urdf, fingers[0], tip)
        if _is_boundless(joint):
            ends = f"open: {math.degrees(opened):.0f}, closed: {math.degrees(closed):.0f}"
            estimates.doubt(
                f"The range of {joint.name} is too wide for a finger, so its stroke is a guess. "
                f"State it in an arm file: `gripper: {{joint: {joint.name}, {ends}}}`"
            )
    else:
        if beyond:
            estimates.doubt(
                f"{beyond[0].name} may be the gripper, but has no range. State one in an arm file: "
                f"`joints: {{{beyond[0].name}: {{range: [0, 45]}}}}`"
            )
        return None
    _close_together(urdf, joint, fingers, tip, estimates)

    speed, effort = stated[joint.name].speed, stated[joint.name].effort
    if not speed:
        speed = 2 * min(joint.upper - joint.lower, math.pi)
        estimates.note("Speed limit", "its stroke in half a second", joint.name)
    if not effort:
        effort = 20.0 if joint.kind == "prismatic" else 1.0
        estimates.note("Effort", "that of a small electric gripper", joint.name)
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


def _close_together(
    urdf: Urdf, leader: Joint, joints: list[Joint], tip: str, estimates: Estimates
) -> None:
    """In a hand with a motor for each finger, make the other fingers follow the gripper's."""
    hand = urdf.tree.chain(leader.parent)
    others = [j for j in joints if j is not leader and urdf.tree.chain(j.parent) == hand]
    strokes = {joint.name: _open_and_closed(urdf, joint, tip) for joint in (leader, *others)}
    opened, closed = strokes.pop(leader.name)
    for name, (own_open, own_closed) in strokes.items():
        multiplier = (own_open - own_closed) / (opened - closed)
        urdf.follow(name, Mimic(leader.name, multiplier, own_closed - multiplier * closed))
        estimates.note("Motions", f"they open and close with {leader.name}", name)


def _is_boundless(joint: Joint) -> bool:
    return joint.kind != "prismatic" and joint.upper - joint.lower > math.pi + 0.01


def _open_and_closed(urdf: Urdf, gripper: Joint, tip: str) -> list[float]:
    """The two ends of the range: a gripper is open where its fingers are further apart."""
    tree = urdf.tree
    ends = np.array([gripper.lower, gripper.upper])
    if _is_boundless(gripper):
        ends = (gripper.rest + np.array([-USUAL_SWING, USUAL_SWING])).clip(*ends)
    poses = tree.poses({gripper.name: ends})
    hand = tree.chain(gripper.parent)
    fingers = [joint.child for joint in tree.branches(hand[-1].child if hand else tree.root)]
    links = [
        link for finger in fingers for link in (finger, *(j.child for j in tree.below(finger)))
    ]
    links += [tip] * (len(fingers) <= 1)  # one jaw closes on the tip
    points = [poses[link] @ (*centre_of(urdf.link_elements[link]), 1) for link in links]
    spread = np.var(points, axis=0).sum(axis=1)
    if math.isclose(spread[0], spread[1], rel_tol=1e-6, abs_tol=1e-12):
        spread = np.abs(ends)  # nothing to tell by: zero is usually closed
    opened, closed = ends[np.argsort(-spread)].tolist()
    return [opened, gripper.rest if _is_boundless(gripper) and opened != gripper.rest else closed]
