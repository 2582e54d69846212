"""Which tool is jogged and read, and in which frame: the program's, unless another is chosen."""

import numpy as np

from arm_description.cell.model import WORLD
from arm_description.errors import ArmError, suggest
from arm_pendant.requests import request
from arm_pendant.showing.display import Display, WorkFrames, matrix


class Framing:
    def __init__(self, display: Display) -> None:
        self._display, self._bare = display, display.frames
        self._tool: str | None = None
        self._frame: str | None = None
        self.follow(None)

    def follow(self, program: WorkFrames | None, tool: object = None, frame: object = None) -> None:
        """Take note of the open program's, and of what it writes for them."""
        model, self._program = self._display.model, program or self._bare
        self._names = (
            _name(tool, model.tip, "the program's tool"),
            _name(frame, model.root, "the program's frame"),
        )
        self.post()

    @request()
    def jog_in(self, tool: str | None, frame: str | None) -> None:
        """None stands for the program's."""
        for what, name, known in (("tool", tool, self._tools), ("frame", frame, self._frames)):
            if name is not None and name not in known:
                raise ArmError(f"there is no {what} {name!r:.60}; {suggest(name, known)}")
        self._tool, self._frame = tool, frame
        self.post()

    @property
    def _tools(self) -> list[str]:
        model, cell = self._display.model, self._display.planner.state.cell
        links = (link.removeprefix(model.prefix) for link in model.fixed_to(model.tip))
        return list(dict.fromkeys([*cell.tools, *links]))

    @property
    def _frames(self) -> list[str]:
        return [*self._display.planner.state.cell.frames, WORLD]

    def post(self) -> None:
        """A choice that the cell no longer has is dropped."""
        display, planner = self._display, self._display.planner
        tools, known = self._tools, self._frames
        self._tool = tool = self._tool if self._tool in tools else None
        self._frame = frame = self._frame if self._frame in known else None
        frames = WorkFrames(
            planner.tool_offset(tool) if tool else self._program.tool,
            planner.frame_pose(frame) if frame else self._program.frame,
        )
        if not all(map(np.array_equal, frames, display.frames)):
            display.frames = frames
        display.post(
            "frames",
            {
                "tool": matrix(frames.tool),
                "frame": matrix(frames.frame),
                "toolName": tool or self._names[0],
                "frameName": frame or self._names[1],
                "ownFrame": not np.allclose(frames.frame, np.eye(4)),
                "chosen": {"tool": tool, "frame": frame},
                "offered": {"tool": tools, "frame": known},
            },
        )


def _name(place: object, otherwise: str, offset: str) -> str:
    return otherwise if place is None else place if isinstance(place, str) else offset
