"""Past runs."""

from dataclasses import asdict
from os import PathLike
from typing import Any

from arm_analysis import RunDatabase, render_report
from arm_pendant.requests import request

_LISTED = 200


class History:
    def __init__(self, database: str | PathLike[str] | None) -> None:
        self._path = database

    @request(anyone=True)
    def runs(self) -> list[dict[str, Any]]:
        with RunDatabase(self._path) as database:
            return [asdict(run) for run in database.runs(_LISTED)]

    def report(self, numbers: list[str]) -> str:
        with RunDatabase(self._path) as database:
            return render_report(database, [database.find(number) for number in numbers])
