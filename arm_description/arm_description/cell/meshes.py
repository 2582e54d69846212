"""A cell's meshes. Each is converted once, so that every reader gets the same triangles."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from arm_description.cell.bodies import Shape
from arm_description.errors import DescriptionError
from arm_description.files.documents import check_size
from arm_description.files.folders import cache_folder
from arm_description.files.saving import replacing
from arm_description.model import Array
from arm_description.urdf.meshes import in_cache, read_triangles

MAX_BYTES = 200_000_000
MAX_TRIANGLES = 2_000_000
_FLAT = 1e-6  # m: the size given to a mesh with no thickness
_STL_HEADER = 84  # bytes
_STL_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def import_mesh(path: Path, unit: float | None, usual: float, scale: float) -> tuple[Shape, Array]:
    """The shape in a file, and where its centre is from the file's origin.

    Its numbers are in `unit` metres if that is given, or as the file says, or else in `usual`.
    """
    kept = in_cache(path, ".json", unit, usual, scale)
    with suppress(OSError, ValueError):
        stl, size, centre = json.loads(kept.read_bytes())
        if Path(stl).exists():
            return Shape("mesh", tuple(size), stl), np.array(centre)
    check_size(str(path), path.stat().st_size, MAX_BYTES)
    triangles, own = read_triangles(path)
    shape, centre = store_mesh(triangles * (scale * (unit or own or usual)), str(path))
    with replacing(kept) as file:
        json.dump([shape.mesh, shape.size, centre.tolist()], file)
    return shape, centre


def store_mesh(triangles: Array, name: str) -> tuple[Shape, Array]:
    """As `import_mesh`, for (N, 3, 3) corners in metres, which errors call `name`."""
    if not 0 < len(triangles) <= MAX_TRIANGLES or not np.isfinite(triangles).all():
        cause = f"a mesh has 1 to {MAX_TRIANGLES:,} finite triangles, not {len(triangles):,}"
        raise DescriptionError(f"{name}: {cause}")
    low, high = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    faces = np.zeros(len(triangles), _STL_FACE)
    faces["corners"] = triangles - (low + high) / 2
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    faces["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)
    content = len(faces).to_bytes(4, "little").rjust(_STL_HEADER, b"\0") + faces.tobytes()
    stl = cache_folder() / "meshes" / f"{hashlib.sha256(content).hexdigest()[:24]}.stl"
    try:
        if not stl.exists():
            stl.parent.mkdir(parents=True, exist_ok=True)
            with replacing(stl) as file:
                file.buffer.write(content)
    except OSError as error:
        raise DescriptionError(
            f"{name}: cannot be kept in {stl.parent}: {error.strerror}"
        ) from None
    x, y, z = (high - low).clip(_FLAT).tolist()
    return Shape("mesh", (x, y, z), str(stl)), (low + high) / 2


def is_stored(path: Path) -> bool:
    """Whether it is a file that `store_mesh` wrote."""
    return path.parent == cache_folder() / "meshes" and path.suffix == ".stl" and path.is_file()


def triangles_of(shape: Shape) -> Array:
    """(N, 3, 3): the corners of a mesh's triangles, in metres from its centre."""
    try:
        faces = np.fromfile(shape.mesh, _STL_FACE, offset=_STL_HEADER)
    except OSError as error:
        raise DescriptionError(f"{shape.mesh}: {error.strerror}") from None
    return faces["corners"] * np.array(shape.scale)


def encloses(shape: Shape, point: Array) -> bool:
    """Whether a closed mesh goes right round a point, by the solid angle that it subtends."""
    a, b, c = (triangles_of(shape) - point).transpose(1, 0, 2)
    i, j, k = (np.linalg.norm(each, axis=1) for each in (a, b, c))
    below = i * j * k + (a * b).sum(1) * k + (b * c).sum(1) * i + (c * a).sum(1) * j
    windings = np.arctan2((a * np.cross(b, c)).sum(1), below).sum() / (2 * np.pi)
    return bool(abs(abs(windings) - 1) < 0.01)
