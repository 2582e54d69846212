"""Past runs."""

import io
from collections.abc import Generator
from dataclasses import asdict
from os import PathLike
from typing import Any

from arm_analysis import RunDatabase, render_report
from arm_analysis.runs.csv_file import CsvWriter
from arm_controller import Arm
from arm_description.errors import ArmError
from arm_pendant.requests import request

_LISTED = 200  # and every older one that has a name
_ROWS = 200  # that are formatted at once, as no other thread runs meanwhile


class History:
    def __init__(self, arm: Arm, database: str | PathLike[str] | None) -> None:
        self._arm, self._path = arm, database

    @request("runs", anyone=True)
    def runs(self) -> list[dict[str, Any]]:
        with RunDatabase(self._path) as database:
            listed = [run for i, run in enumerate(database.runs()) if i < _LISTED or run.name]
            return [asdict(run) | {"loops": database.loops(run)} for run in listed]

    @request("runs")
    def name_run(self, number: int, name: str) -> None:
        with RunDatabase(self._path) as database:
            database.rename(database.find(number), name)

    @request("runs")
    def delete_runs(self, numbers: list[int]) -> None:
        with RunDatabase(self._path) as database:
            runs, last = [database.find(number) for number in numbers], database.find("last")
            if last.id in numbers and last.outcome is None and self._arm.status.activity:
                raise ArmError(f"{last.label} is still being recorded")
            for run in runs:
                database.delete(run)

    def report(self, numbers: list[str]) -> str:
        with RunDatabase(self._path) as database:
            return render_report(database, [database.find(number) for number in numbers])

    def csv(self, number: str) -> Generator[bytes, None, None]:
        """In pieces, which one thread must take."""
        with RunDatabase(self._path) as database:
            run, text = database.find(number), io.StringIO(newline="")
            write = CsvWriter(text, database.model(run))
            for ticks in database.ticks(run):
                for first in range(0, len(ticks), _ROWS):
                    write(ticks.rows(first, first + _ROWS))
                yield text.getvalue().encode()
                text.seek(0)
                text.truncate()
            yield text.getvalue().encode()
