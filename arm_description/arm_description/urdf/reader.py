"""Reading and checking a URDF. Every arm passes through here, a DH table included.

The XML is kept, with line numbers and foreign tags, and is what estimates are written into.
"""

import math
import re
from dataclasses import replace

import numpy as np
from lxml import etree

from arm_description.errors import DescriptionError, suggest
from arm_description.model import Array, Joint, Mimic
from arm_description.tree import Tree, motion
from arm_description.urdf.dialects import (
    check_attributes,
    drop_what_is_void,
    lift_endless_range,
    to_version_1_0,
)
from arm_description.urdf.elements import (
    Element,
    add,
    add_joint,
    number,
    numbers,
    origin_of,
    set_origin,
    text,
    update,
)

MAX_BYTES = 10_000_000
MAX_LINKS = 500
MAX_DEPTH = 100  # joints from the root to any link
MAX_LENGTH = 100.0  # m; more than this is a slip of units
KINDS = ("revolute", "continuous", "prismatic", "fixed")
_LOOSE = ("floating", "planar")
_CDATA_OR_COMMENT = re.compile(rb"(<!\[CDATA\[.*?(?:]]>|\Z))|<!--.*?(?:-->|\Z)", re.DOTALL)


def parse_xml(content: bytes, source: str) -> Element:
    """The `<robot>` element. Entities are not expanded and nothing is fetched."""
    parser = etree.XMLParser(
        recover=True,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
    )
    # ROS lets a comment hold any bytes. libxml2's recovery would read on past a `--->`.
    content = _CDATA_OR_COMMENT.sub(lambda m: m[1] or b"\n" * m[0].count(b"\n"), content)
    # Blank lines before the declaration are common, and XML forbids them.
    content = re.sub(rb"\A(?:\xef\xbb\xbf)?(\s+)(<\?xml.*?\?>)", rb"\2\1", content)
    try:
        robot = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        robot = None
    for error in parser.error_log.filter_from_errors():
        if error.type_name != "NS_ERR_UNDEFINED_NAMESPACE":
            merge = re.search(rb"(?m)^<<<<<<< ", content)
            cause = "it has a merge conflict, marked by <<<<<<<" if merge else error.message
            raise DescriptionError(f"{source}:{error.line}: not valid XML: {cause}")
    if robot is None:
        raise DescriptionError(f"{source}:1: not valid XML: the file is empty")
    if robot.tag != "robot":
        tag = robot.tag.rpartition("}")[2]
        if tag != "robot":
            raise DescriptionError(f"{source}:{robot.sourceline}: expected <robot>, not <{tag}>")
        for element in robot.iter(robot.tag.replace("}robot", "}*")):
            element.tag = etree.QName(element).localname  # a default namespace means nothing here
    etree.strip_elements(robot, etree.Entity)
    etree.cleanup_namespaces(robot)
    return robot


def _without_undeclared_prefixes(robot: Element) -> None:
    """Old Gazebo blocks have them, and stricter parsers than ROS's will read the result."""
    for element in robot.iter():
        if ":" in element.tag.rpartition("}")[2]:
            element.tag = element.tag.replace(":", "_")
        if any(":" in name.rpartition("}")[2] for name in element.attrib):
            attributes = element.items()
            element.attrib.clear()
            for name, value in attributes:
                element.set(name if "}" in name else name.replace(":", "_"), value)


class Urdf:
    """A checked URDF: its elements by name, what they say, and the tree that they form."""

    tree: Tree

    def __init__(self, robot: Element, source: str, *, has_lines: bool = True) -> None:
        self.robot = robot
        self.source = source
        self.has_lines = has_lines
        self.doubts: list[str] = []  # what ROS lets pass, and is likely a slip
        _without_undeclared_prefixes(robot)
        self.link_elements = self._by_name("link")
        self.joint_elements = self._by_name("joint")
        if not 0 < len(self.link_elements) <= MAX_LINKS:
            count = len(self.link_elements)
            raise self.error(robot, f"{count} links; a URDF needs from 1 to {MAX_LINKS}")
        robot.attrib.pop("version", None)
        materials: dict[str, Element] = {}
        for material in robot.findall("material"):  # RViz's parser refuses a name twice
            if materials.setdefault(material.get("name"), material) is not material:
                robot.remove(material)
        for element in (*self.link_elements.values(), *self.joint_elements.values()):
            self._check(element)
        self._read_joints()

    def attach(self, parent: str, child: str, pose: Array) -> None:
        """Fix one link to another. One of them is new: a leaf, or a root."""
        new = parent if child in self.link_elements else child
        name = self.unused(f"{parent}-{child}")
        self.joint_elements[name] = add_joint(self.robot, name, "fixed", parent, child, pose)
        self.link_elements[new] = self.robot[-1]
        self.robot[-1].set("name", new)
        self._read_joints()

    def unused(self, name: str) -> str:
        """That name, or one like it, that no link or joint has."""
        taken = name in self.link_elements or name in self.joint_elements
        return self.unused(f"{name}_") if taken else name

    def follow(self, name: str, mimic: Mimic) -> None:
        """Make a joint follow another."""
        figures = {"joint": mimic.leader, "multiplier": mimic.multiplier, "offset": mimic.offset}
        update(self.joint_elements[name], "mimic", **figures)
        self._read_joints()

    def move_zero(self, name: str, offset: float) -> None:
        """Count a joint's position from what was `offset`. No link can go anywhere new."""
        joint, element = self.tree.joints[name], self.joint_elements[name]
        set_origin(element, joint.origin @ motion(joint, offset))
        if math.isfinite(joint.lower) and joint.lower < joint.upper:
            update(element, "limit", lower=joint.lower - offset, upper=joint.upper - offset)
        for follower in self.tree.joints.values():
            if (mimic := follower.mimic) and (follower is joint or mimic.leader == name):
                shift = -offset if follower is joint else mimic.multiplier * offset
                self.follow(follower.name, replace(mimic, offset=mimic.offset + shift))
        self._read_joints()

    def set_range(self, name: str, lower: float, upper: float) -> None:
        """In the tree and the XML, to the same digits: MoveIt must see the range that we keep."""
        joint, element = self.tree.joints[name], self.joint_elements[name]
        if joint.kind == "continuous":  # or MoveIt would plan beyond the range
            joint = replace(joint, kind="revolute")
        joint = replace(joint, lower=float(text(lower)), upper=float(text(upper)))
        self._check_range(element, lower, upper)
        self.tree = Tree(self.tree.root, (self.tree.joints | {name: joint}).values())
        element.set("type", joint.kind)
        update(element, "limit", lower=lower, upper=upper)
        to_version_1_0(element.find("limit"))

    def limit(self, joint: str, attribute: str) -> float:
        """The size of an attribute of a joint's `<limit>`, or zero."""
        return abs(number(self.joint_elements[joint].find("limit"), attribute))

    def error(self, element: Element, cause: str) -> DescriptionError:
        return DescriptionError(self._placed(element, cause))

    def _placed(self, element: Element, cause: str) -> str:
        """With an element's line, and the link or joint that it is part of."""
        line = f":{element.sourceline}" if self.has_lines and element.sourceline else ""
        for owner in (element, *element.iterancestors()):
            if owner.getparent() is self.robot and owner.get("name"):
                cause = f"{owner.tag} '{owner.get('name')}': {cause}"
        return f"{self.source}{line}: {cause}"

    def _by_name(self, tag: str) -> dict[str, Element]:
        elements: dict[str, Element] = {}
        for element in self.robot.iterchildren(tag):
            name = element.get("name")
            if not name:
                raise self.error(element, f"a <{tag}> has no name")
            if name in elements:
                raise self.error(element, "the name is used twice")
            elements[name] = element
        return elements

    def _check(self, element: Element) -> None:
        drop_what_is_void(element)
        lift_endless_range(element)
        for part in list(element.iter()):
            try:
                check_attributes(part)
                to_version_1_0(part)
            except ValueError as error:
                raise self.error(part, f"<{part.tag}>: {error}") from None

    def _read_joints(self) -> None:
        joints = {name: self._joint(element) for name, element in self.joint_elements.items()}
        self.tree = self._tree([self._follow_mimics(joint, joints) for joint in joints.values()])

    def _joint(self, element: Element) -> Joint:
        name, kind = element.get("name"), element.get("type", "")
        if kind in _LOOSE:
            self.doubts.append(self._placed(element, f"it is {kind}, and is held fixed here"))
            element.set("type", kind := "fixed")
        if kind not in KINDS:
            raise self.error(element, f"type '{kind}' is not supported; {suggest(kind, KINDS)}")
        links = self._link_of(element, "parent"), self._link_of(element, "child")
        origin = origin_of(element)
        if (length := np.abs(origin[:3, 3]).max()) > MAX_LENGTH:
            raise self.error(element, f"it is {length:g} m from its parent; are the units right?")
        if kind == "fixed":
            return Joint(name, kind, *links, origin, np.eye(3)[0])

        axis = numbers(element.find("axis"), "xyz", "1 0 0")
        if not (length := np.linalg.norm(axis)):
            raise self.error(element.find("axis"), "the axis is zero")
        mimic = None
        if (stated := element.find("mimic")) is not None:
            figures = number(stated, "multiplier", 1.0), number(stated, "offset")
            mimic = Mimic(stated.get("joint"), *figures)
        return Joint(name, kind, *links, origin, axis / length, *self._range(element), mimic)

    def _link_of(self, joint: Element, role: str) -> str:
        links = joint.xpath(f"{role}/@link")
        if not links:
            raise self.error(joint, f'it needs a {role}: <{role} link="..."/>')
        if links[0] not in self.link_elements:
            raise self.error(
                joint, f"no link '{links[0]}'; {suggest(links[0], self.link_elements)}"
            )
        return str(links[0])

    def _range(self, joint: Element) -> tuple[float, float]:
        kind, limit = joint.get("type"), joint.find("limit")
        if kind != "continuous" and limit is None:  # which other parsers insist on
            limit = add(joint, "limit", lower=0, upper=0, effort=0, velocity=0)
        lower, upper = number(limit, "lower"), number(limit, "upper")
        if lower > upper:
            if joint.find("mimic") is None:  # a follower's are often its leader's, mirrored
                cause = f"lower {lower:g} is above upper {upper:g}, so they are exchanged"
                self.doubts.append(self._placed(limit, cause))
            lower, upper = upper, lower
            update(joint, "limit", lower=lower, upper=upper)
        self._check_range(joint, lower, upper)
        # Exporters put a range of one whole turn, or of none, on joints that turn without end.
        if kind == "continuous" and (lower == upper or upper - lower > 2 * math.pi - 0.01):
            return -math.inf, math.inf
        return lower, upper

    def _check_range(self, joint: Element, lower: float, upper: float) -> None:
        if joint.get("type") == "prismatic" and max(-lower, upper) > MAX_LENGTH:
            raise self.error(joint, f"it slides {upper - lower:g} m; are the units right?")

    def _follow_mimics(self, joint: Joint, joints: dict[str, Joint]) -> Joint:
        """Make a joint that follows a follower follow the first leader."""
        element, seen = self.joint_elements[joint.name], [joint.name]
        while mimic := joint.mimic:
            leader = joints.get(mimic.leader)
            if leader is None or leader.kind == "fixed":
                moving = [name for name, each in joints.items() if each.independent]
                cause = f"no moving joint '{mimic.leader}' to mimic"
                raise self.error(element, f"{cause}; {suggest(mimic.leader, moving)}")
            if leader.name in seen:
                raise self.error(element, f"mimic joints form a cycle: {', '.join(seen)}")
            if leader.mimic is None:
                break
            seen.append(leader.name)
            multiplier = mimic.multiplier * leader.mimic.multiplier
            offset = mimic.multiplier * leader.mimic.offset + mimic.offset
            joint = replace(joint, mimic=Mimic(leader.mimic.leader, multiplier, offset))
        return joint

    def _tree(self, joints: list[Joint]) -> Tree:
        above: dict[str, Joint] = {}
        for joint in joints:
            if (first := above.setdefault(joint.child, joint)) is not joint:
                raise self.error(
                    self.joint_elements[joint.name],
                    f"link '{joint.child}' is already the child of joint '{first.name}'; "
                    "a URDF is a tree, with no cycle",
                )
        roots = [link for link in self.link_elements if link not in above]
        unordered = Tree("", joints)
        ordered = [joint for root in roots for joint in unordered.below(root)]
        if stray := [joint for joint in joints if joint not in ordered]:
            cycle = [stray[0]]
            while (joint := above[cycle[-1].parent]) not in cycle:
                cycle.append(joint)
            links = " -> ".join(each.child for each in reversed(cycle[cycle.index(joint) :]))
            raise self.error(self.joint_elements[joint.name], f"the links form a cycle: {links}")
        if len(roots) > 1:
            cause = f"no joint connects it to '{roots[0]}'; a URDF has one root"
            raise self.error(self.link_elements[roots[1]], cause)
        depths = {roots[0]: 0}
        for joint in ordered:
            depths[joint.child] = depths[joint.parent] + 1
            if depths[joint.child] > MAX_DEPTH:
                cause = f"the tree is deeper than the limit of {MAX_DEPTH} joints"
                raise self.error(self.joint_elements[joint.name], cause)
        return Tree(roots[0], ordered)
