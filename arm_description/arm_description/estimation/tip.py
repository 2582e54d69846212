"""Finding the arm in a tree of links: its tip, its joints and its gripper."""

import re

import numpy as np

from arm_description.errors import DescriptionError
from arm_description.model import MAX_JOINTS, Joint
from arm_description.tree import Tree
from arm_description.urdf.reader import Urdf

# Names that authors give to a tip, the most telling first, and to what is no tip.
_TIPS = (
    r"tool0$",
    r"(^|_)(tcp|ee|eef|end_?effector)(_|$)",
    r"(^|_)(tool|flange|tip|grasp|gripper_frame)(_|\d|$)",
)
_SENSOR = r"camera|optical|sensor|imu|lidar|laser|ft_frame"
_FINGER = r"finger|jaw|claw|knuckle|thumb"
_GRIPPER = r"^(?!.*(roll|pitch|yaw|rot|wrist)).*grip"


def _named(pattern: str, name: str) -> bool:
    return re.search(pattern, name, re.IGNORECASE) is not None


def find_tip(urdf: Urdf) -> str:
    """`tool0`, or else the likeliest link of the last body before the fingers."""
    tree = urdf.tree
    marked = [link for link in tree.links if _named(_TIPS[0], link) and tree.chain(link)]
    if len(marked) == 1:
        return marked[0]
    wrist, rivals = _end_of_trunk(tree, tree.root)
    if rivals:
        tips = ", ".join(_tip_of(urdf, _end_of_trunk(tree, joint.child)[0]) for joint in rivals)
        raise DescriptionError(f"{urdf.source}: there are several arms; choose a tip from {tips}")
    return _tip_of(urdf, wrist)


def end_of_arm(urdf: Urdf, tip: str) -> str:
    """Where the arm itself ends. Its shape and mass do not depend on which link is the tip."""
    chain = urdf.tree.chain(tip)
    try:
        natural = find_tip(urdf)
    except DescriptionError:
        return tip
    return natural if chain[0] in urdf.tree.chain(natural) else tip


def arm_joints(urdf: Urdf, tip: str) -> list[Joint]:
    """The independent joints that move the tip, from the base on."""
    chain = urdf.tree.chain(tip)
    names = dict.fromkeys(joint.leader for joint in chain)
    if not 1 <= len(names) <= MAX_JOINTS:
        raise DescriptionError(
            f"{urdf.source}: {len(names)} joints move '{tip}', and an arm has 1 to {MAX_JOINTS}; "
            "name another link as the tip"
        )
    return [urdf.tree.joints[name] for name in names]


def find_fingers(tree: Tree, tip: str) -> list[Joint]:
    """The independent joints beyond the wrist, nearest first, but for those that move the tip."""
    chain = tree.chain(tip)
    wrist, rivals = _end_of_trunk(tree, chain[-1].child, len(chain))
    joints = [j for j in tree.below(wrist) if j.independent and not _named(_SENSOR, j.name)]
    return [] if rivals else joints


def _end_of_trunk(tree: Tree, link: str, passed: int = 0) -> tuple[str, list[Joint]]:
    """Follow the longest branch to the hand. Also returns the branches, if two arms part there."""
    while True:
        depths = {joint: _depth(tree, joint) for joint in tree.branches(link)}
        longest = max(depths.values(), default=0)
        if longest == 0:
            # A last joint that only follows the arm's, as on a palletiser, is still the arm's.
            levellers = [j for j in depths if j.mimic and _follows_from_above(tree, j)]
            if len(levellers) != 1 or len(depths) != 1:
                return link, []
            link = levellers[0].child
            continue
        rivals = [joint for joint, depth in depths.items() if depth == longest]
        if len(rivals) > 1:
            return link, [] if passed >= longest else rivals
        if passed and longest == 1 and _moves_a_twin(tree, rivals[0], list(depths)):
            return link, []
        link, passed = rivals[0].child, passed + 1


def _depth(tree: Tree, joint: Joint) -> int:
    """The most independent joints in a row from this one on, stopping at fingers."""
    if _named(f"{_FINGER}|{_GRIPPER}", joint.name) or _named(_FINGER, joint.child):
        return 0
    beyond = max((_depth(tree, branch) for branch in tree.branches(joint.child)), default=0)
    return joint.independent + beyond


def _follows_from_above(tree: Tree, joint: Joint) -> bool:
    return any(joint.mimic and joint.mimic.leader == j.name for j in tree.chain(joint.parent))


def _moves_a_twin(tree: Tree, joint: Joint, siblings: list[Joint]) -> bool:
    return any(other.mimic and other.mimic.leader == joint.name for other in siblings)


def _tip_of(urdf: Urdf, wrist: str) -> str:
    poses = urdf.tree.poses()

    def likelihood(name: str) -> tuple[bool, list[bool], bool, float]:
        distance = np.linalg.norm(poses[name][:3, 3] - poses[wrist][:3, 3])
        bare = not urdf.link_elements[name].xpath("visual | collision")
        named = [_named(pattern, name) for pattern in _TIPS]
        return not _named(f"{_SENSOR}|{_FINGER}", name), named, bare, round(float(distance), 6)

    return max(urdf.tree.body(wrist), key=likelihood)
