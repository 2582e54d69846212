"""Boxes, cylinders and spheres: their mass properties, and their place in a URDF link."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from lxml import etree

from arm_description.model import Array
from arm_description.poses import pose_from_rpy
from arm_description.urdf.elements import (
    INERTIAS,
    Element,
    add,
    add_origin,
    number,
    numbers,
    origin_of,
)
from arm_description.urdf.meshes import mesh_path, survey

COLOURS = {
    "arm_paint": (0.95, 0.45, 0.08, 1),
    "arm_graphite": (0.24, 0.26, 0.29, 1),
    "arm_steel": (0.76, 0.78, 0.81, 1),
}
PAINT, GRAPHITE, STEEL = COLOURS


@dataclass(frozen=True, eq=False)
class Solid:
    """A shape that fills a box of `size`, centred on `pose`. A cylinder lies along z."""

    kind: Literal["box", "cylinder", "sphere"]
    size: tuple[float, float, float]
    pose: Array
    colour: str = PAINT

    def seen_from(self, frame: Array) -> "Solid":
        """The same solid, given in `frame`."""
        return replace(self, pose=np.linalg.inv(frame) @ self.pose)

    @property
    def volume(self) -> float:
        """In cubic metres."""
        filled = {"box": 1, "cylinder": math.pi / 4, "sphere": math.pi / 6}[self.kind]
        return filled * math.prod(self.size)

    @property
    def covariance(self) -> Array:
        """The mean of `r r^T` over the solid, with r from its centre."""
        divisors = {"box": (12, 12, 12), "cylinder": (16, 16, 12), "sphere": (20, 20, 20)}
        rotation = self.pose[:3, :3]
        return rotation * (np.square(self.size) / divisors[self.kind]) @ rotation.T


def between(start: Array, end: Array, side: Array | None = None) -> Array:
    """The pose midway between two points, with z from one to the other and x towards `side`."""
    z = (end - start) / np.linalg.norm(end - start)
    if side is None or np.linalg.norm(np.cross(z, side)) < 1e-3:
        side = np.eye(3)[np.argmin(np.abs(z).round(6))]
    y = np.cross(z, side) / np.linalg.norm(np.cross(z, side))
    pose = np.eye(4)
    pose[:3] = np.column_stack([np.cross(y, z), y, z, (start + end) / 2])
    return pose


def tube(start: Array, end: Array, radius: float, colour: str = PAINT) -> Solid:
    """A cylinder from one point to another."""
    size = 2 * radius, 2 * radius, math.dist(start, end)
    return Solid("cylinder", size, between(start, end), colour)


def ball(centre: Array, radius: float, colour: str = PAINT) -> Solid:
    """A sphere."""
    pose = np.eye(4)
    pose[:3, 3] = centre
    return Solid("sphere", (2 * radius, 2 * radius, 2 * radius), pose, colour)


def box_around(shape: Element) -> Solid:
    """Of a `<visual>` or a `<collision>` whose mesh is known to be readable, in its link."""
    geometry = shape.find("geometry/*")
    if geometry.tag == "mesh":
        low, high = survey(mesh_path(geometry)).corners * numbers(geometry, "scale", "1 1 1")
    else:
        width = 2 * number(geometry, "radius")
        size = f"{width} {width} {number(geometry, 'length', width)}"
        low, high = np.outer((-0.5, 0.5), numbers(geometry, "size", size))
    x, y, z = np.abs(high - low).clip(1e-4)
    return Solid("box", (x, y, z), origin_of(shape) @ pose_from_rpy((low + high) / 2))


def centre_of(link: Element) -> Array:
    """Of its mass, or else of its shapes. Authors leave the first at zero when they do not care."""
    centre = numbers(link.find("inertial/origin"), "xyz", "0 0 0")
    if centre.any() or not (boxes := list(map(box_around, link.xpath("visual | collision")))):
        return centre
    return np.average([box.pose[:3, 3] for box in boxes], 0, [box.volume for box in boxes])


def add_shapes(link: Element, tag: str, solids: Sequence[Solid]) -> None:
    """Append the solids to a link as `visual` or `collision` elements."""
    for solid in solids:
        element = add(link, tag)
        add_origin(element, solid.pose, decimals=6)
        x, y, z = np.round(solid.size, 6)
        dimensions = {
            "box": {"size": (x, y, z)},
            "cylinder": {"radius": x / 2, "length": z},
            "sphere": {"radius": x / 2},
        }
        add(add(element, "geometry"), solid.kind, **dimensions[solid.kind])
        if tag == "visual":
            add(add(element, "material", name=solid.colour), "color", rgba=COLOURS[solid.colour])


def set_inertial(
    link: Element, solids: Sequence[Solid], mass: float, keep_centre: bool = False
) -> None:
    """Give a link the inertia of `mass` spread evenly through the solids."""
    shares = np.array([solid.volume for solid in solids])
    shares /= shares.sum()
    centres = np.array([solid.pose[:3, 3] for solid in solids])
    centre = shares @ centres
    covariance = sum(
        share * (solid.covariance + np.outer(arm, arm))
        for share, solid, arm in zip(shares, solids, centres - centre, strict=True)
    )
    inertia = mass * (np.trace(covariance) * np.eye(3) - covariance)
    digits = 6 - math.floor(math.log10(inertia.max()))

    if keep_centre and (origin := link.find("inertial/origin[@xyz]")) is not None:
        centre = numbers(origin, "xyz")
    etree.strip_elements(link, "inertial")
    inertial = add(link, "inertial")
    add(inertial, "origin", xyz=centre.round(6))
    add(inertial, "mass", value=mass)
    entries = inertia.round(digits)[np.triu_indices(3)]
    add(inertial, "inertia", **dict(zip(INERTIAS, entries, strict=True)))
