"""Writing URDF elements, and reading their numbers."""

from typing import Any

import numpy as np
from lxml import etree

from arm_description.model import Array
from arm_description.poses import pose_from_rpy, rpy_from_pose

Element = Any  # lxml's, which has no public type
INERTIAS = "ixx", "ixy", "ixz", "iyy", "iyz", "izz"  # the attributes of an `<inertia>`


def text(value: Any) -> str:
    """A word, a number or a vector as an attribute, to 15 digits and with no rounding dust."""
    if isinstance(value, str):
        return value
    return " ".join(f"{x:.15g}" if abs(x) > 1e-15 else "0" for x in np.ravel(value))


def numbers(element: Element | None, attribute: str, default: str = "") -> Array:
    """The reverse of `text`."""
    words = default if element is None else element.get(attribute, default)
    return np.array(words.split(), float)


def number(element: Element | None, attribute: str, default: float = 0.0) -> float:
    return default if element is None else float(element.get(attribute, default))


def origin_of(element: Element) -> Array:
    """The pose that an element's `<origin>` gives."""
    return pose_from_rpy(*(numbers(element.find("origin"), key, "0 0 0") for key in ("xyz", "rpy")))


def add(parent: Element, tag: str, /, **attributes: Any) -> Element:
    """Append a child element."""
    return etree.SubElement(parent, tag, {key: text(value) for key, value in attributes.items()})


def update(parent: Element, tag: str, /, **attributes: Any) -> None:
    """Set attributes of a child element, which is added if there is none."""
    child = parent.find(tag)
    if child is None:
        child = add(parent, tag)
    child.attrib.update({key: text(value) for key, value in attributes.items()})


def add_origin(parent: Element, pose: Array, decimals: int = 15) -> None:
    """Append an `<origin>`."""
    xyz, rpy = rpy_from_pose(pose)
    add(parent, "origin", xyz=xyz.round(decimals), rpy=rpy.round(decimals))


def set_origin(parent: Element, pose: Array) -> None:
    """Put an `<origin>` in the place of any that is there."""
    etree.strip_elements(parent, "origin")
    add_origin(parent, pose)


def add_joint(robot: Element, name: str, kind: str, parent: str, child: str, at: Array) -> Element:
    """Append a joint and its child link, and return the joint."""
    joint = add(robot, "joint", name=name, type=kind)
    add(joint, "parent", link=parent)
    add(joint, "child", link=child)
    add_origin(joint, at)
    add(robot, "link", name=child)
    return joint


def to_text(robot: Element) -> str:
    """The document. Its declaration names no encoding, so that parsers accept it as a string."""
    etree.indent(robot)
    return f'<?xml version="1.0"?>\n{etree.tostring(robot, encoding="unicode")}\n'
