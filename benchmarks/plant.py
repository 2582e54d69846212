"""The arm that differs from its model: accuracy, ringing, identification, and the plant's speed.

All but the speed are from lockstep runs, and so the same on any machine.
"""

import logging
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from arm_analysis.identification import Identification, excite, identify
from arm_controller import Arm
from arm_description import ArmModel
from arm_description.files.editing.deriving import derive_arm_file
from arm_description.files.sources import bundled_text
from arm_description.model import Array
from arm_description.poses import pose_from_rpy
from arm_motion import MoveError

sys.path.append(str(Path(__file__).parents[1] / "test"))  # to measure just as the tests do
from support.truths import NO_TORQUE, TrueTape, described, lowest_resonance

DOWN = np.array([np.pi, 0, 0])
SETUPS = "industrial6, with no torque fed forward", "industrial6", "realistic6"


def identified(payload: float = 1.2) -> tuple[ArmModel, Identification]:
    """realistic6 with this hidden payload, as `arm identify` writes it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "hidden.yaml")
        path.write_text(bundled_text("realistic6").replace("mass: 1.2,", f"mass: {payload},"))
        with Arm.simulated(path, loop="pid") as arm:
            found = identify(arm.model, excite(arm))
        return described(derive_arm_file(path, path, found.keys), name=None), found


def worst_line(model: ArmModel, payload: float, **terms: bool) -> float:
    """Of 100 random lines at 250 mm/s, each with a random tilt of the tool, in mm."""
    random, errors = np.random.default_rng(0), []
    with Arm.simulated(model) as arm:
        arm.set_feed_forward(**terms)
        arm.set_payload(payload)
        while len(errors) < 100:
            place = random.uniform([0.2, -0.35, 0.15], [0.55, 0.35, 0.6])
            arm.sleep(random.uniform(0.3, 2.0))  # a drive's integrator wanders at rest
            tape = TrueTape(arm)
            try:
                arm.move_line(pose_from_rpy(place, random.uniform(-0.3, 0.3, 3) + DOWN))
            except MoveError:
                continue
            arm.sleep(0.1)
            errors.append(1000 * np.linalg.norm(np.subtract(*tape.tips()), axis=1).max())
    return max(errors)


def ringing(model: ArmModel, shaping: float, profile: str, size: float) -> Array:
    """After each of 20 random moves at full speed: the tip's swing in mm, and the seconds taken."""
    random, results = np.random.default_rng(0), []
    with Arm.simulated(model) as arm:
        arm.set_feed_forward(shaping=shaping)
        while len(results) < 20:
            goal = np.radians(random.uniform([-90, 0, -20, -90, -90, -90], [90] * 6))
            try:
                arm.move_joint(goal + np.radians(size) * random.uniform(-1, 1, 6), 0.5)
                arm.sleep(3.0)
                tape = TrueTape(arm)
                arm.move_joint(goal, profile=profile)
            except MoveError:
                continue
            arm.sleep(1.0)
            actual, commanded = tape.tips()
            moving = np.flatnonzero(np.diff(commanded, axis=0).any(axis=1))
            after = actual[moving[-1] + 1 :]
            swing = 1000 * np.linalg.norm(after - after[-500:].mean(axis=0), axis=1).max()
            results.append((swing, np.ptp(moving) / 1000))
    return np.transpose(results)


def speeds() -> dict[str, float]:
    """Times real time, for the whole stack: the best of six turns each."""
    arms = {name: Arm.simulated(name.split(",")[0]) for name in SETUPS}
    arms[SETUPS[0]].set_feed_forward(**NO_TORQUE)
    best = dict.fromkeys(arms, 0.0)
    for _ in range(6):
        for name, arm in arms.items():
            began, start = time.process_time(), arm.status.time
            arm.run("pick_and_place")
            best[name] = max(best[name], (arm.status.time - start) / (time.process_time() - began))
    for arm in arms.values():
        arm.close()
    return best


def main() -> None:
    logging.disable(logging.WARNING)
    wrong = [
        described(f"truth: {{masses: {masses}, friction: {friction}}}")
        for masses in (0.9, 1.1)
        for friction in (0.8, 1.2)
    ]
    for name, terms in {"on": {}, "off": NO_TORQUE}.items():
        worst = max(worst_line(model, load, **terms) for model in wrong for load in (0, 3))
        print(f"Masses 10 % and friction 20 % off, torques {name}: worst line {worst:.3f} mm")

    for payload in (0.5, 2.5, 1.2):
        model, found = identified(payload)
        poses = np.random.default_rng(1).uniform(model.lower, model.upper, (5000, 6))
        print(
            f"Hidden {payload} kg: found {found.payload:.3f} kg; resonance "
            f"{lowest_resonance(model, poses):.2f} Hz: found {found.resonance.lowest:.2f} Hz"
        )

    frequency = model.resonance
    for moves in ("parabolic", 10), ("jerk_limited", 10), ("jerk_limited", 45):
        (plain, quick), (shaped, slow) = (ringing(model, each, *moves) for each in (0, frequency))
        print(
            f"{moves[0]} moves of up to {moves[1]} deg: worst swing {plain.max():.3f} mm, shaped "
            f"{shaped.max():.3f} mm; cut {np.median(plain / shaped):.1f} times at the median and "
            f"{min(plain / shaped):.1f} at least, for {max(slow - quick) * frequency:.2f} periods"
        )

    found_speeds = speeds()
    for name, speed in found_speeds.items():
        print(
            f"{name}: {speed:.0f} times real time, {speed / found_speeds[SETUPS[1]]:.2f} of rigid"
        )


if __name__ == "__main__":
    main()
