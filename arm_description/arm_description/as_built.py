"""From an arm as drawn to what its file says was measured, and to what is hidden."""

import math
from collections.abc import Container
from dataclasses import replace
from typing import Any

import numpy as np

from arm_description.files.differences import TrueJoint
from arm_description.files.documents import Document
from arm_description.files.sources import Source
from arm_description.model import ArmModel, Array
from arm_description.tree import Tree
from arm_description.truth import Gear, Truth
from arm_description.variations import (
    as_identified,
    require_joints,
    with_friction,
    with_geometry,
    with_load,
    with_masses,
    with_tip_at,
)


def as_built(drawn: ArmModel, source: Source) -> ArmModel:
    """Both are told from the drawing, so measuring an arm does not change the one that it is."""
    model, file, document = drawn, source.file, source.document
    tools = source.cell.file.tools if source.cell else ()
    if document and (found := file.calibration):
        require_joints(drawn, found.joints, document, "calibration", "joints")
        model = with_geometry(model, found.joints, found.tip, file.units, tools)
    if point := file.calibration and file.calibration.point:
        model = with_tip_at(model, point, file.units, tools)
    if document and file.identified:
        require_joints(drawn, file.identified.joints, document, "identified", "joints")
        model = as_identified(model, file.identified, file.units)
    hiding: Document[Any] | None = document if file.truth else None
    if source.cell and source.cell.file.truth:
        hiding = source.cell.document
    truth = _truth(drawn, hiding, tools) if hiding else None
    if truth and point:
        # The truth's own `tip` may be what was measured, and is then at the point already. No key
        # of the file says whether it is, so only the distance can tell.
        arms = truth.arm, with_tip_at(truth.arm, point, file.units, tools)
        nearer = min(arms, key=lambda arm: math.dist(_tip_place(arm), _tip_place(model)))
        truth = replace(truth, arm=nearer)
    return replace(model, resonance=file.resonance or 0.0, truth=truth.sealed() if truth else "")


def _tip_place(model: ArmModel) -> Array:
    """In the link before the last joint, whose own errors a calibration takes for the tip's."""
    poses, last = Tree(model.root, model.joints).poses(), model.joint(model.joint_names[-1])
    return np.linalg.solve(poses[last.parent], poses[model.tip])[:3, 3].astype(np.float64)


def _truth(drawn: ArmModel, document: Document[Any], tools: Container[str]) -> Truth:
    stated, units = document.value.truth, document.value.units
    require_joints(drawn, stated.joints, document, "truth", "joints")
    joints = [stated.joints.get(name, TrueJoint()) for name in drawn.joint_names]
    friction = drawn.friction * stated.friction * np.array([joint.friction for joint in joints])
    arm = with_masses(with_friction(drawn, friction.T), [stated.masses * j.mass for j in joints])
    arm = with_load(
        with_geometry(arm, stated.joints, stated.tip, units, tools), stated.payload, units
    )
    gears = (
        Gear(joint.stiffness, joint.damping, joint.backlash * unit) if joint.stiffness else None
        for joint, unit in zip(joints, units.joints(drawn.prismatic).tolist(), strict=True)
    )
    return Truth(arm, tuple(gears))
