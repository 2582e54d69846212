"""Giving every link a shape and a mass, where its file does not."""

import numpy as np
from urdf_parser_py import urdf as parsed

from arm_description.estimation.estimates import Estimates
from arm_description.urdf.elements import Element
from arm_description.urdf.packages import Packages
from arm_description.urdf.reader import Urdf
from arm_description.urdf.solids import Solid, add_shapes, set_inertial

DENSITY = 1500.0  # kg/m3, of a hollow casting with a motor in it
LIGHTEST = 1e-4  # kg; anything less is a placeholder


def resolve_meshes(urdf: Urdf, packages: Packages, estimates: Estimates) -> set[str]:
    """Give each mesh its full path, drop those that are missing, and return who lost one."""
    missing: dict[str, str] = {}
    for name, link in urdf.link_elements.items():
        for mesh in link.findall("*/geometry/mesh"):
            if path := packages.resolve(mesh.get("filename", "")):
                mesh.set("filename", f"file://{path}")
            else:
                link.remove(mesh.getparent().getparent())
                missing.setdefault(name, mesh.get("filename"))
    for name in missing:
        example = next(iter(missing.values()))
        estimates.note(f"Meshes of {{}} were not found, such as {example}", name)
    for texture in urdf.robot.findall(".//material/texture[@filename]"):
        if path := packages.resolve(texture.get("filename")):
            texture.set("filename", f"file://{path}")
    return set(missing)


def fill_shapes(urdf: Urdf, solids: dict[str, list[Solid]], bereft: set[str]) -> list[str]:
    """Draw each body that lost a mesh or had no shape. Returns those drawn for collisions."""
    drawn = []
    for name, body in solids.items():
        link, parts = urdf.link_elements[name], urdf.tree.body(name)
        bare = not any(_has_shape(urdf.link_elements[part]) for part in parts)
        if name in bereft or bare:
            missing = [tag for tag in ("visual", "collision") if link.find(tag) is None]
            for tag in missing:
                add_shapes(link, tag, body)
            drawn += [name] * ("collision" in missing)
    return drawn


def fill_masses(
    urdf: Urdf,
    solids: dict[str, list[Solid]],
    stated: dict[str, float],
    bare: set[str],
    estimates: Estimates,
) -> None:
    """Give each moving body a possible inertia.

    `stated` masses, by joint, replace those of the joints' children. `bare` links are known to
    lack a mass, whatever is fixed to them.
    """
    for joint in urdf.tree.joints.values():
        if joint.kind == "fixed":
            continue
        name, link, body = joint.child, urdf.link_elements[joint.child], solids[joint.child]
        parts = [urdf.links[part].inertial for part in urdf.tree.body(name)]
        total = sum(float(part.mass) for part in parts if part)
        if mass := stated.get(joint.name):
            set_inertial(link, body, mass)
        elif total < LIGHTEST or name in bare:
            mass = DENSITY * sum(solid.volume for solid in body)
            set_inertial(link, body, max(float(f"{mass:.3g}"), LIGHTEST))
            estimates.note(
                f"Masses of {{}}: shapes sized from the arm, at {DENSITY:g} kg/m3.", name
            )
        elif parts[0] and float(parts[0].mass) >= LIGHTEST and not _is_possible(parts[0]):
            set_inertial(link, body, float(parts[0].mass), keep_centre=True)
            estimates.note("Inertias of {}, which were zero or impossible: from their size.", name)


def _has_shape(link: Element) -> bool:
    return bool(link.xpath("visual | collision"))


def _is_possible(inertial: parsed.Inertial) -> bool:
    return bool(inertial.inertia and np.linalg.eigvalsh(inertial.inertia.to_matrix())[0] > 0)
