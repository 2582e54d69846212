"""A URDF's collision elements as Coal's geometries."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pinocchio as pin
from lxml import etree

from arm_description.model import ArmModel, Array
from arm_description.urdf.elements import Element, numbers, origin_of
from arm_description.urdf.meshes import mesh_path, read_mesh

# With NumPy 1.26, pip has only Pinocchio 2.7, where Coal still has its old name.
coal: Any = getattr(pin, "coal", None) or pin.hppfcl
Transform = getattr(coal, "Transform3s", None) or coal.Transform3f
Geometry = Any

SAMPLES = 100  # random poses
ALWAYS = 95  # links that touch in this many of them are built to overlap
_PRIMITIVES = {"box": ["size"], "cylinder": ["radius", "length"], "sphere": ["radius"]}


def transform_of(pose: Array) -> Any:
    return Transform(pose[:3, :3].copy(), pose[:3, 3].copy())


def floor_geometry() -> Geometry:
    return coal.Halfspace(np.array([0.0, 0.0, 1.0]), 0.0)


def geometries(model: ArmModel, estimated: bool = False) -> Iterator[tuple[str, Geometry, Array]]:
    """The real shapes, or else the estimated ones: each with its link, and its pose in that."""
    links = {link.get("name"): link for link in etree.fromstring(model.urdf).findall("link")}
    for name in model.links:
        if (name in model.estimated_shapes) == estimated:
            for element in links[name].findall("collision"):
                yield name, _geometry(element.find("geometry/*")), origin_of(element)


def _geometry(shape: Element) -> Geometry:
    if shape.tag in _PRIMITIVES:
        sizes = [size for name in _PRIMITIVES[shape.tag] for size in numbers(shape, name)]
        return getattr(coal, shape.tag.capitalize())(*sizes)
    path = mesh_path(shape)
    return _mesh(etree.tostring(shape, with_tail=False), path.exists() and path.stat().st_mtime_ns)


@lru_cache(maxsize=64)
def _mesh(element: bytes, _changed: int) -> Geometry:
    mesh, vertices = coal.BVHModelOBBRSS(), 0
    mesh.beginModel(0, 0)
    for part in read_mesh(etree.fromstring(element)):
        mesh.addVertices(np.array(part.vertices))
        mesh.addTriangles(np.array(part.faces) + vertices)
        vertices += len(part.vertices)
    mesh.endModel()
    return mesh
