"""The one reader of mesh files, so that a mesh is checked at the size at which it is drawn."""

import hashlib
import json
import re
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from arm_description.errors import DescriptionError
from arm_description.files.folders import cache_folder
from arm_description.files.saving import replacing
from arm_description.model import Array
from arm_description.urdf.elements import Element, numbers

if TYPE_CHECKING:
    import trimesh


class Survey(NamedTuple):
    """What loading an arm needs to know of a mesh file."""

    corners: list[list[float]]  # the lowest and the highest, in metres
    has_unit: bool  # the file states one other than the metre


def mesh_path(mesh: Element) -> Path:
    return Path(mesh.get("filename").removeprefix("file://"))


def read_mesh(mesh: Element) -> list["trimesh.Trimesh"]:
    """The parts of a loaded arm's `<mesh>`, in metres and scaled as it says."""
    return [part.apply_scale(numbers(mesh, "scale", "1 1 1")) for part in _read(mesh_path(mesh))[0]]


def read_for_drawing(mesh: Element) -> list[tuple[Any, Any, Any]]:
    """Each part's vertices, faces, and RGB colour or None, at the size that `read_mesh` gives.

    Binary STL, in which CAD exports its finest meshes, takes far less memory this way.
    """
    from trimesh.exchange.stl import HeaderError, load_stl_binary

    path = mesh_path(mesh)
    if path.suffix.lower() == ".stl":
        with suppress(OSError, HeaderError, KeyError), path.open("rb") as file:
            found = load_stl_binary(file)
            scale = numbers(mesh, "scale", "1 1 1").astype("f4")
            return [(found["vertices"] * scale, found["faces"], None)]
    parts = [(part, getattr(part.visual, "material", None)) for part in read_mesh(mesh)]
    return [(p.vertices, p.faces, paint and paint.main_color[:3] / 255) for p, paint in parts]


def survey(path: Path) -> Survey:
    """It is kept in the cache, as every node loads the arm and few need its triangles."""
    kept = in_cache(path, ".json")
    with suppress(OSError, ValueError):
        return Survey(*json.loads(kept.read_bytes()))
    parts, has_unit = _read(path, merge=False)
    corners = np.vstack([(part.vertices.min(axis=0), part.vertices.max(axis=0)) for part in parts])
    found = Survey([corners.min(axis=0).tolist(), corners.max(axis=0).tolist()], has_unit)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        with replacing(kept) as file:
            json.dump(found, file)
    return found


def in_metres(path: Path) -> Path:
    """A copy in the cache, for MoveIt. It passes over a COLLADA file's unit, which RViz honours."""
    copy = in_cache(path, ".stl")
    with suppress(OSError):
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            with replacing(copy) as file:
                first, *others = _read(path)[0]
                file.buffer.write(sum(others, first).export(file_type="stl"))  # type: ignore[arg-type]
        return copy
    return path


def read_triangles(path: Path) -> tuple[Array, float | None]:
    """(N, 3, 3) corners in the file's own numbers, and the metres in its unit if it has one."""
    parts = _parts(path, merge=False)
    unit = None
    if parts[0].units:
        from trimesh.units import unit_conversion

        unit = unit_conversion(parts[0].units, "meters")
    return np.concatenate([part.triangles for part in parts]), unit


def in_cache(path: Path, suffix: str, *settings: object) -> Path:
    """A name for what is made from a file, which changes when the file does."""
    stat = path.stat()
    marks = path, stat.st_size, stat.st_mtime_ns, *settings
    digest = hashlib.sha256(ascii(marks).encode()).hexdigest()
    return cache_folder() / "meshes" / (digest[:24] + suffix)


def _read(path: Path, merge: bool = True) -> tuple[list["trimesh.Trimesh"], bool]:
    """The parts in metres, and whether they were in another unit."""
    parts = _parts(path, merge)
    before = parts[0].scale
    parts = [part.convert_units("meters") if part.units else part for part in parts]
    return parts, not np.isclose(parts[0].scale, before, atol=0)


def _parts(path: Path, merge: bool) -> list[Any]:
    parts: list[Any] = []
    # Assimp, which ROS uses, knows more formats and forgives more. It is slow to get faces from.
    for load in (partial(_by_trimesh, merge=merge), _by_assimp):
        with suppress(Exception):  # each format's reader raises its own, in its own words
            parts = parts or [part for part in load(path) if len(getattr(part, "faces", ()))]
    if not parts or not all(np.isfinite(part.vertices).all() for part in parts):
        raise DescriptionError(f"{path}: {_why_unreadable(path)}")
    return parts


def _by_trimesh(path: Path, merge: bool) -> list[Any]:
    import trimesh  # slow to import, and many arms have no mesh

    return trimesh.load(path, force="scene", process=merge).dump()  # type: ignore[attr-defined]


def _by_assimp(path: Path) -> list[Any]:
    import trimesh

    from arm_description.urdf.geometry import coal

    mesh = coal.MeshLoader().load(str(path))
    faces = [[mesh.tri_indices(i)[k] for k in range(3)] for i in range(mesh.num_tris)]
    part = trimesh.Trimesh(mesh.vertices(), faces)
    if unit := re.search(rb"<unit[^>]* meter=.([-+.\deE]+)", path.read_bytes()):  # Coal drops it
        part.units = f"{float(unit[1])} * meters"
    return [part]


def _why_unreadable(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        if file.read(23) == b"version https://git-lfs":
            return "it is only a pointer to a mesh; run `git lfs pull`"
    if path.suffix.lower() in (".step", ".stp") and not find_spec("cascadio"):
        return "STEP files need the step extra: pip install cascadio"
    return "no triangles can be read from it"
