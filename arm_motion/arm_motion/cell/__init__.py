"""The cell in motion: parts, conveyors and signals, with no clock.

A controller keeps one `CellSimulation` up to date, and a dry run plays a program on another.
"""

from arm_motion.cell.simulation import CellSimulation

__all__ = ["CellSimulation"]
