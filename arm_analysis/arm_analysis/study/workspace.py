"""Sections through the space that the tip can reach."""

from dataclasses import dataclass

import numpy as np

from arm_description.model import ArmModel, Array
from arm_description.tree import random_joints
from arm_kinematics import Collisions, Kinematics

CELLS = 64  # along each edge
_BATCHES, _BATCH = 30, 100_000
_TRIES = 12  # poses in one cell


@dataclass(frozen=True, eq=False)
class Section:
    """A slab one cell thick, in the arm's base."""

    title: str
    box: tuple[float, float, float, float]  # left, right, bottom, top
    manipulability: Array  # (CELLS, CELLS) from the bottom row up: the best found, or NaN


def workspace_sections(model: ArmModel) -> tuple[Section, Section]:
    """An upright one through the base, and a level one, both through the tip's home."""
    kinematics, collisions = Kinematics(model), Collisions(model)
    home = kinematics.fk(model.home)[:3, 3]
    sideways = int(abs(home[1]) > abs(home[0]))
    cloud = kinematics.fk(random_joints(model, _BATCH))[:, :3, 3]
    cell = 1.06 * np.ptp(cloud, axis=0).max() / CELLS or 1e-3
    corner = (cloud.min(axis=0) + cloud.max(axis=0) - cell * CELLS) / 2
    planes = [(sideways, 2, 1 - sideways), (0, 1, 2)]  # across, up, and the axis that is cut

    found: list[dict[tuple[int, int], list[Array]]] = [{}, {}]
    for seed in range(_BATCHES):
        joints = random_joints(model, _BATCH, seed)
        tips = kinematics.fk(joints)[:, :3, 3]
        for (across, up, cut), cells in zip(planes, found, strict=True):
            near = np.flatnonzero(np.abs(tips[:, cut] - home[cut]) < cell / 2)[:10_000]
            places = ((tips[near] - corner) // cell).astype(int).clip(0, CELLS - 1)
            for row, place in zip(near, places[:, [up, across]].tolist(), strict=True):
                if len(poses := cells.setdefault(tuple(place), [])) < _TRIES:
                    poses.append(joints[row].copy())

    sections = []
    for (across, up, cut), cells in zip(planes, found, strict=True):
        best = np.full((CELLS, CELLS), np.nan)
        for place, poses in cells.items():
            values = np.asarray(kinematics.manipulability(np.array(poses)))
            free = (values[i] for i in np.argsort(-values) if collisions.contact(poses[i]) is None)
            best[place] = next(free, np.nan)
        title = f"{'xyz'[across]}, {'xyz'[up]} at {'xyz'[cut]} = {round(1000 * home[cut])}"
        left, bottom = corner[[across, up]].tolist()
        sections.append(
            Section(title, (left, left + cell * CELLS, bottom, bottom + cell * CELLS), best)
        )
    return sections[0], sections[1]
