"""The pairs of links that MoveIt need not, or must not, check against each other."""

from dataclasses import replace
from itertools import combinations

from lxml import etree

from arm_description.model import ArmModel, Array
from arm_description.tree import adjacent_pairs, random_joints
from arm_kinematics import Collisions, Kinematics

SAMPLES = 10_000  # with the gripper open, and again with it closed
# Of the arm's reach. A collision that no sample hits still has near misses around it.
MARGIN = 0.02

Pair = frozenset[str]


def disabled_pairs(model: ArmModel) -> list[tuple[str, str, str]]:
    """Two links and the reason, in the words of MoveIt's Setup Assistant, from base to tip."""
    shaped = etree.fromstring(model.urdf).xpath("link[collision]/@name")
    adjacent = adjacent_pairs(model, shaped)
    samples, margin = _samples(model), MARGIN * Kinematics(model).reach
    worlds = [Collisions(each, floor=False) for each in _open_and_closed(model)]
    ignored = {pair for world in worlds for pair in world.ignored}
    at_home = {
        frozenset((contact.first, contact.second))
        for world in worlds
        for contact in world.clearances(model.home, within=0.0)
    }
    near = {pair for world in worlds for pair in _ever_near(world, samples, margin)}

    def reason(first: str, second: str) -> str | None:
        pair = frozenset((first, second))
        if pair in adjacent:
            return "Adjacent"
        if pair in model.may_touch or pair & model.estimated_shapes:  # a guess must refuse no move
            return "User"
        if pair in ignored:
            return "Always"
        if pair in at_home:
            return "Default"
        return None if pair in near else "Never"

    pairs = combinations([link for link in model.links if link in shaped], 2)
    return [(*pair, why) for pair in pairs if (why := reason(*pair))]


def _samples(model: ArmModel) -> Array:
    """A third of the positions are at a limit: some links meet only with several joints there."""
    inside = random_joints(model, SAMPLES)
    stretched = inside + 0.5 * (inside - inside.mean(axis=0))
    return stretched.clip(model.lower, model.upper)


def _open_and_closed(model: ArmModel) -> list[ArmModel]:
    """`Collisions` holds a gripper open, so the second model's opens to the closed position."""
    if model.gripper is None:
        return [model]
    return [model, replace(model, gripper=replace(model.gripper, open=model.gripper.closed))]


def _ever_near(world: Collisions, samples: Array, margin: float) -> set[Pair]:
    near: set[Pair] = set()
    for q in samples:
        if contacts := world.clearances(q, within=margin):
            near.update(frozenset((contact.first, contact.second)) for contact in contacts)
            # Measuring between meshes is slow, and once is enough for each pair.
            world.ignored |= near
            world = world.with_boxes(())
    return near
