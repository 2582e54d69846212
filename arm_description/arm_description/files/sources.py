"""From a name or a path to a checked URDF, and the arm file that goes with it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import resources
from pathlib import Path

from arm_description import BUNDLED_CELLS, NAMED_ARMS, REALISTIC
from arm_description.cell.file import CellSource
from arm_description.errors import DescriptionError, suggest
from arm_description.files.arm_file import ArmFile, paths_to_pi
from arm_description.files.documents import (
    Document,
    check_size,
    parse_document,
    read_bytes,
    read_document,
)
from arm_description.model import Array
from arm_description.urdf import xacro_process
from arm_description.urdf.dh import table_to_urdf
from arm_description.urdf.packages import Packages
from arm_description.urdf.reader import MAX_BYTES, Urdf, parse_xml
from arm_description.urdf.srdf import find_srdf


@dataclass(frozen=True)
class Source:
    """An arm as its files give it."""

    name: str
    urdf: Urdf
    document: Document[ArmFile] | None = None
    packages: Packages | None = None  # those around the URDF's file, if it has one
    joint_limits: Path | None = None
    dh_frames: Array | None = None
    bundled: bool = False
    srdf: Path | None = None
    cell: CellSource | None = None  # the one that it stands in

    @cached_property
    def file(self) -> ArmFile:
        """The arm file, or else one that adds nothing."""
        return self.document.value if self.document else ArmFile(urdf="")

    @cached_property
    def mount(self) -> Array | None:
        """The URDF's root in the world, if that is said. A cell's mount carries an arm file's."""
        own = self.file.mount.pose(self.file.units) if self.file.mount else None
        if not (self.cell and self.cell.file.mount):
            return own
        mount = self.cell.pose(self.cell.file.mount, "mount")
        return mount if own is None else mount @ own

    @property
    def floor(self) -> bool:
        stated = self.cell.file.floor if self.cell else None
        return self.file.floor if stated is None else stated


def open_arm(arm: str | Path, args: Mapping[str, str]) -> Source:
    """Read a bundled arm, an arm file, a xacro file or a URDF."""
    if isinstance(arm, str) and (name := arm.lower()) in NAMED_ARMS:
        document = parse_document(bundled_text(name), ArmFile, name=name)
        return replace(_open_arm_file(document, Path(name), args), bundled=True)
    path = Path(arm).expanduser()
    if path.suffix.lower() in (".yaml", ".yml"):
        return _open_arm_file(read_document(path, ArmFile), path, args)
    if path.suffix.lower() in (".urdf", ".xacro", ".xml"):
        urdf, packages = _open_urdf(path, args), Packages(path)
        return Source(urdf.robot.get("name"), urdf, None, packages, srdf=find_srdf(urdf, packages))
    cause = f"'{arm}' is no .urdf, .xacro or .yaml file, and no bundled arm"
    raise DescriptionError(f"{cause}; {suggest(str(arm), NAMED_ARMS + BUNDLED_CELLS)}")


def bundled_text(name: str) -> str:
    """The file of one of the `NAMED_ARMS`."""
    own = (resources.files("arm_description") / "arms" / f"{name}.yaml").read_text("utf-8")
    return f"{bundled_text('industrial6')}\n{own}" if name == REALISTIC else own


def _likelier_unit(angle: float, unit: str) -> str | None:
    """The other unit, if a DH table's constant angle is surely in that."""
    if unit == "rad":
        return "degrees" if abs(angle) > 6.3 else None
    return "radians" if min(abs(abs(angle) - each) for each in (1.5708, 3.1416)) < 0.002 else None


def _open_arm_file(document: Document[ArmFile], path: Path, args: Mapping[str, str]) -> Source:
    file = document.value
    if file.units.angle != "rad" and (place := next(paths_to_pi(file), None)):
        raise document.error("an angle with pi needs `units: {angle: rad}`", *place)
    doubts = []
    for index, row in enumerate(file.dh.rows if file.dh else ()):
        for key, angle in (("alpha", row.alpha), ("offset", row.offset)):
            if unit := _likelier_unit(angle, file.units.angle):
                line = document.place("dh", "rows", index, key)
                slip = f"{line}: {key}: {angle:g} looks like {unit}"
                doubts.append(f"{slip}, but the file's unit is {file.units.angle}")
                if (key, unit) != ("offset", "radians"):  # which a calibration may well give
                    raise DescriptionError(doubts[-1])

    def locate(key: str, uri: str) -> Path:
        if found := Packages(path).resolve(uri, guess=False):
            return found
        raise document.error(f"{key}: there is no file '{uri}'", key)

    limits = locate("joint_limits", file.joint_limits) if file.joint_limits else None
    srdf = locate("srdf", file.srdf) if file.srdf and file.srdf.lower() != "false" else None
    if file.dh:
        _refuse_args(document.name, {**file.args, **args})
        name = file.name or path.stem
        robot, frames = table_to_urdf(name, file.dh, file.units)
        urdf = Urdf(robot, document.name)
        urdf.doubts += doubts
        return Source(name, urdf, document, None, limits, frames, srdf=srdf)
    target = locate("urdf", file.urdf or "")
    urdf = _open_urdf(target, {**file.args, **args})
    packages = Packages(target)
    if file.srdf is None:
        srdf = find_srdf(urdf, packages)
    urdf.robot.set("name", name := file.name or urdf.robot.get("name"))
    return Source(name, urdf, document, packages, limits, srdf=srdf)


def _open_urdf(path: Path, args: Mapping[str, str]) -> Urdf:
    robot = parse_xml(read_bytes(path, MAX_BYTES), str(path))
    is_xacro = path.suffix.lower() == ".xacro" or robot.xpath("//*[starts-with(name(), 'xacro:')]")
    if undeclared := [each for each in robot.iter() if each.tag.startswith("xacro:")]:
        declaration = 'xmlns:xacro="http://www.ros.org/wiki/xacro"'
        raise DescriptionError(
            f"{path}:{undeclared[0].sourceline}: xacro's tags need {declaration} in <robot>"
        )
    if is_xacro:
        content = xacro_process.expand(path, args)
        check_size(f"{path}, once expanded", len(content), MAX_BYTES)
        robot = parse_xml(content, f"{path}, once expanded")
    else:
        _refuse_args(str(path), args)
    robot.set("name", robot.get("name") or path.stem)
    return Urdf(robot, str(path), has_lines=not is_xacro)


def _refuse_args(source: str, args: Mapping[str, str]) -> None:
    if args:
        raise DescriptionError(f"{source}: only a xacro file takes arguments ({', '.join(args)})")
