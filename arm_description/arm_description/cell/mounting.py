"""What a cell adds to its arm's URDF. So RViz, MoveIt, the plant and the checks all have it."""

import numpy as np

from arm_description.cell.bodies import Body
from arm_description.cell.file import CellSource
from arm_description.cell.model import WORLD
from arm_description.urdf.elements import Element, add, add_origin
from arm_description.urdf.reader import Urdf
from arm_description.urdf.solids import COLOURS, STEEL, Solid, add_shapes, set_inertial, tube


def tool_shapes(source: CellSource, name: str) -> tuple[Body, ...]:
    """In the tip."""
    solids = enumerate(source.file.tools[name].shapes)
    return tuple(source.body(name, s, np.eye(4), "tools", name, "shapes", i) for i, s in solids)


def add_tools(source: CellSource, urdf: Urdf, tip: str) -> None:
    """Give each tool a link at its point. All of them are on the arm at once."""
    for name, tool in source.file.tools.items():
        if urdf.unused(name) != name or name == WORLD:
            raise source.error(
                f"the arm has a '{name}' already; choose another name", "tools", name
            )
        point = source.pose(tool, "tools", name)
        urdf.attach(tip, name, point)
        link, solids = urdf.link_elements[name], []
        for body in tool_shapes(source, name):
            kind, pose = body.shape.kind, np.linalg.inv(point) @ body.pose
            solids.append(Solid("box" if kind == "mesh" else kind, body.shape.size, pose, STEEL))
            for tag in ("visual", "collision"):
                if kind == "mesh":
                    _add_mesh(link, tag, body.shape.mesh, solids[-1])
                else:
                    add_shapes(link, tag, solids[-1:])
        if tool.mass:  # with no shapes, as a rod from the tip to its point
            tip_in_point = -point[:3, 3] @ point[:3, :3]
            rod = tube(tip_in_point, np.array([0.0, 0.0, 1e-6]), 0.01)
            set_inertial(link, solids or [rod], tool.mass)


def _add_mesh(link: Element, tag: str, path: str, around: Solid) -> None:
    element = add(link, tag)
    add_origin(element, around.pose)
    add(add(element, "geometry"), "mesh", filename=f"file://{path}")
    if tag == "visual":
        add(add(element, "material", name=STEEL), "color", rgba=COLOURS[STEEL])
