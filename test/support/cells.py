"""Small cells and programs, written in place."""

from contextlib import contextmanager

import numpy as np

from arm_controller import Arm
from arm_description import load_cell
from arm_description.poses import pose_from_rpy
from arm_motion.programs import parse_program

HEAD = "units: {length: mm, angle: deg}\narm: industrial6\n"
CUP = """\
tools:
  cup: {xyz: [0, 0, 140], grips: vacuum, shapes: [{cylinder: [15, 140], xyz: [0, 0, 70]}]}
"""


def cell_of(folder, text, name="cell.yaml"):
    (folder / name).write_text(HEAD + text)
    return load_cell(folder / name)


@contextmanager
def running(folder, text):
    with Arm.simulated(cell_of(folder, text)) as arm:
        yield arm


def job(text):
    return parse_program(text, "job.yaml")


def down(x, y, z):
    """A pose that points down, at so many millimetres."""
    return pose_from_rpy(np.array([x, y, z]) / 1000, (np.pi, 0, np.pi))


def centre(arm, part):
    return 1000 * arm.cell.parts[part].pose[:3, 3]
