"""How a new thing begins: small, on the floor, and clear of what is there."""

from typing import Any, Literal

import numpy as np

from arm_description.cell.draft import CellDraft, Group
from arm_description.errors import ArmError
from arm_description.model import DIGITAL_LINES, Array
from arm_motion import Planner

Kind = Literal[
    "box", "cylinder", "sphere", "mesh", "frame", "tool", "part", "conveyor",
    "sensor", "input", "output",
]  # fmt: skip

_BEARINGS = np.radians([-50, 50, -80, 80, -25, 25, -110, 110, 0, -145, 145, 180])
_RINGS = (0.6, 0.85, 1.1)  # of the arm's reach


def fresh(
    kind: Kind, draft: CellDraft, planner: Planner, joints: Array, mesh: str = ""
) -> tuple[Group, dict[str, Any]]:
    """Its group and its data."""
    size = float(f"{planner.kinematics.reach / 8:.1g}")
    x, y = _free_spot(planner, joints, size)
    (edge, half, small), at = draft.lengths([size, size / 2, size / 10]), draft.lengths
    floor, raised = {"xyz": at([x, y, 0])}, {"xyz": at([x, y, size / 2])}
    match kind:
        case "box":
            return "obstacles", {"box": [edge] * 3} | raised
        case "cylinder":
            return "obstacles", {"cylinder": [half, edge]} | raised
        case "sphere":
            return "obstacles", {"sphere": half} | raised
        case "mesh":
            return "obstacles", {"mesh": mesh} | floor
        case "frame":
            return "frames", floor
        case "tool":
            return "tools", {"xyz": [0, 0, edge]}
        case "part":
            return "parts", {"box": at([0.4 * size] * 3), "mass": 0.1, "xyz": at([x, y, size / 5])}
        case "conveyor":
            start = at([*np.round(np.multiply((x, y), 1 + 3 * size / np.hypot(x, y)), 2), size / 2])
            return "conveyors", {"from": start, "to": raised["xyz"], "speed": edge}
        case "sensor":
            return "signals", _free_line(draft, "input") | {"sensor": raised | {"radius": small}}
    return "signals", _free_line(draft, kind)


def _free_spot(planner: Planner, joints: Array, size: float) -> tuple[float, float]:
    state, to_world = planner.state, np.linalg.inv(planner.frame_pose(planner.model.root))
    poses = [*(to_world @ pose for pose in planner.kinematics.frames(joints).values())]
    taken = [(pose, size / 2) for pose in (*poses, *state.cell.frames.values())]
    taken += [(body.pose, body.shape.radius) for body in state.bodies if not body.held]
    centres = np.array([pose[:2, 3] for pose, _ in taken])
    directions = np.column_stack([np.cos(_BEARINGS), np.sin(_BEARINGS)])
    rings = np.concatenate([ring * planner.kinematics.reach * directions for ring in _RINGS])
    spots = (to_world[:2, 3] + rings).round(2)
    room = np.linalg.norm(spots[:, None] - centres, axis=2) - [radius for _, radius in taken]
    x, y = spots[room.min(axis=1).clip(max=size).argmax()]  # the first with room, or the roomiest
    return float(x), float(y)


def _free_line(draft: CellDraft, direction: str) -> dict[str, Any]:
    used = {draft.data("signals", name).get(direction) for name in draft.names("signals")}
    for line in range(DIGITAL_LINES):
        if line not in used:
            return {direction: line}
    raise ArmError(f"all {DIGITAL_LINES} {direction}s have a name")
