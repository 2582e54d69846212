"""A demonstration program for any arm."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from arm_controller.dsp.settings import radian_of
from arm_description.errors import ArmError
from arm_description.model import Array
from arm_motion import Planner
from arm_motion.programs import Draft, ProgramError, example_programs, plan_program


def demonstration(planner: Planner, start: Array) -> Draft:
    """The bundled pick and place if it can run from `start`, or else as wide a sweep as is free."""
    for draft in _candidates(planner):
        with suppress(ProgramError):
            world = planner.collisions.with_boxes(draft.program.obstacles(planner))
            if not world.contact(start):  # its obstacles must not close round the arm
                plan_program(draft.program, planner, start)
                return draft
    raise ArmError("there is no room for a demonstration from here; take the arm home first")


def _candidates(planner: Planner) -> Iterator[Draft]:
    yield Draft(example_programs()["pick_and_place"].read_bytes(), "pick_and_place")
    model = planner.model
    for size in (0.6, 0.3, 0.1):
        swing = size * radian_of(model)
        first = np.arange(len(swing)) == 0
        draft = Draft.new(model, "demo")
        for name, turn, bend in (("left", 1, 0.4), ("middle", 0, -0.4), ("right", -1, 0.4)):
            joints = model.home + swing * np.where(first, turn, bend)
            inside = np.clip(joints, model.lower + swing / 10, model.upper - swing / 10)
            draft = draft.teach(name, inside, planner)
            draft = draft.add_step({"move_joint": {"to": name, "speed": 30}})
            if model.gripper and turn:
                draft = draft.add_step({"gripper": "close" if turn > 0 else "open"})
        yield draft.add_step({"move_joint": {"to": "home", "speed": 30}})
