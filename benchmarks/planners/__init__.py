"""The baseline for free moves, and their judge: Pinocchio with Coal, on an arm's own files."""

import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pinocchio as pin
from ompl import base, geometric, util

from arm_description.cell.bodies import Body
from arm_description.model import Array
from arm_description.urdf.geometry import coal

RESOLUTION = 0.005  # of the space's extent, between two checks
PATIENCE = 5.0  # s


class Solved(NamedTuple):
    searching: float  # s
    in_all: float  # s, with the simplification
    length: float  # rad; NaN if no way was found


class Robot:
    def __init__(self, urdf: Path) -> None:
        self.model = pin.buildModelFromUrdf(str(urdf))
        kind, folders = pin.GeometryType.COLLISION, [str(urdf.parent)]
        self.shapes = pin.buildGeomFromUrdf(self.model, str(urdf), kind, package_dirs=folders)
        self.shapes.addAllCollisionPairs()
        pin.removeCollisionPairs(self.model, self.shapes, str(urdf.with_suffix(".srdf")))


class Judge:
    """A robot among obstacles. What is fixed to the base may touch them."""

    def __init__(self, robot: Robot, bodies: list[Body]) -> None:
        self.model, self._shapes = robot.model, robot.shapes.copy()
        moving = [i for i, each in enumerate(self._shapes.geometryObjects) if each.parentJoint]
        for body in bodies:
            x, y, z = body.shape.size
            shape = coal.Box(x, y, z) if body.shape.kind == "box" else coal.Cylinder(x / 2, z)
            placed = pin.GeometryObject(body.name, 0, pin.SE3(body.pose), shape)
            index = self._shapes.addGeometryObject(placed)
            for link in moving:
                self._shapes.addCollisionPair(pin.CollisionPair(link, index))
        self._data, self._results = self.model.createData(), self._shapes.createData()
        for request in self._results.collisionRequests:
            request.enable_contact = True  # without it, Coal 3.0 misses some overlaps

    def is_free(self, q: Array) -> bool:
        return not pin.computeCollisions(
            self.model, self._data, self._shapes, self._results, q, True
        )

    def count_contacts(self, rows: Array) -> int:
        """The same verdicts through Coal's broad phase, which is quicker for poses in a row."""
        manager = pin.BroadPhaseManager_DynamicAABBTreeCollisionManager(
            self.model, self._shapes, self._results
        )
        return sum(pin.computeCollisions(self.model, self._data, manager, q, True) for q in rows)


def rrt_connect(judge: Judge, start: Array, goal: Array) -> Solved:
    """OMPL's, with its default range and its default simplification."""
    util.setLogLevel(util.LOG_NONE)
    joints = range(len(start))
    space, bounds = base.RealVectorStateSpace(len(start)), base.RealVectorBounds(len(start))
    for j in joints:
        bounds.setLow(j, judge.model.lowerPositionLimit[j])
        bounds.setHigh(j, judge.model.upperPositionLimit[j])
    space.setBounds(bounds)

    def is_valid(state: Any) -> bool:
        return judge.is_free(np.array([state[j] for j in joints]))

    setup = geometric.SimpleSetup(space)
    setup.setStateValidityChecker(is_valid)
    setup.getSpaceInformation().setStateValidityCheckingResolution(RESOLUTION)
    setup.setPlanner(geometric.RRTConnect(setup.getSpaceInformation()))
    ends = space.allocState(), space.allocState()
    for j in joints:
        ends[0][j], ends[1][j] = start[j], goal[j]
    setup.setStartAndGoalStates(*ends)
    setup.setup()

    began = time.thread_time()
    setup.solve(base.PlannerTerminationCondition(lambda: time.thread_time() > began + PATIENCE))
    searching = time.thread_time() - began
    if not setup.haveExactSolutionPath():
        return Solved(searching, searching, np.nan)
    setup.simplifySolution()
    return Solved(searching, time.thread_time() - began, setup.getSolutionPath().length())
