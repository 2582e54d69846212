"""Rigid things that an arm can run into: their shapes, and where they are."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from arm_description.model import Array

Triple = tuple[float, float, float]
ShapeKind = Literal["box", "cylinder", "sphere", "mesh"]
SHAPE_KINDS = get_args(ShapeKind)


class Shape(NamedTuple):
    """It fills a box of `size` metres, centred on its origin. A cylinder lies along z.

    A mesh is a surface, so a hollow one stays hollow. `mesh` is a binary STL file in metres, and
    `scale` stretches that to `size`.
    """

    kind: ShapeKind
    size: Triple
    mesh: str = ""
    scale: Triple = (1.0, 1.0, 1.0)

    @property
    def radius(self) -> float:
        """Of a sphere about its origin that holds it."""
        x, y, z = self.size
        return float(x * x + y * y + z * z) ** 0.5 / 2

    def shrunk(self, depth: float) -> "Shape":
        """With each face of its box moved in by `depth`, but by no more than a quarter."""
        x, y, z = (max(edge - 2 * depth, edge / 2) for edge in self.size)
        if self.kind != "mesh":
            return self._replace(size=(x, y, z))
        i, j, k = (np.multiply(self.scale, (x, y, z)) / self.size).tolist()
        return self._replace(size=(x, y, z), scale=(i, j, k))

    def extent(self, pose: Array, direction: Array) -> float:
        """How far it goes from its origin along a unit vector. For a mesh, that is its box's."""
        x, y, z = np.abs(direction @ pose[:3, :3]) * self.size / 2
        if self.kind == "sphere":
            return self.size[0] / 2
        return float(z + (np.hypot(x, y) if self.kind == "cylinder" else x + y))


@dataclass(frozen=True, eq=False)
class Body:
    """A shape whose centre is at `pose`: in the world, or in the arm's tip if it is `held`."""

    name: str
    shape: Shape
    pose: Array
    held: bool = False
