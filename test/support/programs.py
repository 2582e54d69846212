"""Seeded random programs that a given arm can run from its home."""

import numpy as np
import yaml

from arm_description.poses import rpy_from_pose
from arm_motion.programs import ProgramError, parse_program, plan_program

MOVES = ("move_joint", "move_via", "move_line", "move_arc", "move_circle", "move_spline")
ATTEMPTS = 200  # for each move


def random_program(planner, seed, moves=6, *, kinds=MOVES, blends=True, actions=True):
    """A `Program` of `moves` moves. Its `text` is YAML in mm and degrees.

    Each move is drawn until the planner accepts one. Targets are written in the steps, so
    `step.data` gives the geometry. With `actions`, some moves are followed by a short wait, the
    gripper, an output or a payload; never by a wait for an input.
    """
    rng, model = np.random.default_rng(seed), planner.model
    joints, steps = model.home, []
    for _ in range(moves):
        for attempt in range(ATTEMPTS):
            # From a singular home, only a joint move may lead anywhere.
            kind = str(rng.choice(kinds)) if attempt < ATTEMPTS // 2 else "move_joint"
            move = _move(planner, rng, joints, kind)
            try:
                joints = plan_program(_program(model, [{kind: move}]), planner, joints).end
                break
            except ProgramError:
                continue
        else:
            raise AssertionError(f"{model.name} can make no move from {joints}")
        if blends and rng.random() < 0.5:
            move["blend"] = int(rng.choice([1, 10, 30, 500]))
        steps.append({kind: move})
        if actions and rng.random() < 0.3:
            steps.append(_action(model, rng))
    return _program(model, steps)


def _program(model, steps):
    file = {"format": 1, "arm": model.name, "steps": steps}
    return parse_program(yaml.safe_dump(file, default_flow_style=None, sort_keys=False), "random")


def _move(planner, rng, joints, kind):
    model, kinematics = planner.model, planner.kinematics
    scale = np.where(model.prismatic, 0.2, 1.0)

    def near(spread):
        drawn = joints + spread * scale * rng.uniform(-1, 1, len(joints))
        return np.clip(drawn, model.lower + 0.02 * scale, model.upper - 0.02 * scale)

    def joint_target():
        return {"joints": _listed(near(0.7) * np.where(model.prismatic, 1000, 180 / np.pi))}

    def tool_target():
        xyz, rpy = rpy_from_pose(kinematics.fk(near(0.35)))
        turned = {"rpy": _listed(np.degrees(rpy))} if len(joints) >= 6 else {}
        return {"xyz": _listed(1000 * xyz), **turned}

    share, speed = int(rng.choice([30, 60, 100])), [100, 250, 1000, "max"][rng.integers(4)]
    if kind == "move_joint":
        profile = str(rng.choice(["jerk_limited", "parabolic", "cubic", "quintic"]))
        return {"to": joint_target(), "speed": share, "profile": profile}
    if kind == "move_via":
        profile = str(rng.choice(["cubic", "parabolic", "bspline"]))
        return {"points": [joint_target() for _ in range(3)], "speed": share, "profile": profile}
    if kind == "move_line":
        return {"to": tool_target(), "speed": speed}
    if kind == "move_arc":
        return {"via": tool_target(), "to": tool_target(), "speed": speed}
    if kind == "move_spline":
        return {"points": [tool_target() for _ in range(3)], "speed": speed}
    centre = kinematics.fk(joints)[:3, 3] + 0.03 * kinematics.reach * rng.normal(size=3)
    axis, angle = _listed(rng.normal(size=3)), int(rng.choice([-120, 90, 360, 450]))
    return {"centre": _listed(1000 * centre), "axis": axis, "angle": angle, "speed": speed}


def _action(model, rng):
    choices = [
        {"wait": 0.05},
        {"set_output": {"number": int(rng.integers(32)), "value": bool(rng.integers(2))}},
        {"payload": round(float(rng.uniform(0, 0.5) * model.max_payload), 3)},
    ]
    if model.gripper is not None:
        choices.append({"gripper": str(rng.choice(["open", "close"]))})
    return choices[rng.integers(len(choices))]


def _listed(values):
    return np.round(values, 4).tolist()
