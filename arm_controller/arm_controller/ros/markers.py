"""For RViz: the tool's trace, the cell, the obstacles, and the points of the last program."""

import time
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from arm_controller.ipc import Host
from arm_controller.ros.cell.markers import CellMarkers
from arm_controller.status import Status
from arm_description.errors import ArmError
from arm_description.model import Array
from arm_description.ros import ArmNode, pose_message
from arm_motion.programs import Program

_TRACE_POINTS = 1000
_TRACE_STEP = 0.001  # m
_MOST_POINTS = 200
_PERIOD = 0.2  # s
_BLUE, _GREY, _GREEN = (0.1, 0.5, 1.0, 1.0), (0.6, 0.6, 0.6, 0.7), (0.1, 0.8, 0.3, 1.0)


class Markers:
    """`publish` is called 20 times a second. It works only while someone subscribes."""

    def __init__(self, node: ArmNode, host: Host) -> None:
        self._host = host
        self._publisher = node.create_publisher(MarkerArray, "~/markers", 10)
        self._trace: deque[Point] = deque(maxlen=_TRACE_POINTS)
        self._tip: Array = np.full(3, np.inf)
        self._scene: object = None
        self._program: Program | None = None
        self._cell = CellMarkers(host.model)
        self._grown, self._due = False, 0.0

    def show(self, program: Program | None) -> None:
        """Draw this one's points and obstacles from now on."""
        self._program = program

    def publish(self, status: Status) -> None:
        subscribers, program = self._publisher.get_subscription_count(), self._program
        if not subscribers:
            self._scene = None
            return
        tip = self._host.planner.kinematics.fk(status.position)[:3, 3]
        if np.abs(tip - self._tip).max() > _TRACE_STEP:
            self._tip, self._grown = tip, True
            self._trace.append(Point(x=float(tip[0]), y=float(tip[1]), z=float(tip[2])))
        markers, state = [], self._host.cell_state()
        if (scene := (subscribers, program, self._host.obstacles(), state.cell)) != self._scene:
            self._scene, self._grown, self._due = scene, True, 0.0
            self._cell = CellMarkers(self._host.model)
            markers = [Marker(action=Marker.DELETEALL), *self._furniture(program)]
        markers += self._cell.changes(state)
        if self._grown and len(self._trace) > 1 and time.monotonic() >= self._due:
            self._grown, self._due = False, time.monotonic() + _PERIOD
            markers.append(self._marker("trace", 0, Marker.LINE_STRIP, (0.002, 0, 0), _BLUE))
            markers[-1].points = list(self._trace)
        if markers:
            self._publisher.publish(MarkerArray(markers=markers))

    def _furniture(self, program: Program | None) -> list[Marker]:
        boxes, points = self._host.obstacles(), {}
        with suppress(ArmError):  # a program that does not fit the arm was refused
            if program:
                boxes += program.obstacles(self._host.planner)
                points = program.point_poses(self._host.planner)
        markers = [
            self._marker("obstacles", i, Marker.CUBE, box.size, _GREY, pose=pose_message(box.pose))
            for i, box in enumerate(boxes)
        ]
        for i, (name, pose) in enumerate(list(points.items())[:_MOST_POINTS]):
            dot = self._marker("points", i, Marker.SPHERE, [0.012] * 3, _GREEN)
            label = self._marker("names", i, Marker.TEXT_VIEW_FACING, (0, 0, 0.025), _GREEN)
            dot.pose, label.pose, label.text = pose_message(pose), pose_message(pose), name
            label.pose.position.z += 0.025
            markers += dot, label
        return markers

    def _marker(self, ns: str, number: int, kind: int, size: Any, rgba: Any, **more: Any) -> Marker:
        (x, y, z), (r, g, b, a) = map(float, size), rgba
        return Marker(
            header=Header(frame_id=self._host.model.base),
            ns=ns,
            id=number,
            type=kind,
            scale=Vector3(x=x, y=y, z=z),
            color=ColorRGBA(r=r, g=g, b=b, a=a),
            **more,
        )
