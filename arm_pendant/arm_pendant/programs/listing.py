"""What the page is told of a well-formed program, beside its steps."""

from typing import Any

import numpy as np

from arm_motion import Planner
from arm_motion.programs import Draft, Program
from arm_pendant.showing.display import rounded

_MOST_PLACES = 2000  # in all patterns
_MOST_POINTS = 20_000  # of all drawings, short of each stroke's ends

NO_PREVIEWS: dict[str, Any] = {"patterns": [], "strokes": []}


def definitions(draft: Draft | None) -> dict[str, Any]:
    if draft is None:
        return {"variables": [], "patterns": [], "routines": []}
    file = draft.program.document.value
    return {
        "variables": [_variable(n, draft.definition("variables", n)) for n in file.variables],
        "patterns": [_pattern(n, draft.definition("patterns", n)) for n in file.patterns],
        "routines": [{"name": name, "takes": each.takes} for name, each in file.routines.items()],
    }


def previews(program: Program, planner: Planner) -> dict[str, Any]:
    """In the base. Of a great many places only the first are shown, and a drawing is thinned."""
    patterns, room = [], _MOST_PLACES
    for name, poses in program.pattern_poses(planner).items():
        patterns.append({"name": name, "places": [rounded(p[:3, 3], 5) for p in poses[:room]]})
        room = max(room - len(poses), 0)
    strokes = [each for drawing in program.drawings(planner).values() for each in drawing]
    stride = 1 + sum(map(len, strokes)) // _MOST_POINTS
    thinned = [np.vstack([each[:-1:stride], each[-1:]]) for each in strokes[:_MOST_POINTS]]
    return {"patterns": patterns, "strokes": [rounded(each, 5) for each in thinned]}


def _variable(name: str, value: Any) -> dict[str, Any]:
    summary = f"starts as {value if isinstance(value, str) else 'a place'}"
    return {"name": name, "summary": summary, "data": {"value": value}}


def _pattern(name: str, data: Any) -> dict[str, Any]:
    if "grid" not in data:
        count = len(data if isinstance(data, list) else data["points"])
        return {"name": name, "summary": f"a list of {count}", "data": {}}
    return {"name": name, "summary": " \u00d7 ".join(map(str, data["grid"])), "data": data}
