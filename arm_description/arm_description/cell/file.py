"""A cell's file: telling it from an arm's, and its numbers in SI units."""

from importlib import resources
from pathlib import Path

import numpy as np

from arm_description import BUNDLED_CELLS, NAMED_ARMS
from arm_description.cell import schema
from arm_description.cell.bodies import Body, Shape
from arm_description.cell.meshes import import_mesh
from arm_description.errors import DescriptionError
from arm_description.files.documents import MAX_BYTES, decoded, fold_key, parse_document, read_bytes
from arm_description.files.units import METRES
from arm_description.files.yaml_tree import parse_yaml
from arm_description.model import Array
from arm_description.poses import PoseError, pose_from_points, pose_from_rpy
from arm_description.urdf.packages import Packages

LARGEST = 100.0  # m, of any size or distance
SMALLEST = 1e-5  # m, of any size
_SMALLEST_MESH = 0.005  # m, of one that is given no unit
_OWN_KEYS = {"arm", "tools", "frames", "obstacles", "parts", "conveyors", "signals"}


class CellSource:
    """A well-formed file. `name` is its path, from which the paths in it are found."""

    def __init__(self, text: str | bytes, name: str) -> None:
        self.document = parse_document(text, schema.CellFile, name=name)
        self.file, self.error = self.document.value, self.document.error
        self.name = name
        self.text = text if isinstance(text, str) else decoded(text)

    @property
    def arm(self) -> str | Path:
        """As `open_arm` takes it."""
        name = self.file.arm
        if name.lower() in NAMED_ARMS or not Path(name).suffix:
            return name
        return self._locate(name, "arm")

    @property
    def in_arm(self) -> dict[tuple[str, ...], object]:
        """What goes into the arm's model, by its place in the file."""
        file = self.file
        tools: dict[tuple[str, ...], object] = {
            ("tools", n): (t.mass, t.shapes) for n, t in file.tools.items() if t.mass or t.shapes
        }
        units = file.units if file.mount or file.truth or tools else None
        return {
            ("mount",): file.mount,
            ("floor",): file.floor,
            ("truth",): file.truth,
            **tools,
            ("units",): units,
        }

    def metres(self, lengths: object, *address: str | int) -> Array:
        values = np.multiply(np.asarray(lengths, float), self.file.units.metres)
        if np.abs(values).max() > LARGEST:
            cause = f"{np.abs(values).max():g} m is past the limit of {LARGEST:g} m"
            raise self.error(f"{cause}; the file's unit is {self.file.units.length}", *address)
        return values

    def pose(self, placed: schema.Placed, *address: str | int) -> Array:
        angles = np.multiply(placed.rpy, self.file.units.radians)
        return pose_from_rpy(self.metres(placed.xyz, *address, "xyz"), angles)

    def frame_pose(self, name: str) -> Array:
        """A frame's pose in the one that it is given in."""
        given, at = self.file.frames[name], ("frames", name)
        if given.origin is None:
            return self.pose(given, *at)
        try:
            return pose_from_points(*self.metres([given.origin, given.x, given.y], *at))
        except PoseError as error:
            raise self.error(str(error), *at) from None

    def body(self, name: str, solid: schema.Solid, frame: Array, *address: str | int) -> Body:
        """The solid, placed in `frame`."""
        pose = frame @ self.pose(solid, *address)
        if solid.mesh is not None:
            shape, centre = self._mesh(solid, solid.mesh, *address, "mesh")
            return Body(name, shape, pose @ pose_from_rpy(centre))
        radius, length = solid.cylinder or (solid.sphere or 0.0, 2 * (solid.sphere or 0.0))
        x, y, z = self.metres(solid.box or (2 * radius, 2 * radius, length), *address).tolist()
        if min(x, y, z) < SMALLEST:
            raise self.error(f"{name} is thinner than the limit of {1e3 * SMALLEST:g} mm", *address)
        if solid.box:
            return Body(name, Shape("box", (x, y, z)), pose)
        return Body(name, Shape("cylinder" if solid.cylinder else "sphere", (x, y, z)), pose)

    def _mesh(self, solid: schema.Solid, uri: str, *address: str | int) -> tuple[Shape, Array]:
        path, stated = self._locate(uri, *address), solid.unit and METRES[solid.unit]
        try:
            shape, centre = import_mesh(path, stated, self.file.units.metres, solid.scale)
        except DescriptionError as error:
            raise self.error(str(error), *address) from None
        if not (SMALLEST if stated else _SMALLEST_MESH) <= max(shape.size) <= LARGEST:
            size = max(shape.size)
            across = (
                f"{size:.4g} m, past the limit of {LARGEST:g} m"
                if size > 1
                else f"only {1000 * size:.3g} mm"
            )
            cause = f"{uri} would measure {across}; state the unit of its numbers"
            raise self.error(f"{cause}, like `unit: {'mm' if size > 1 else 'm'}`", *address)
        return shape, centre

    def _locate(self, uri: str, *address: str | int) -> Path:
        if found := Packages(Path(self.name)).resolve(uri, guess=False):
            return found
        raise self.error(f"there is no file '{uri}'", *address)


def arm_file(arm: str | Path) -> str:
    """One spelling for an arm's name or path."""
    return (
        str(arm).lower()
        if str(arm).lower() in NAMED_ARMS
        else str(Path(arm).expanduser().resolve())
    )


def open_cell(name: str | Path) -> CellSource | None:
    """A bundled cell or a cell's file. None for anything else, which may be an arm."""
    if isinstance(name, str) and (bundled := name.lower()) in BUNDLED_CELLS:
        folder = resources.files("arm_description") / "cell" / "bundled"
        return CellSource((folder / f"{bundled}.yaml").read_bytes(), bundled)
    path = Path(name).expanduser()
    if path.suffix.lower() not in (".yaml", ".yml"):
        return None
    content = read_bytes(path, MAX_BYTES)
    try:
        keys = set(map(fold_key, parse_yaml(content, str(path)).value))
    except DescriptionError:
        return None  # which reading it as an arm's file explains just as well
    if keys & {"dh", "urdf"} or not keys & _OWN_KEYS:
        return None
    return CellSource(content, str(path))
