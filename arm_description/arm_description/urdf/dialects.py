"""What a parser would misread or pass over: bad numbers, misspellings and newer URDF."""

import copy
from contextlib import suppress
from difflib import get_close_matches

from arm_description.errors import suggest
from arm_description.poses import pose_from_quaternion, rpy_from_pose
from arm_description.urdf.elements import INERTIAS, Element, add, origin_of, text, update

_LIMIT = ("lower", "upper", "effort", "velocity", "acceleration", "deceleration", "jerk")

# How many numbers each attribute holds; 0 for a name.
ATTRIBUTES = {
    "origin": {"xyz": 3, "rpy": 3, "quat_xyzw": 4},
    "axis": {"xyz": 3},
    "limit": dict.fromkeys(_LIMIT, 1),
    "mimic": {"joint": 0, "multiplier": 1, "offset": 1},
    "mass": {"value": 1},
    "inertia": dict.fromkeys(INERTIAS, 1),
    "box": {"size": 3},
    "cylinder": {"radius": 1, "length": 1},
    "capsule": {"radius": 1, "length": 1},
    "sphere": {"radius": 1},
    "mesh": {"filename": 0, "scale": 3},
}
# We do not read these, so other tools may add to them as they like. ROS insists on the numbers.
UNUSED = {
    "dynamics": {"damping": 1, "friction": 1},
    "calibration": {"rising": 1, "falling": 1},
    "safety_controller": dict.fromkeys(
        ("k_position", "k_velocity", "soft_lower_limit", "soft_upper_limit"), 1
    ),
}
REQUIRED = {
    "axis": ("xyz",),
    "mimic": ("joint",),
    "safety_controller": ("k_velocity",),
    "box": ("size",),
    "cylinder": ("radius", "length"),
    "sphere": ("radius",),
}
SHAPES = ("box", "cylinder", "capsule", "sphere", "mesh")
HUGE = 1e30  # exporters write the largest float for no limit
TAGS = {
    "joint": ("origin", "axis", "parent", "child", "limit", "mimic"),
    "link": ("inertial", "visual", "collision"),
}


def drop_what_is_void(element: Element) -> None:
    """Remove from a link or a joint what says nothing, and ROS passes over."""
    void = element.xpath(
        "(visual | collision)[not(geometry/*) or geometry/mesh[not(@filename!='')]]"
    )
    void += element.xpath("dynamics[not(@damping or @friction)]")
    if element.get("type") == "fixed":
        void += element.xpath("axis | limit | mimic")
    for tag in ("origin", "axis", "limit"):
        for again in element.iterfind(f".//{tag}"):
            if again.items() in [each.items() for each in again.itersiblings(tag, preceding=True)]:
                void.append(again)
    for part in dict.fromkeys(void):
        part.getparent().remove(part)


def lift_endless_range(joint: Element) -> None:
    """A revolute joint whose range runs to the largest floats is a continuous one."""
    with suppress(ValueError):
        ends = [abs(float(end)) for end in joint.xpath("limit/@lower | limit/@upper")]
        if joint.get("type") == "revolute" and len(ends) == 2 and min(ends) >= HUGE:
            joint.set("type", "continuous")


def check_attributes(element: Element) -> None:
    """Raise ValueError for a number that is none, or for a name one slip away from URDF's."""
    parent = element.getparent()
    _check_spelling("tag", element.tag, TAGS.get(parent.tag, ()))
    if element.tag in ("origin", "axis", "limit") and len(parent.findall(element.tag)) > 1:
        raise ValueError("it is given twice")
    if parent.tag == "geometry" and element.tag not in SHAPES and len(parent) == 1:
        raise ValueError(f"there is no such shape; {suggest(element.tag, SHAPES)}")
    known = ATTRIBUTES.get(element.tag, {})
    for name, value in element.items():
        _check_spelling("attribute", name, tuple(known), strict=element.tag == "origin")
        if count := known.get(name) or UNUSED.get(element.tag, {}).get(name):
            try:
                numbers = [float(word) for word in value.split()]
            except ValueError:
                numbers = []
            endless = name not in ("lower", "upper") or parent.get("type") == "continuous"
            if element.tag == "limit" and endless and len(numbers) == 1 and abs(numbers[0]) >= HUGE:
                del element.attrib[name]  # no limit
            elif len(numbers) != count or not all(abs(number) < HUGE for number in numbers):
                wanted = "a finite number" if count == 1 else f"{count} finite numbers"
                raise ValueError(f"{name} must be {wanted}, not {value[:60]!r}")
            elif element.tag == "mass" and numbers[0] < 0:
                raise ValueError(f"a mass cannot be negative: {value}")
            else:
                element.set(name, " ".join(value.split()))
    for name in REQUIRED.get(element.tag, ()):
        if name not in element.attrib:
            raise ValueError(f'it needs {name}="..."')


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
    elif element.tag == "inertial":
        for tag in ("mass", "inertia"):
            absent = [name for name in ATTRIBUTES[tag] if not element.xpath(f"{tag}/@{name}")]
            update(element, tag, **dict.fromkeys(absent, 0))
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
