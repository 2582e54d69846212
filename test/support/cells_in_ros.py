"""A small cell with one of everything, for the tests of what ROS shows of it."""

import numpy as np

from arm_description.poses import pose_from_rpy
from support import mesh_files
from support.controller import tidy, until
from support.urdfs import write

CELL = """\
units: {length: mm, angle: deg}
arm: industrial6
mount: {xyz: [0, 0, 50]}
tools:
  cup: {xyz: [0, 0, 140], grips: vacuum, shapes: [{cylinder: [15, 40], xyz: [0, 0, 120]}]}
frames:
  bench: {xyz: [410, 0, 200], rpy: [0, 0, 90]}
obstacles:
  stand: {box: [200, 200, 60], xyz: [0, 0, 30]}
  table: {box: [200, 200, 20], frame: bench, xyz: [0, 0, -10]}
  wedge: {mesh: wedge.stl, xyz: [250, -450, 100]}
  door: {cylinder: [20, 200], xyz: [-300, 300, 100], opens: {when: open, by: [0, 0, 300]}}
parts:
  plank: {box: [40, 300, 30], mass: 0.5, xyz: [410, 0, 215]}
  ball: {sphere: 20}
conveyors:
  belt: {from: [-300, 600, 50], to: [-200, 600, 50], speed: 200, feeds: ball, count: 1, runs: go}
signals:
  vacuum: {output: 0}
  open: {output: 1}
  go: {output: 2}
  holding: {input: 0, holds: cup}
"""


def write_cell(folder):
    write(folder, "wedge.stl", mesh_files.ascii_stl())
    return write(folder, "cell.yaml", CELL)


def down_at(*xyz):
    return pose_from_rpy(xyz, (np.pi, 0, 0))


def tidy_cell(arm, file):
    arm.stop()
    for name in "vacuum", "open", "go":
        arm.set_output(name, False)
    arm.cell.load(file)
    return tidy(arm)


def pick_plank(arm):
    """It ends 50 mm above the table."""
    arm.move_joint(down_at(0.41, 0, 0.2305), tool="cup", frame="world")
    arm.set_output("vacuum", True)
    until(arm, lambda: arm.cell.signals["holding"])
    arm.move_line(down_at(0.41, 0, 0.2805), tool="cup", frame="world")
