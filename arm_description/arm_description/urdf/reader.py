"""Reading and checking a URDF. Every arm passes through here, a DH table included.

The XML is kept, with line numbers and foreign tags, and is what estimates are written into.
urdf-parser-py reads it one element at a time, so that each error has a line.
"""

import contextlib
import io
import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
from lxml import etree
from urdf_parser_py import urdf

from arm_description.errors import DescriptionError, suggest
from arm_description.model import Joint, Mimic
from arm_description.poses import pose_from_rpy
from arm_description.tree import Tree
from arm_description.urdf.dialects import check_attributes, to_version_1_0
from arm_description.urdf.elements import Element, add, text, update

MAX_BYTES = 10_000_000
MAX_LINKS = 500
MAX_DEPTH = 100  # joints from the root to any link
MAX_LENGTH = 100.0  # m; more than this is a slip of units
KINDS = ("revolute", "continuous", "prismatic", "fixed")


def parse_xml(content: bytes, source: str) -> Element:
    """The `<robot>` element. Entities are not expanded and nothing is fetched."""
    parser = etree.XMLParser(
        resolve_entities=False, remove_comments=True, remove_pis=True, remove_blank_text=True
    )
    # Blank lines before the declaration are common, and XML forbids them.
    content = re.sub(rb"\A(?:\xef\xbb\xbf)?(\s+)(<\?xml.*?\?>)", rb"\2\1", content)
    try:
        robot = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise DescriptionError(f"{source}:{error.lineno}: not valid XML: {error.msg}") from None
    if robot.tag != "robot":
        tag = etree.QName(robot).localname
        if tag != "robot":
            raise DescriptionError(f"{source}:{robot.sourceline}: expected <robot>, not <{tag}>")
        for element in robot.iter(robot.tag.replace("}robot", "}*")):
            element.tag = etree.QName(element).localname  # a default namespace means nothing here
    etree.strip_elements(robot, etree.Entity)
    etree.cleanup_namespaces(robot)
    return robot


class Urdf:
    """A checked URDF: its elements by name, what they say, and the tree that they form."""

    def __init__(self, robot: Element, source: str, *, has_lines: bool = True) -> None:
        self.robot = robot
        self.source = source
        self.has_lines = has_lines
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
        self.links = {name: self._parse(urdf.Link, e) for name, e in self.link_elements.items()}
        joints = {name: self._joint(element) for name, element in self.joint_elements.items()}
        self.tree = self._tree([self._follow_mimics(joint, joints) for joint in joints.values()])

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
        limit = self.joint_elements[joint].find("limit")
        return 0.0 if limit is None else abs(float(limit.get(attribute, 0)))

    def error(self, element: Element, cause: str) -> DescriptionError:
        """An error that names an element's line, and the link or joint that it is part of."""
        line = f":{element.sourceline}" if self.has_lines and element.sourceline else ""
        for owner in (element, *element.iterancestors()):
            if owner.getparent() is self.robot and owner.get("name"):
                cause = f"{owner.tag} '{owner.get('name')}': {cause}"
        return DescriptionError(f"{self.source}{line}: {cause}")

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

    def _parse(self, kind: Any, element: Element) -> Any:
        for part in list(element.iter()):
            try:
                check_attributes(part)
                to_version_1_0(part)
            except ValueError as error:
                raise self.error(part, f"<{part.tag}>: {error}") from None
        try:
            # The parser prints a line for each tag that it does not know, and those are allowed.
            with contextlib.redirect_stderr(io.StringIO()):
                return kind.from_xml_string(etree.tostring(element))
        except Exception as error:  # it raises nothing more particular
            raise self.error(element, " ".join(str(getattr(error, "e", error)).split())) from None

    def _joint(self, element: Element) -> Joint:
        kind = element.get("type", "")
        if kind not in KINDS:
            raise self.error(element, f"type '{kind}' is not supported; {suggest(kind, KINDS)}")
        if kind in ("revolute", "prismatic") and element.find("limit") is None:
            add(element, "limit", lower=0, upper=0)  # which other parsers insist on
        parsed = self._parse(urdf.Joint, element)
        for link in (parsed.parent, parsed.child):
            if link not in self.links:
                raise self.error(element, f"no link '{link}'; {suggest(link, self.links)}")
        origin = pose_from_rpy(parsed.origin.xyz, parsed.origin.rpy) if parsed.origin else np.eye(4)
        if (length := np.abs(origin[:3, 3]).max()) > MAX_LENGTH:
            raise self.error(element, f"it is {length:g} m from its parent; are the units right?")
        axis = np.array(parsed.axis or (1, 0, 0), dtype=float)
        if kind == "fixed":
            return Joint(parsed.name, kind, parsed.parent, parsed.child, origin, np.eye(3)[0])
        if not (length := np.linalg.norm(axis)):
            raise self.error(element.find("axis"), "the axis is zero")

        mimic = None
        if stated := parsed.mimic:
            multiplier = 1.0 if stated.multiplier is None else stated.multiplier
            mimic = Mimic(stated.joint, multiplier, stated.offset or 0.0)
        lower, upper = (parsed.limit.lower, parsed.limit.upper) if parsed.limit else (0.0, 0.0)
        self._check_range(element, lower, upper)
        # Exporters put a range of one whole turn, or of none, on joints that turn without end.
        if kind == "continuous" and (lower == upper or upper - lower > 2 * math.pi - 0.01):
            lower, upper = -math.inf, math.inf
        links = parsed.parent, parsed.child
        return Joint(parsed.name, kind, *links, origin, axis / length, lower, upper, mimic)

    def _check_range(self, joint: Element, lower: float, upper: float) -> None:
        if lower > upper:
            raise self.error(joint.find("limit"), f"lower {lower:g} is above upper {upper:g}")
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
        roots = [link for link in self.links if link not in above]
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
