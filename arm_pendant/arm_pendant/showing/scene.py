"""What a page needs once: the arm's joints and its links' shapes. Meshes are fetched apart."""

import math
import re
import struct
import threading
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from lxml import etree

from arm_description import NAMED_ARMS
from arm_description.cell.bodies import Shape
from arm_description.errors import ArmError
from arm_description.files.documents import MAX_BYTES
from arm_description.urdf.elements import Element, numbers, origin_of
from arm_pendant.showing.display import Display, matrix

MAX_MESH_BYTES = 50_000_000
_GREY = (0.72, 0.74, 0.78)


class Scene:
    def __init__(self, display: Display) -> None:
        self._sources: list[Element | Shape] = []  # a link's mesh, or a cell's
        self._meshes: dict[int, bytes] = {}
        self._reading = threading.Lock()  # one at a time, as reading takes much memory
        model, source = display.model, display.planner.state.cell.arm_file
        ranges = zip(model.lower / display.units, model.upper / display.units, strict=True)
        joints = [
            {
                "name": name,
                "label": label,
                "unit": "mm" if sliding else "°",
                "range": [low, high] if math.isfinite(high - low) else None,
                "link": model.links.index(model.joint(name).child),
            }
            for name, label, sliding, (low, high) in zip(
                model.joint_names, labels(model.joint_names), model.prismatic, ranges, strict=True
            )
        ]
        self.description = {
            # realistic6's model is named industrial6, so that it takes that arm's programs.
            "name": source if source in NAMED_ARMS else model.name,
            "joints": joints,
            "links": model.links,
            "tipLink": model.links.index(model.tip),
            "floor": matrix(display.planner.frame_pose(model.root)),
            "hasFloor": model.floor,
            "reach": display.planner.kinematics.reach,
            "gripper": model.gripper is not None,
            "positionOnly": bool(display.planner.kinematics.position_only),
            "doubts": model.doubts,
            "maxUpload": MAX_BYTES,
            "shapes": self._shapes(etree.fromstring(model.urdf.encode()), model.links),
        }

    def mesh(self, number: int) -> bytes:
        """For each part: its counts of vertices and faces, its colour or NaN, and then those."""
        if number >= len(self._sources):
            raise ArmError(f"there is no mesh {number}")
        with self._reading:
            if number not in self._meshes:
                source = self._sources[number]
                parts = _of_cell(source) if isinstance(source, Shape) else _of_link(source)
                self._meshes[number] = _packed(parts)
            return self._meshes[number]

    def number_of(self, shape: Shape) -> int:
        """By which a page fetches a mesh of the cell."""
        if shape not in self._sources:
            self._sources.append(shape)
        return self._sources.index(shape)

    def _shapes(self, robot: Element, links: Sequence[str]) -> list[dict[str, Any]]:
        """Each link's visual shapes, or else those for collisions."""
        palette = {each.get("name"): _colour(each) for each in robot.xpath(".//material[color]")}
        shapes = []
        for link in robot.findall("link"):
            for element in link.findall("visual") or link.findall("collision"):
                material, colour = element.find("material"), None
                if material is not None:
                    own = material.find("color") is not None
                    colour = _colour(material) if own else palette.get(material.get("name"))
                shapes.append(
                    self._geometry(element.find("geometry/*"))
                    | {
                        "link": links.index(link.get("name")),
                        "pose": matrix(origin_of(element)),
                        "colour": colour or _GREY,
                    }
                )
        return shapes

    def _geometry(self, shape: Element) -> dict[str, Any]:
        if shape.tag == "mesh":
            self._sources.append(shape)
            return {"kind": "mesh", "number": len(self._sources) - 1}
        if shape.tag == "box":
            return {"kind": "box", "size": numbers(shape, "size").tolist()}
        width = 2 * float(shape.get("radius"))
        return {"kind": shape.tag, "size": [width, width, float(shape.get("length", width))]}


def labels(names: Sequence[str]) -> list[str]:
    """The names without the words that they all begin or end with, as far as a word is left."""
    words = [re.split(r"(?<=[_/-])", name) for name in names]
    while len(words) > 1 and len({each[0] for each in words}) == 1:
        if not all(len(each) > 1 and each[1][:1].isalpha() for each in words):
            break
        words = [each[1:] for each in words]
    if len(words) > 1 and len({each[-1] for each in words}) == 1 and min(map(len, words)) > 1:
        words = [[*each[:-2], each[-2][:-1]] for each in words]
    short = ["".join(each) for each in words]
    return short if all(short) and len(set(short)) == len(names) else list(names)


def _colour(material: Element) -> list[float]:
    return numbers(material.find("color"), "rgba")[:3].tolist()


def _of_link(shape: Element) -> Iterable[Any]:
    from arm_description.urdf.meshes import mesh_path, read_for_drawing  # slow to import

    path = mesh_path(shape)
    if path.is_file() and path.stat().st_size > MAX_MESH_BYTES:
        raise ArmError(f"{path} is over {MAX_MESH_BYTES // 10**6} MB")
    return read_for_drawing(shape)


def _of_cell(shape: Shape) -> Iterable[Any]:
    from arm_description.cell.meshes import triangles_of  # slow to import

    corners = triangles_of(shape).reshape(-1, 3)
    return [(corners, np.arange(len(corners)).reshape(-1, 3), None)]


def _packed(parts: Iterable[Any]) -> bytes:
    pieces: list[Any] = []
    for vertices, faces, colour in parts:
        paint = [math.nan] * 3 if colour is None else colour
        pieces.append(struct.pack("<2I3f", len(vertices), len(faces), *paint))
        pieces += np.ascontiguousarray(vertices, "<f4"), np.ascontiguousarray(faces, "<u4")
    return b"".join(pieces)
