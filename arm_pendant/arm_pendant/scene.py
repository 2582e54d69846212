"""What a page needs once: the arm's joints, and its links as triangles."""

import logging
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import trimesh
from lxml import etree

from arm_analysis.report.page import packed
from arm_description.errors import ArmError
from arm_description.files.documents import MAX_BYTES
from arm_description.urdf.elements import Element, numbers, origin_of
from arm_description.urdf.meshes import mesh_path, read_mesh
from arm_kinematics.tree import link_poses
from arm_pendant.display import Display, matrix

MAX_MESH_BYTES = 50_000_000
_GREY = (0.72, 0.74, 0.78)
_CREASE = math.radians(35)  # a sharper edge is drawn as one


def describe_scene(display: Display) -> dict[str, Any]:
    model, robot = display.model, etree.fromstring(display.model.urdf.encode())
    palette = {
        each.get("name"): numbers(each.find("color"), "rgba")[:3].tolist()
        for each in robot.xpath(".//material[color]")
    }
    at_home = link_poses(model, model.positions(model.home))
    shapes, corners = [], [np.array([pose[:3, 3] for pose in at_home.values()])]
    for link in robot.findall("link"):
        for mesh, colour in _shapes(link, palette):
            mesh = trimesh.graph.smooth_shade(mesh, _CREASE, facet_minarea=None)
            corners.append(trimesh.transform_points(mesh.bounds, at_home[link.get("name")]))
            vertices = np.hstack([mesh.vertices, mesh.vertex_normals])[mesh.faces]
            index = model.links.index(link.get("name"))
            shapes.append({"link": index, "colour": colour, "vertices": packed(vertices)})
    joints = [
        {
            "name": name,
            "unit": " mm" if sliding else "°",
            "range": [low, high] if math.isfinite(high - low) else None,
            "link": model.links.index(model.joint(name).child),
        }
        for name, sliding, low, high in zip(
            model.joint_names,
            model.prismatic,
            model.lower / display.units,
            model.upper / display.units,
            strict=True,
        )
    ]
    points = np.vstack(corners)
    return {
        "name": model.name,
        "joints": joints,
        "base": model.base,
        "tip": model.tip,
        "tipLink": model.links.index(model.tip),
        "floor": matrix(at_home[model.root]),
        "bounds": [points.min(0).tolist(), points.max(0).tolist()],
        "gripper": model.gripper is not None,
        "positionOnly": bool(display.planner.kinematics.position_only),
        "maxUpload": MAX_BYTES,
        "shapes": shapes,
    }


def _shapes(link: Element, palette: dict[str, Any]) -> Iterator[tuple[trimesh.Trimesh, Any]]:
    """A link's visual shapes in its frame, or else those for collisions."""
    for element in link.findall("visual") or link.findall("collision"):
        pose, material = origin_of(element), element.find("material")
        colour = None if material is None else palette.get(material.get("name"))
        if material is not None and material.find("color") is not None:
            colour = numbers(material.find("color"), "rgba")[:3].tolist()
        for mesh in _meshes(element.find("geometry/*")):
            yield mesh.apply_transform(pose), _own_colour(mesh) or colour or _GREY


def _meshes(shape: Element) -> list[trimesh.Trimesh]:
    if shape.tag == "box":
        return [trimesh.creation.box(numbers(shape, "size"))]
    if shape.tag == "cylinder":
        radius, length = float(shape.get("radius")), float(shape.get("length"))
        return [trimesh.creation.cylinder(radius, length, sections=32)]
    if shape.tag == "sphere":
        return [trimesh.creation.icosphere(2, float(shape.get("radius")))]
    try:
        if mesh_path(shape).stat().st_size > MAX_MESH_BYTES:
            raise ArmError(f"{mesh_path(shape)} is over {MAX_MESH_BYTES // 10**6} MB")
        return read_mesh(shape)
    except (ArmError, OSError) as error:
        logging.getLogger(__name__).warning("the pendant cannot draw a mesh: %s", error)
        return []


def _own_colour(mesh: trimesh.Trimesh) -> list[float] | None:
    """As in RViz, a mesh's own material comes before the URDF's."""
    material = getattr(mesh.visual, "material", None)
    return None if material is None else (material.main_color[:3] / 255).tolist()
