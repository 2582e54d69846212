"""The one program that is open. It is kept here, so that every page shows the same."""

from collections.abc import Callable
from typing import Any

from arm_controller import Job
from arm_description.errors import ArmError
from arm_kinematics import Box
from arm_motion import Planner
from arm_motion.programs import Draft, ProgramError
from arm_motion.programs.translation import Translator
from arm_pendant.programs.document import Document
from arm_pendant.programs.listing import NO_PREVIEWS, definitions, previews
from arm_pendant.programs.outline import rows
from arm_pendant.programs.recovery import Recovery
from arm_pendant.showing.display import Display, WorkFrames, matrix, units_of
from arm_pendant.showing.framing import Framing
from arm_pendant.showing.obstacles import Obstacles


class OpenProgram:
    """Only the lane "work" may change it."""

    def __init__(
        self, display: Display, obstacles: Obstacles, framing: Framing, recovery: Recovery
    ) -> None:
        self._display, self._obstacles, self._recovery = display, obstacles, recovery
        self._framing = framing
        self._boxes: tuple[Box, ...] = ()
        self._listing: dict[str, Any] = {}
        self._listed: tuple[Document, str, str, Planner] | None = None
        self.job: Job | None = None  # of its last run
        #: Where the drawings of a program with no file are.
        self.folder = recovery.store.folder
        recalled = recovery.recall()
        self.document = recalled or self.blank()
        self._recovered = recalled if recalled and recalled.condition == "unsaved" else None
        self._post()

    @property
    def playing(self) -> bool:
        return self.job is not None and not self.job.done

    def blank(self) -> Document:
        text = Draft.new(self._display.model).text
        return Document("untitled", text, None, text, self.folder)

    def seen(self, revision: str) -> Document:
        """The document, if it is still as a page saw it."""
        if revision != self.document.revision:
            raise ArmError("the program has changed meanwhile; look again")
        return self.document

    def draft(self, revision: str) -> Draft:
        document = self.seen(revision)
        if document.draft is None:
            raise ArmError(f"mend the program's text first: {document.error}")
        return document.draft

    def require_rest(self) -> None:
        if self.playing:
            raise ArmError("the program is running; stop it first")

    def edit(self, revision: str, change: Callable[[Draft], Draft]) -> None:
        self.require_rest()
        self.document.change(change(self.draft(revision)))
        self.changed()

    def require_room(self, revision: str, discard: bool) -> None:
        """For another document."""
        self.require_rest()
        if self.seen(revision).condition == "unsaved" and not discard:
            raise ArmError(f"{self.document.name} is not saved; save it or discard it first")

    def replace(self, document: Document, revision: str, discard: bool) -> None:
        self.require_room(revision, discard)
        self.document = document
        self.changed()

    def changed(self) -> None:
        """Call it after each change to the document."""
        try:
            self._recovery.keep(self.document)
        except ArmError as error:
            self._display.say(f"this edit will not outlast the pendant: {error}", "bad")
        self.show()

    def show(self) -> None:
        """Also for another cell, in which its points may lie elsewhere."""
        self._post()
        self.send_obstacles()

    def look_at_the_file(self) -> None:
        """Another program may have changed or deleted it."""
        if self.document.condition != self._display.boards["program"]["condition"]:
            self.changed()

    def send_obstacles(self) -> None:
        self._obstacles.replace_own(self._boxes)

    def _post(self) -> None:
        document = self.document
        listed = document, document.name, document.revision, self._display.planner
        if listed != self._listed:
            if self._listed is None or self._listed[0] is not document:
                self._boxes = ()
                self._framing.follow(None)
                self._display.post("previews", NO_PREVIEWS)
            self._listed, self._listing = listed, self._list(document)
            if not self.playing:
                self._display.show_path([])
        condition = document.condition
        if condition != "unsaved":
            self._recovered = None
        self._display.post(
            "program",
            self._listing
            | {
                "name": document.name,
                "text": document.text,
                "revision": document.revision,
                "condition": condition,
                "hasFile": document.path is not None,
                "recovered": self._recovered is document,
                "undo": document.can_undo,
                "redo": document.can_redo,
            },
        )

    def _list(self, document: Document) -> dict[str, Any]:
        """While a text is malformed, the tool, the frame and the obstacles stay as they were."""
        defined = definitions(document.draft)
        if document.draft is None:
            empty: dict[str, Any] = {"wellFormed": False, "units": None, "points": [], "steps": []}
            return empty | defined | {"problem": remark(document.error)}
        program, planner = document.draft.program, self._display.planner
        poses, problem = {}, None
        try:
            translator = Translator(program.document, planner)
            poses = program.point_poses(planner)
            frames = WorkFrames(translator.tool, translator.frame)
            self._boxes, file = translator.obstacles(), program.document.value
            self._framing.follow(frames, file.tool, file.frame)
            self._display.post("previews", previews(program, planner))
            program.names.check_signals(planner.state.cell.signals)
        except ProgramError as error:
            problem = remark(error)
            self._display.post("previews", NO_PREVIEWS)
        return defined | {
            "wellFormed": True,
            "problem": problem,
            "units": units_of(program.document.value.units),
            "points": [
                {"name": name, "pose": matrix(poses[name]) if name in poses else None}
                for name in program.point_names
            ],
            "steps": rows(program),
        }


def remark(error: ProgramError | None) -> dict[str, Any] | None:
    """A refusal, as the list of steps and the text's margin show it."""
    if error is None:
        return None
    along = "" if error.fraction is None else f"{100 * error.fraction:.0f} % along, "
    step = error.step and error.step.number
    return {"step": step, "line": error.line, "text": along + error.reason, "bad": True}
