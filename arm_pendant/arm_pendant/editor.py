"""The open program: its edits, their undo, and its files. It is kept here and not in the page."""

import itertools
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import Base64Bytes

from arm_controller import Arm, Telemetry
from arm_description.errors import ArmError
from arm_description.files.documents import MAX_BYTES
from arm_description.model import Array
from arm_motion.programs import Draft, Motion, example_programs, plan_program
from arm_motion.programs.translation import Translator
from arm_pendant.demo import demonstration
from arm_pendant.display import Display, matrix
from arm_pendant.obstacles import Obstacles
from arm_pendant.program_store import ProgramStore
from arm_pendant.requests import request

_UNDOS = 100
_LONGEST_RECORDING = 30_000  # batches, about five minutes


class _Version(NamedTuple):
    draft: Draft
    saved: str | None  # the text that it was opened or saved with


class Editor:
    """Opening another program is an edit too, so undo brings the last one back."""

    def __init__(
        self, arm: Arm, display: Display, store: ProgramStore, obstacles: Obstacles
    ) -> None:
        self._arm, self._display, self._store, self._obstacles = arm, display, store, obstacles
        self._planner = display.planner
        self._recovery_file = store.recovery_file(arm.model.name)
        self._past: deque[_Version] = deque(maxlen=_UNDOS)
        self._future: list[_Version] = []
        self._recording: tuple[deque[Telemetry], Callable[[], None]] | None = None
        blank = Draft.new(arm.model, "untitled")
        self._now = _Version(blank, blank.text)
        with suppress(ArmError):
            self._now = _Version(Draft(Draft.open(self._recovery_file).text, "recovered"), None)
        self._post()

    @property
    def draft(self) -> Draft:
        return self._now.draft

    # Steps and points

    @request()
    def teach(self, name: str = "", after: str | None = None) -> None:
        """A new point also gets a step that moves to it."""
        points = self.draft.program.point_names
        name = name.strip() or next(n for i in itertools.count(1) if (n := f"p{i}") not in points)
        draft = self.draft.teach(name, self._arm.status.command, self._planner)
        if name not in points:
            draft = self._added(draft, {"move_joint": {"to": name, "speed": 50}}, after)
        self._edit(draft)
        self._display.say(f"Taught {name}.")

    @request()
    def record_jog(self, on: bool) -> None:
        recording, self._recording = self._recording, None
        if recording:
            recording[1]()
        if on:
            batches: deque[Telemetry] = deque(maxlen=_LONGEST_RECORDING)
            self._recording = batches, self._arm.watch(batches.append)
        self._post()
        if not on and recording and recording[0]:
            ticks = Telemetry.join(list(recording[0]))
            self._edit(self.draft.add_recording(ticks.time, ticks.command, self._arm.model))
            self._display.say("The recording is now the program's last step.")

    @request()
    def delete_point(self, name: str) -> None:
        self._edit(self.draft.delete_point(name))

    @request()
    def add_step(self, step: dict[str, Any], after: str | None = None) -> None:
        self._edit(self._added(self.draft, step, after))

    @request()
    def replace_step(self, number: str, step: dict[str, Any]) -> None:
        self._edit(self.draft.replace_step(number, step))

    @request()
    def delete_step(self, number: str) -> None:
        self._edit(self.draft.delete_step(number))

    @request()
    def move_step(self, number: str, by: int) -> None:
        self._edit(self.draft.move_step(number, by))

    @request()
    def set_text(self, text: str) -> None:
        self._edit(Draft(text, self.draft.program.name))

    @request()
    def undo(self) -> None:
        if self._past:
            self._require_rest()
            self._future.append(self._now)
            self._adopt(self._past.pop())

    @request()
    def redo(self) -> None:
        if self._future:
            self._require_rest()
            self._past.append(self._now)
            self._adopt(self._future.pop())

    @request()
    def check(self, first: str | None = None) -> dict[str, Any]:
        """From where the arm is. It shows the path."""
        planner = self._planner.with_obstacles(self._arm.obstacles)
        start = self._arm.status.command
        playback = plan_program(self.draft.program, planner, start, first_step=first)
        motions = [item.trajectory for item in playback.items if isinstance(item, Motion)]
        self._display.show_path(motions)
        return {"duration": playback.duration, "notes": list(map(str, playback.notes))}

    def joints_at(self, point: str, start: Array) -> Array:
        """Where a joint move to a point would end."""
        draft = self.draft.add_step({"move_joint": {"to": point}})
        (move,) = Translator(draft.program.document, self._planner).moves(draft.program.steps[-1])
        return self._planner.plan(start, [move]).end

    # Files

    @request(anyone=True)
    def files(self) -> dict[str, Any]:
        examples = {name: Draft.open(path).program.arm for name, path in example_programs().items()}
        return {
            "folder": str(self._store.folder),
            "names": self._store.names(),
            "examples": [name for name, arm in examples.items() if arm == self._arm.model.name],
        }

    @request()
    def new(self) -> None:
        self._open(Draft.new(self._arm.model, "untitled"))
        self._forget_recovery()

    @request()
    def open(self, name: str, example: bool = False) -> None:
        path = example_programs().get(name) if example else self._store.path(name)
        if path is None:
            raise ArmError(f"there is no example {name!r:.60}")
        self._open(Draft(Draft.open(path).text, path.stem if example else path.name))

    def open_demo(self) -> None:
        self._open(demonstration(self._planner))

    @request()
    def upload(self, name: str, data: Base64Bytes) -> None:
        """It is opened, and no file is touched until it is saved."""
        if len(data) > MAX_BYTES:
            raise ArmError(f"a program may have {MAX_BYTES // 10**6} MB at most")
        self._change(_Version(Draft(data, Path(name).name[:100] or "uploaded"), None))

    @request()
    def save(self, name: str, overwrite: bool = False) -> bool:
        """False if that would replace a file other than the one that was opened."""
        path = self._store.path(name)
        if path.exists() and not overwrite and not self._was_opened_from(path):
            return False
        self._store.write(self.draft, path)
        self._adopt(_Version(Draft(self.draft.text, path.name), self.draft.text))
        self._forget_recovery()
        self._display.say(f"Saved as {path}")
        return True

    # As the first page comes and the last one goes

    def send_obstacles(self) -> None:
        try:
            boxes = self.draft.program.obstacles(self._planner)
        except ArmError:  # a program that does not fit the arm is refused when it is run
            boxes = ()
        self._obstacles.replace_own(boxes)

    def withdraw(self) -> None:
        self._obstacles.replace_own(())
        self.record_jog(False)

    def _was_opened_from(self, path: Path) -> bool:
        try:
            return path.name == self.draft.program.name and Draft.open(path).text == self._now.saved
        except ArmError:
            return False

    def _added(self, draft: Draft, step: dict[str, Any], after: str | None) -> Draft:
        """After a repeat means first in its body, as the list is drawn."""
        if after is None:
            return draft.add_step(step)
        anchor = draft.program.step(after)
        *outer, last = [*anchor.number.split("."), *["0"] * (anchor.kind == "repeat")]
        following = ".".join([*outer, str(int(last) + 1)])
        if any(each.number == following for each in draft.program.steps):
            return draft.add_step(step, before=following)
        return draft.add_step(step, inside=".".join(outer) or None)

    def _require_rest(self) -> None:
        if (activity := self._arm.status.activity) and activity.source == "program":
            raise ArmError("a program is running; stop it first")

    def _edit(self, draft: Draft) -> None:
        self._change(_Version(draft, self._now.saved))

    def _open(self, draft: Draft) -> None:
        unsaved = self.draft.text != self._now.saved
        self._change(_Version(draft, draft.text))
        if unsaved:
            self._display.say("Undo brings back the program that you had not saved.")

    def _change(self, version: _Version) -> None:
        self._require_rest()
        self._past.append(self._now)
        self._future.clear()
        self._adopt(version)

    def _adopt(self, version: _Version) -> None:
        self._now = version
        self._post()
        self._display.show_path([])
        self.send_obstacles()
        if version.draft.text != version.saved:
            try:
                self._store.write(version.draft, self._recovery_file)
            except ArmError as error:
                self._display.say(f"This edit will not outlast the pendant: {error}", bad=True)

    def _forget_recovery(self) -> None:
        with suppress(OSError):
            self._recovery_file.unlink()

    def _post(self) -> None:
        program, poses, problem = self.draft.program, {}, ""
        self._display.tool = np.eye(4)
        try:
            poses = program.point_poses(self._planner)
            self._display.tool = Translator(program.document, self._planner).tool
        except ArmError as error:
            problem = str(error)
        self._display.boards["program"] = {
            "name": program.name,
            "text": program.text,
            "unit": program.document.value.units.length,
            "tool": matrix(self._display.tool),
            "unsaved": program.text != self._now.saved,
            "undo": bool(self._past),
            "redo": bool(self._future),
            "recording": self._recording is not None,
            "problem": problem,
            "points": [
                {"name": name, "pose": matrix(poses[name]) if poses else None}
                for name in program.point_names
            ],
            "steps": [
                {"number": step.number, "kind": step.kind, "value": step.data[step.kind]}
                for step in program.steps
            ],
        }
