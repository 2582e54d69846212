"""`arm.cell`: the controller's cell, as it is whenever it is asked."""

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from arm_controller.backend import Backend
from arm_controller.checks import level
from arm_controller.errors import RefusedError
from arm_description.model import Array

if TYPE_CHECKING:
    from arm_description.cell.bodies import Body
    from arm_description.cell.model import Part, Tool
    from arm_description.cell.state import CellState


class LiveCell:
    """Poses are (4, 4), in the world."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    @property
    def state(self) -> "CellState":
        """All of it at one moment, which stays as it is."""
        return self._backend.cell_state()

    @property
    def parts(self) -> Mapping[str, "Part"]:
        """Each has the `pose` of its centre, and `held_by`."""
        return self.state.parts

    @property
    def signals(self) -> Mapping[str, bool]:
        return self.state.signals

    @property
    def obstacles(self) -> Mapping[str, "Body"]:
        return self.state.obstacles

    @property
    def frames(self) -> Mapping[str, Array]:
        return self.state.cell.frames

    @property
    def tools(self) -> Mapping[str, "Tool"]:
        return self.state.cell.tools

    def set(self, output: str, value: bool) -> None:
        """Switch an output, by its name."""
        self._backend.set_output(self.state.cell.signal(output, "output").line, level(value)).wait()

    def force(self, name: str, value: bool | None) -> None:
        """Hold an input on or off, whatever drives it. None lets it go."""
        self._backend.force_input(name, None if value is None else level(value)).wait()

    def reset(self) -> None:
        """Put the parts back as the file has them, and let forced inputs go. Outputs stay."""
        self._backend.reset_cell().wait()

    def load(self, file: str | PathLike[str]) -> None:
        """Take another cell round the same arm, mount and tools: a file, or a bundled cell."""
        from arm_description.cell.file import open_cell

        if (source := open_cell(fspath(file))) is None:
            raise RefusedError(f"{fspath(file)} is not a cell's file")
        bundled = not Path(source.name).suffix
        self.revise(source.text, source.name if bundled else str(Path(source.name).absolute()))

    def revise(self, text: str, name: str) -> None:
        """As `load`, for the text of a file called `name`."""
        self._backend.set_cell(text, name).wait()
