"""Loading an arm: read it, find its parts, and estimate what its files leave out."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from lxml import etree

from arm_description.as_built import as_built
from arm_description.cell.file import arm_file, open_cell
from arm_description.cell.model import WORLD, Cell
from arm_description.cell.mounting import add_tools
from arm_description.cell.reading import read_cell
from arm_description.errors import DescriptionError, suggest
from arm_description.estimation import bodies, doubts, limits
from arm_description.estimation.coupling import coupling_matrix, doubt_motor_speeds
from arm_description.estimation.drives import size_axes, with_axes
from arm_description.estimation.estimates import Estimates
from arm_description.estimation.gripper import describe_gripper
from arm_description.estimation.home import choose_home
from arm_description.estimation.limits import Stated
from arm_description.estimation.shapes import estimate_shapes, reach
from arm_description.estimation.tip import arm_joints, end_of_arm, find_tip
from arm_description.files.sources import Source, open_arm
from arm_description.files.units import PoseTolerance
from arm_description.model import ArmModel, Array, Pairs, Tolerance
from arm_description.tree import Tree, tool_axis
from arm_description.urdf.elements import numbers, to_text, update
from arm_description.urdf.prefix import with_prefix
from arm_description.urdf.reader import Urdf
from arm_description.urdf.srdf import disabled_pairs

logger = logging.getLogger("arm_description")

_AXES = {
    sign + name: (sense * (name == "x"), sense * (name == "y"), sense * (name == "z"))
    for sign, sense in (("", 1.0), ("-", -1.0))
    for name in "xyz"
}


def load_arm(
    arm: str | Path,
    *,
    base: str | None = None,
    tip: str | None = None,
    prefix: str = "",
    args: Mapping[str, str] | None = None,
) -> ArmModel:
    """Load a bundled arm by name, or a `.urdf`, `.xacro` or arm `.yaml` file.

    `base` is the link that poses are given in: the root, or any link fixed to it. `tip` is the
    link that they are poses of. `prefix` renames every link and joint, and `args` go to xacro.
    The model has its `estimates` and its `doubts`. One line for the former is logged as a warning,
    and each of the latter. Of a cell, it is the arm on its mount and with its tools.
    """
    return load_cell(arm, base=base, tip=tip, prefix=prefix, args=args).arm


def load_cell(
    path: str | Path,
    *,
    base: str | None = None,
    tip: str | None = None,
    prefix: str = "",
    args: Mapping[str, str] | None = None,
) -> Cell:
    """Load a cell's file or a bundled cell; or any arm, as a cell with nothing else in it.

    The options are those of `load_arm`.
    """
    values = {name: str(value) for name, value in (args or {}).items()}
    if (cell := open_cell(path)) is None:
        return Cell(_load(path, open_arm(path, values), base, tip, prefix), arm_file=arm_file(path))
    arm = cell.arm
    try:
        if open_cell(arm):
            raise DescriptionError(f"{cell.file.arm} is a cell, and this needs an arm")
        source = replace(open_arm(arm, values), cell=cell)
    except DescriptionError as error:
        raise cell.error(str(error), "arm") from None
    return read_cell(cell, _load(arm, source, base, tip, prefix))


def _load(
    arm: str | Path, source: Source, base: str | None, tip: str | None, prefix: str
) -> ArmModel:
    urdf, file, estimates = source.urdf, source.file, Estimates()
    if (mount := source.mount) is not None:
        urdf.attach(urdf.unused(WORLD), urdf.tree.root, mount)
    base = _named_link(source, "base", base, prefix) or urdf.tree.root
    if moving := urdf.tree.chain(base):
        raise DescriptionError(
            f"{urdf.source}: the base must be fixed to '{urdf.tree.root}', "
            f"and {moving[-1].name} moves '{base}'"
        )
    if file.tcp:
        carrier, tcp = _named_link(source, "tip", None, "") or find_tip(urdf), urdf.unused("tcp")
        urdf.attach(carrier, tcp, file.tcp.pose(file.units))
        tip = tip or tcp
    chosen = _named_link(source, "tip", tip, prefix)
    model = _build(source, base, chosen or find_tip(urdf), estimates)
    doubt_motor_speeds(model, estimates)
    if not chosen and not (source.cell and source.cell.file.tools):
        doubts.doubt_tip(urdf, model.tip, model.estimated_shapes, estimates)
    model = replace(
        model,
        urdf=_complete_urdf(urdf, model),
        estimates=estimates.sentences(),
        doubts=(*dict.fromkeys(urdf.doubts), *estimates.doubts()),
    )
    model = as_built(model, source)
    if model.estimates and not source.bundled:
        logger.warning("%s: %s", arm, estimates.in_one_line())
    for doubt in model.doubts:
        logger.warning("%s", doubt if doubt in urdf.doubts else f"{arm}: {doubt}")
    return with_prefix(model, prefix) if prefix else model


def _named_link(source: Source, role: str, asked: str | None, prefix: str) -> str | None:
    """The link that the caller, or else the arm file, names as the base or the tip."""
    links, document = source.urdf.tree.links, source.document
    name = asked or (getattr(document.value, role) if document else None)
    if name is None or name in links:
        return name
    if name.removeprefix(prefix) in links:
        return name.removeprefix(prefix)
    place = document.place(role) if document and not asked else source.urdf.source
    raise DescriptionError(f"{place}: no link '{name}' to be the {role}; {suggest(name, links)}")


def _build(source: Source, base: str, tip: str, estimates: Estimates) -> ArmModel:
    urdf, file = source.urdf, source.file
    names = [joint.name for joint in arm_joints(urdf, tip)]
    stated = limits.from_urdf(urdf)
    if source.joint_limits:
        limits.add_moveit_limits(stated, source.joint_limits)
    if source.document:
        limits.add_settings(stated, source.document, urdf)
    limits.apply_ranges(urdf, stated, names, estimates)
    estimated_shapes, lost_meshes = _fill_bodies(source, tip, stated, estimates)
    gripper = describe_gripper(urdf, tip, source.document, stated, estimates)

    joints = [urdf.tree.joints[name] for name in names]
    given = [stated[name] for name in names]
    doubts.doubt_units(urdf, joints, tip, estimates)
    if source.cell:
        add_tools(source.cell, urdf, tip)
    frames, axis = source.dh_frames, file.tool_axis
    payload, payload_offset = None, np.zeros(3)
    if file.payload:
        payload = _beside_tools(source, file.payload.mass)
        payload_offset = np.multiply(file.payload.xyz, file.units.metres)
    links_only = ArmModel(
        name=source.name,
        urdf=to_text(urdf.robot),
        prefix="",
        root=urdf.tree.root,
        base=base,
        tip=tip,
        joints=tuple(urdf.tree.joints.values()),
        joint_names=tuple(names),
        lower=np.array([joint.lower for joint in joints]),
        upper=np.array([joint.upper for joint in joints]),
        max_velocity=limits.speeds(joints, given, estimates),
        max_acceleration=np.zeros(len(names)),
        max_jerk=np.zeros(len(names)),
        home=np.array([joint.rest for joint in joints]),
        drives=(),
        gripper=gripper,
        max_payload=0.0,
        payload_offset=payload_offset,
        estimated_shapes=frozenset(estimated_shapes),
        dh_frames=None if frames is None or len(frames) < len(names) else frames[: len(names)],
        lost_meshes=frozenset(lost_meshes) - {*estimated_shapes},
        may_touch=_may_touch(source, estimates),
        floor=source.floor,
        tool_axis=_AXES[axis] if axis else tool_axis(urdf.tree, tip),
        tolerance=(file.tolerance or PoseTolerance()).in_place_of(Tolerance(), file.units),
    )
    links_only = replace(links_only, coupling=coupling_matrix(links_only, source.document))
    links_only = replace(links_only, home=_home(source, links_only, given, estimates))
    # Sizing also checks that stated drives can hold the arm up, which the bundled ones do,
    # unless they are tilted.
    sound = source.bundled and (source.mount is None or abs(source.mount[2, 2]) > 0.999)
    if payload is None or not (sound and all(each.drive.complete for each in given)):
        return size_axes(links_only, given, payload, estimates)
    return with_axes(links_only, given, payload)


def _beside_tools(source: Source, payload: float) -> float:
    """What is left of an arm's payload for the parts."""
    for name, tool in source.cell.file.tools.items() if source.cell else ():
        if source.cell and tool.mass > payload + 1e-9:
            cause = f"{name} weighs {tool.mass:g} kg, and {source.name} can carry {payload:g}"
            raise source.cell.error(cause, "tools", name, "mass")
        payload = max(payload - tool.mass, 0.0)
    return payload


def _fill_bodies(
    source: Source, tip: str, stated: dict[str, Stated], estimates: Estimates
) -> tuple[list[str], list[str]]:
    """Complete shapes and masses. Return the links whose shape is a guess, and is incomplete."""
    urdf, file = source.urdf, source.file
    thickness = file.dh.thickness * file.units.metres if file.dh else 0.0
    end = end_of_arm(urdf, tip)
    foot = urdf.tree.chain(end)[0].parent
    links = urdf.link_elements
    centres = {name: numbers(links[name].find("inertial/origin"), "xyz", "0 0 0") for name in links}
    solids = estimate_shapes(
        _upright(source), foot, end, thickness, centres if source.packages else {}
    )
    if source.packages:
        lost = bodies.resolve_meshes(urdf, source.packages, estimates)
        bereft, bare = {link for link, _ in lost}, set[str]()
        doubts.doubt_meshes(urdf, tip, estimates)
    else:  # a table gives bodies to its gripper alone
        lost = set()
        bereft = bare = {link for link in solids if links[link].find("visual") is None}
    drawn = bodies.fill_shapes(urdf, solids, bereft)
    masses = {name: joint.mass for name, joint in stated.items()}
    bodies.fill_masses(urdf, solids, masses, bare, reach(urdf.tree, end), estimates)
    etree.strip_elements(urdf.link_elements[urdf.tree.root], "inertial")  # KDL complains of one
    if thickness:
        return [], []
    for link in drawn:
        estimates.note("Shapes", "drawn along the joint axes. They never refuse a move", link)
    boxed = bodies.box_in_visuals(urdf)
    for link in boxed:
        estimates.note("Shapes", "boxes round what is drawn. They never refuse a move", link)
    return drawn + boxed, [link for link, tag in lost if tag == "collision"]


def _upright(source: Source) -> Tree:
    """As the arm's own file stands it. A cell's mount must not change its shapes and masses."""
    tree = source.urdf.tree
    if not (source.cell and source.cell.file.mount):
        return tree
    undo = np.linalg.inv(source.cell.pose(source.cell.file.mount, "mount"))
    joints = tree.joints.values()
    return Tree(
        tree.root,
        [replace(j, origin=undo @ j.origin) if j.parent == tree.root else j for j in joints],
    )


def _may_touch(source: Source, estimates: Estimates) -> Pairs:
    links, pairs = source.urdf.tree.links, set[frozenset[str]]()
    for index, pair in enumerate(source.file.may_touch):
        for link in pair:
            if source.document and link not in links:
                cause = f"no link '{link}'; {suggest(link, links)}"
                raise source.document.error(cause, "may_touch", index)
        pairs.add(frozenset(pair))
    if source.srdf:
        pairs |= {pair for pair in disabled_pairs(source.srdf) if pair <= set(links)}
        if source.file.srdf is None:
            estimates.note("Pairs of links that may touch", f"those of {source.srdf}")
    return frozenset(pairs)


def _home(source: Source, model: ArmModel, given: list[Stated], estimates: Estimates) -> Array:
    """As stated; and where it is not, the best posture in which nothing collides."""
    tree, mounted = source.urdf.tree, source.mount is not None
    joints = [tree.joints[name] for name in model.joint_names]
    stated = [
        None if each.home is None else min(max(each.home, joint.lower), joint.upper)
        for joint, each in zip(joints, given, strict=True)
    ]
    lying = model.floor and doubts.doubt_stance(tree, model.tip, mounted, estimates)
    if None not in stated:
        return np.array(stated)
    stance = doubts.rise_of(tree, model.tip) if mounted or not model.floor else np.eye(4)
    home = ideal = choose_home(tree, joints, model.tip, stated, stance)
    from arm_description.estimation.overlaps import Overlaps  # Pinocchio is slow to import

    overlaps = Overlaps(model)
    if not overlaps.is_free(ideal):
        home = choose_home(tree, joints, model.tip, stated, stance, overlaps.is_free)
    if not lying:
        overlaps.doubt(ideal, home, estimates)
    return home


def _complete_urdf(urdf: Urdf, model: ArmModel) -> str:
    """The URDF, with the speeds and efforts that the model ended up with."""
    efforts = model.peak_torque @ abs(model.to_motors)
    axes = zip(model.joint_names, model.max_velocity, efforts, strict=True)
    figures = {name: (speed, effort) for name, speed, effort in axes}
    if gripper := model.gripper:
        figures[gripper.joint] = gripper.max_velocity, gripper.max_effort
    for joint in model.joints:
        element = urdf.joint_elements[joint.name]
        if joint.name in figures:
            update(element, "limit", velocity=figures[joint.name][0], effort=figures[joint.name][1])
        elif joint.mimic and joint.mimic.leader in figures:
            speed, effort = figures[joint.mimic.leader]
            speed = max(urdf.limit(joint.name, "velocity"), abs(joint.mimic.multiplier) * speed)
            update(
                element, "limit", velocity=speed, effort=urdf.limit(joint.name, "effort") or effort
            )
    return to_text(urdf.robot)
