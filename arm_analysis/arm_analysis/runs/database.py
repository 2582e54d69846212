"""Recorded runs in SQLite. Any number of processes may read and write at once."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import datetime
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from arm_analysis.runs import chunks
from arm_controller import Event, Telemetry
from arm_description.errors import ArmError, suggest
from arm_description.files.folders import data_folder
from arm_description.model import ArmModel, Array
from arm_description.model_json import model_from_json, model_to_json

FORMAT = 1
MAX_BYTES = 2_000_000_000
MAX_NAME = 200  # characters
_APPLICATION = 0x41524D53  # "ARMS"
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT UNIQUE,
    started TEXT NOT NULL,  -- ISO 8601, with the time zone
    arm TEXT NOT NULL,
    title TEXT NOT NULL,
    loop TEXT NOT NULL,
    payload REAL NOT NULL,  -- kg, at the start
    ticks INTEGER NOT NULL DEFAULT 0,
    lost INTEGER NOT NULL DEFAULT 0,
    duration REAL NOT NULL DEFAULT 0,
    size INTEGER NOT NULL DEFAULT 0,
    outcome TEXT  -- NULL while it is recorded, or if that was cut short
);
CREATE TABLE IF NOT EXISTS settings (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    gains TEXT NOT NULL,  -- JSON
    model BLOB NOT NULL  -- JSON, deflated
);
CREATE TABLE IF NOT EXISTS chunks (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    data BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS events (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS chunks_by_run ON chunks (run);
CREATE INDEX IF NOT EXISTS events_by_run ON events (run);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
PRAGMA journal_mode = WAL;
"""


class DatabaseError(ArmError):
    """The run database cannot be opened or written, or has no such run."""


@dataclass(frozen=True)
class Run:
    """A run as it is listed. Times within it count from its start."""

    id: int
    name: str | None
    started: str
    arm: str
    title: str  # the source of the motion, and any program's name
    loop: str
    payload: float
    ticks: int
    lost: int  # ticks that are missing
    duration: float
    size: int  # bytes
    outcome: str | None  # "done" or why not; None while it is recorded, or if that was cut short

    @property
    def label(self) -> str:
        return self.name or f"run {self.id}"


_SELECT = f"SELECT {', '.join(field.name for field in fields(Run))} FROM runs"


class RunDatabase:
    """`runs.db` in the user's data folder, unless a path is given. Each thread opens its own."""

    def __init__(self, path: str | PathLike[str] | None = None) -> None:
        self.path = Path(path) if path else data_folder() / "runs.db"
        with self._explaining():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._sql = sqlite3.connect(self.path, timeout=10)
        try:
            self._prepare()
        except DatabaseError:
            self.close()
            raise

    def close(self) -> None:
        self._sql.close()

    def __enter__(self) -> "RunDatabase":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Reading

    def runs(self, limit: int | None = None) -> list[Run]:
        """The newest first."""
        rows = self._rows(f"{_SELECT} ORDER BY id DESC LIMIT ?", -1 if limit is None else limit)
        return [Run(*row) for row in rows]

    def find(self, which: str | int) -> Run:
        """A run by its number or its name, or "last"."""
        which = str(which).strip()
        if which == "last":
            found = self.runs(1)
        else:
            query = f"{_SELECT} WHERE CAST(id AS TEXT) = ? OR name = ?"
            found = [Run(*row) for row in self._rows(query, which, which)]
        if not found:
            names = [run.name for run in self.runs() if run.name]
            hint = (
                suggest(which, names) if names and not which.isdecimal() else "see `arm runs list`"
            )
            raise DatabaseError(f"there is no run {which!r:.80}; {hint}")
        return found[0]

    def model(self, run: Run) -> ArmModel:
        with self._explaining():
            return model_from_json(zlib.decompress(self._setting(run, "model")).decode())

    def gains(self, run: Run) -> dict[str, Array]:
        """Those of the run's loop, at its start."""
        return {
            name: np.array(gain) for name, gain in json.loads(self._setting(run, "gains")).items()
        }

    def events(self, run: Run) -> list[Event]:
        query = "SELECT time, kind, text FROM events WHERE run = ? ORDER BY rowid"
        return [Event(*row) for row in self._rows(query, run.id)]

    def loops(self, run: Run) -> list[str]:
        """The position loops that it ran on, in turn."""
        query = "SELECT text FROM events WHERE run = ? AND kind = 'loop' ORDER BY rowid"
        switches = (text for (text,) in self._rows(query, run.id))
        return [loop for loop, _ in groupby([run.loop, *switches])]

    def ticks(self, run: Run) -> Iterator[Telemetry]:
        """In batches, so that memory does not grow with the run. `Telemetry.join` makes one."""
        left = run.ticks  # one that is being recorded has grown since it was listed
        with self._explaining():
            rows = self._sql.execute(
                "SELECT data FROM chunks WHERE run = ? ORDER BY rowid", [run.id]
            )
            while left > 0 and (some := rows.fetchmany(20)):
                batch = Telemetry.join([chunks.decode(data) for (data,) in some]).rows(0, left)
                left -= len(batch)
                yield batch
            rows.close()

    # Changing

    def check_name(self, name: str) -> str:
        """`name` as it would be stored, if a run can take it."""
        name = name.strip()
        if not (0 < len(name) <= MAX_NAME and name.isprintable()):
            raise DatabaseError(f"a run's name needs 1 to {MAX_NAME} printable characters")
        if name.isdecimal() or name == "last":
            raise DatabaseError(f"the name {name!r} could be taken for another run")
        if self._rows("SELECT 1 FROM runs WHERE name = ?", name):
            raise DatabaseError(f"there is already a run named {name!r}")
        return name

    def rename(self, run: Run, name: str) -> None:
        """A named run is never dropped to make room."""
        if name.strip() != run.name:
            self._change("UPDATE runs SET name = ? WHERE id = ?", self.check_name(name), run.id)

    def delete(self, run: Run | int) -> None:
        self._change("DELETE FROM runs WHERE id = ?", run.id if isinstance(run, Run) else run)

    def begin(
        self,
        model: ArmModel,
        title: str,
        loop: str,
        gains: Mapping[str, Array],
        payload: float,
        name: str | None = None,
    ) -> int:
        """Add an empty run, and return its number."""
        started = datetime.now().astimezone().isoformat(timespec="seconds")
        listed = json.dumps({key: gain.tolist() for key, gain in gains.items()})
        with self._explaining(), self._sql as sql:
            run = sql.execute(
                "INSERT INTO runs (name, started, arm, title, loop, payload) VALUES (?,?,?,?,?,?)",
                (name, started, model.name, title, loop, payload),
            ).lastrowid
            packed = zlib.compress(model_to_json(model).encode())
            sql.execute("INSERT INTO settings VALUES (?, ?, ?)", (run, listed, packed))
        assert run
        return run

    def append(self, run: int, ticks: Telemetry, events: Sequence[Event], units: Array) -> None:
        """All of it or none."""
        with self._explaining(), self._sql as sql:
            data = chunks.encode(ticks, units) if len(ticks) else b""
            if data:
                sql.execute("INSERT INTO chunks VALUES (?, ?)", (run, data))
            rows = [(run, event.time, event.kind, event.text) for event in events]
            sql.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)
            sql.execute(
                "UPDATE runs SET ticks = ticks + ?, lost = lost + ?, size = size + ?,"
                " duration = max(duration, ?) WHERE id = ?",
                (len(ticks), ticks.lost, len(data), ticks.time.max(initial=0.0), run),
            )

    def finish(self, run: int, outcome: str, lost: int = 0) -> None:
        self._change(
            "UPDATE runs SET outcome = ?, lost = lost + ? WHERE id = ?", outcome, lost, run
        )

    def make_room(self, max_bytes: int, keep: int) -> list[int]:
        """Drop the oldest unnamed runs but `keep` until the file fits, and return their numbers."""
        dropped = []
        while self.size > max_bytes:
            query = "SELECT min(id) FROM runs WHERE name IS NULL AND id != ?"
            ((oldest,),) = self._rows(query, keep)
            if oldest is None:
                break
            self.delete(oldest)
            dropped.append(oldest)
        return dropped

    @property
    def size(self) -> int:
        """In bytes."""
        return self._rows("PRAGMA page_count")[0][0] * self._rows("PRAGMA page_size")[0][0]

    def _prepare(self) -> None:
        ((application, version, tables),) = self._rows(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if application != _APPLICATION and (application or tables):
            raise DatabaseError(f"{self.path} is another program's database")
        if version > FORMAT:
            raise DatabaseError(
                f"{self.path} has format {version}, and this Arm Stack reads up to {FORMAT}; "
                "upgrade it"
            )
        with self._explaining():
            if not tables:
                self._sql.executescript(_SCHEMA)
            # A commit survives the process at once, and a power cut after the next checkpoint.
            self._sql.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")

    def _setting(self, run: Run, column: str) -> Any:
        if rows := self._rows(f"SELECT {column} FROM settings WHERE run = ?", run.id):
            return rows[0][0]
        raise DatabaseError(f"{run.label} has been deleted")

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._explaining():
            return self._sql.execute(query, values).fetchall()

    def _change(self, query: str, *values: object) -> None:
        with self._explaining(), self._sql as sql:
            sql.execute(query, values)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, zlib.error, UnicodeError) as error:
            raise DatabaseError(f"{self.path}: {getattr(error, 'strerror', error)}") from None
