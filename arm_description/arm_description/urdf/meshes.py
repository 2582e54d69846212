"""The one reader of mesh files, so that a mesh is checked at the size at which it is drawn."""

from pathlib import Path
from typing import Any

import trimesh

from arm_description.errors import DescriptionError
from arm_description.urdf.elements import Element, numbers


def mesh_path(mesh: Element) -> Path:
    return Path(mesh.get("filename").removeprefix("file://"))


def read_mesh(mesh: Element) -> list[trimesh.Trimesh]:
    """The parts of a loaded arm's `<mesh>`, in metres and scaled as it says."""
    path, scale = mesh_path(mesh), numbers(mesh, "scale", "1 1 1")
    try:
        found = _load(path)
    except Exception as error:  # each format's reader raises its own
        raise DescriptionError(f"{path}: the mesh cannot be read: {error}") from None
    parts = [part for part in found if isinstance(part, trimesh.Trimesh) and len(part.faces)]
    if not parts:
        raise DescriptionError(f"{path}: the mesh has no faces")
    return [(p.convert_units("meters") if p.units else p).apply_scale(scale) for p in parts]


def _load(path: Path) -> list[Any]:
    if path.suffix[1:].lower() in trimesh.available_formats():
        return trimesh.load(path, force="scene").dump()  # type: ignore[attr-defined]
    import pinocchio as pin  # for its Assimp, which also knows the likes of .3ds and .x3d

    mesh = (getattr(pin, "coal", None) or pin.hppfcl).MeshLoader().load(str(path))
    faces = [[mesh.tri_indices(i)[k] for k in range(3)] for i in range(mesh.num_tris)]
    return [trimesh.Trimesh(mesh.vertices(), faces)]
