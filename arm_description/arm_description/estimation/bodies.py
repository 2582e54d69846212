"""Giving every link a shape and a mass, where its file does not."""

import numpy as np

from arm_description.errors import DescriptionError
from arm_description.estimation.estimates import Estimates
from arm_description.model import Array
from arm_description.urdf.elements import Element, number
from arm_description.urdf.meshes import in_metres, survey
from arm_description.urdf.packages import Packages
from arm_description.urdf.reader import Urdf
from arm_description.urdf.solids import Solid, add_shapes, box_around, set_inertial

DENSITY = 1500.0  # kg/m3, of a hollow casting with a motor in it
LIGHTEST = 1e-4  # kg; anything less is a placeholder


def resolve_meshes(urdf: Urdf, packages: Packages, estimates: Estimates) -> set[tuple[str, str]]:
    """Give each mesh its full path, or else drop it, and say which link lost what."""
    bereft = set()
    for name, link in urdf.link_elements.items():
        for mesh in link.findall("*/geometry/mesh"):
            shape, uri = mesh.getparent().getparent(), mesh.get("filename")
            try:
                if path := packages.resolve(uri):
                    if survey(path).has_unit and shape.tag == "collision":
                        path = in_metres(path)
                    mesh.set("filename", f"file://{path}")
                    continue
                fate, example = "were not found", uri
            except DescriptionError as error:
                fate, example = "could not be used", str(error)
            link.remove(shape)
            bereft.add((name, shape.tag))
            estimates.lose_mesh(name, fate, example)
    for texture in urdf.robot.findall(".//material/texture[@filename]"):
        if path := packages.resolve(texture.get("filename")):
            texture.set("filename", f"file://{path}")
    return bereft


def fill_shapes(urdf: Urdf, solids: dict[str, list[Solid]], bereft: set[str]) -> list[str]:
    """Draw each body that lost a mesh or had no shape. Returns those drawn for collisions."""
    drawn = []
    for name, body in solids.items():
        link, parts = urdf.link_elements[name], urdf.tree.body(name)
        bare = not any(urdf.link_elements[part].xpath("visual | collision") for part in parts)
        if name in bereft or bare:
            missing = [tag for tag in ("visual", "collision") if link.find(tag) is None]
            for tag in missing:
                add_shapes(link, tag, body)
            drawn += [name] * ("collision" in missing)
    return drawn


def box_in_visuals(urdf: Urdf) -> list[str]:
    """Give boxes to the moving links that can be seen and not hit, and return those links."""
    unsolid = [
        name
        for name, link in urdf.link_elements.items()
        if link.xpath("self::*[visual and not(collision)]") and urdf.tree.chain(name)
    ]
    for link in map(urdf.link_elements.__getitem__, unsolid):
        add_shapes(link, "collision", list(map(box_around, link.findall("visual"))))
    return unsolid


def fill_masses(
    urdf: Urdf,
    solids: dict[str, list[Solid]],
    stated: dict[str, float],
    bare: set[str],
    size: float,
    estimates: Estimates,
) -> None:
    """Give each moving body a possible inertia.

    `stated` masses, by joint, replace those of the joints' children. `bare` links are known to
    lack a mass, whatever is fixed to them. `size` is the arm's.
    """
    for joint in urdf.tree.joints.values():
        if joint.kind == "fixed":
            continue
        name, link, body = joint.child, urdf.link_elements[joint.child], solids[joint.child]
        parts = {part: urdf.link_elements[part] for part in urdf.tree.body(name)}
        total = sum(map(_mass, parts.values()))
        if mass := stated.get(joint.name):
            set_inertial(link, body, mass)
        elif total < LIGHTEST or name in bare:
            mass = DENSITY * sum(solid.volume for solid in body)
            set_inertial(link, body, max(float(f"{mass:.3g}"), LIGHTEST))
            estimates.note("Masses", f"shapes sized from the arm, at {DENSITY:g} kg/m3", name)
        elif _mass(link) >= LIGHTEST and _moments(link)[0] <= 0:
            set_inertial(link, body, _mass(link), keep_centre=True)
            _note_inertia(name, estimates)
        for part, element in parts.items():
            # No mass within the arm's own length could have such an inertia.
            if _moments(element)[-1] > max(_mass(element), LIGHTEST) * size**2:
                set_inertial(element, body, max(_mass(element), 1e-9), keep_centre=True)
                _note_inertia(part, estimates)


def _note_inertia(link: str, estimates: Estimates) -> None:
    estimates.note("Inertias", "from their size", link, which="were zero or impossible")


def _mass(link: Element) -> float:
    return number(link.find("inertial/mass"), "value")


def _moments(link: Element) -> Array:
    """The principal moments of inertia, the least first."""
    inertia = link.find("inertial/inertia")
    matrix = [[number(inertia, "i" + "".join(sorted(a + b))) for a in "xyz"] for b in "xyz"]
    return np.linalg.eigvalsh(matrix).astype(float)
