"""What the parser would misread or pass over: bad numbers, misspellings and newer URDF."""

import copy
import math
from difflib import get_close_matches

from arm_description.errors import suggest
from arm_description.poses import pose_from_quaternion, rpy_from_pose
from arm_description.urdf.elements import Element, add, origin_of, text, update

_INERTIA = dict.fromkeys(("ixx", "ixy", "ixz", "iyy", "iyz", "izz"), 1)
_LIMIT = ("lower", "upper", "effort", "velocity", "acceleration", "deceleration", "jerk")

# How many numbers each attribute holds; 0 for a name.
ATTRIBUTES = {
    "origin": {"xyz": 3, "rpy": 3, "quat_xyzw": 4},
    "axis": {"xyz": 3},
    "limit": dict.fromkeys(_LIMIT, 1),
    "mimic": {"joint": 0, "multiplier": 1, "offset": 1},
    "mass": {"value": 1},
    "inertia": _INERTIA,
    "box": {"size": 3},
    "cylinder": {"radius": 1, "length": 1},
    "capsule": {"radius": 1, "length": 1},
    "sphere": {"radius": 1},
    "mesh": {"filename": 0, "scale": 3},
}
TAGS = {
    "joint": ("origin", "axis", "parent", "child", "limit", "mimic"),
    "link": ("inertial", "visual", "collision"),
}


def check_attributes(element: Element) -> None:
    """Raise ValueError for a number that is none, or for a name one slip away from URDF's."""
    parent = element.getparent()
    _check_spelling("tag", element.tag, TAGS.get(parent.tag, ()))
    if element.tag in ("origin", "axis", "limit") and len(parent.findall(element.tag)) > 1:
        raise ValueError("it is given twice")
    known = ATTRIBUTES.get(element.tag, {})
    for name, value in element.items():
        _check_spelling("attribute", name, tuple(known), strict=element.tag == "origin")
        if count := known.get(name):
            try:
                numbers = [float(word) for word in value.split()]
            except ValueError:
                numbers = []
            endless = name not in ("lower", "upper") or parent.get("type") == "continuous"
            if element.tag == "limit" and endless and numbers in ([math.inf], [-math.inf]):
                del element.attrib[name]  # no limit
            elif len(numbers) != count or not all(abs(number) < 1e30 for number in numbers):
                wanted = "a finite number" if count == 1 else f"{count} finite numbers"
                raise ValueError(f"{name} must be {wanted}, not {value[:60]!r}")
            elif element.tag == "mass" and numbers[0] < 0:
                raise ValueError(f"a mass cannot be negative: {value}")
            else:
                element.set(name, " ".join(value.split()))


def _check_spelling(what: str, name: str, known: tuple[str, ...], strict: bool = False) -> None:
    # Other tools add tags and attributes of their own, so only a near miss is a mistake.
    if name not in known and (strict or get_close_matches(name.lower(), known, cutoff=0.8)):
        raise ValueError(f"unknown {what} '{name}'; {suggest(name, known)}")


def to_version_1_0(element: Element) -> None:
    """Rewrite an element in the URDF that every parser reads alike."""
    if element.tag == "origin" and "quat_xyzw" in element.attrib:
        if "rpy" in element.attrib:
            raise ValueError("give rpy or quat_xyzw, not both")
        xyzw = [float(word) for word in element.attrib.pop("quat_xyzw").split()]
        element.set("rpy", text(rpy_from_pose(pose_from_quaternion((0, 0, 0), xyzw))[1]))
    elif element.tag == "limit":
        element.attrib.update({key: element.get(key, "0") for key in ("effort", "velocity")})
    elif element.tag == "inertial" and element.find("inertia") is None:
        add(element, "inertia", **dict.fromkeys(_INERTIA, 0))
    elif element.tag == "capsule":
        _split_capsule(element)


def _split_capsule(capsule: Element) -> None:
    """A cylinder, and a sphere on each end."""
    capsule.tag = "cylinder"
    shape = capsule.getparent().getparent()
    update(shape, "origin")
    origin = shape.find("origin")
    check_attributes(origin)
    to_version_1_0(origin)
    pose = origin_of(shape)
    for side in (-0.5, 0.5):
        end = copy.deepcopy(shape)
        end.attrib.pop("name", None)
        update(end, "origin", xyz=pose[:3] @ (0, 0, side * float(capsule.get("length", 0)), 1))
        end.find("geometry").clear()
        add(end.find("geometry"), "sphere", radius=capsule.get("radius", "0"))
        shape.addnext(end)
