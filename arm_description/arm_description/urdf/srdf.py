"""The pairs of links that an arm's SRDF exempts from collision checks."""

from contextlib import suppress
from pathlib import Path

from arm_description.errors import DescriptionError
from arm_description.files.documents import read_bytes
from arm_description.model import Pairs
from arm_description.urdf.elements import Element
from arm_description.urdf.packages import Packages
from arm_description.urdf.reader import MAX_BYTES, Urdf, parse_xml


def find_srdf(urdf: Urdf, packages: Packages) -> Path | None:
    """One near the URDF that is for a robot of its name, and knows none but its links."""
    for folder in packages.folders_near():
        places = (folder, folder / "config", folder / "srdf")
        for path in sorted(each for place in places for each in place.glob("*.[sS][rR][dD][fF]")):
            with suppress(DescriptionError):
                robot = _read(path)
                links = {link for pair in _pairs(robot) for link in pair}
                named = robot.get("name") == urdf.robot.get("name")
                if named and links and links <= urdf.link_elements.keys() and not _is_ours(path):
                    return path
    return None


def disabled_pairs(path: Path) -> Pairs:
    return _pairs(_read(path))


def _is_ours(path: Path) -> bool:
    """One from `arm moveit-config` says only what we knew then, when meshes may have been lost."""
    launch = path.parent.parent / "launch/moveit.launch.py"
    return launch.is_file() and b"arm_bringup" in read_bytes(launch, MAX_BYTES)


def _read(path: Path) -> Element:
    return parse_xml(read_bytes(path, MAX_BYTES), str(path))


def _pairs(robot: Element) -> Pairs:
    entries = robot.iterfind("disable_collisions")
    return frozenset(frozenset((each.get("link1", ""), each.get("link2", ""))) for each in entries)
