"""What a step is called in the pendant's list and in a report."""

from arm_motion.programs.step import Step

MESSAGE = "Message"  # how a stored run, which has only titles, tells such a step
_KINDS = {
    "message": MESSAGE,
    "move_joint": "Joint move",
    "move_free": "Free move",
    "move_via": "Via move",
    "move_line": "Line",
    "move_arc": "Arc",
    "move_circle": "Circle",
    "move_spline": "Spline",
    "wait_input": "Wait for input",
}
_UNITS = {"wait": " s", "payload": " kg"}
_PHRASES = {
    **{"via": "via {}", "to": "to {}", "until": "until {}", "times": "{} times"},
    **dict.fromkeys(("number", "signal", "value", "when", "name", "routine", "drawing"), "{}"),
    "in_": "in {}",
}


def title_of(step: Step) -> str:
    """Such as "Line to left + [0, 0, 50]" or "Wait 0.5 s"."""
    kind, value = _KINDS.get(step.kind) or step.kind.replace("_", " ").capitalize(), step.value
    if isinstance(value, str | float):
        return f"{kind} {_word(value)}{_UNITS.get(step.kind, '')}"
    if isinstance(value, dict):
        return f"{kind} " + ", ".join(f"{name} to {_word(each)}" for name, each in value.items())
    keys = [key for key in _PHRASES if getattr(value, key, None) is not None]
    words = [kind, *(_PHRASES[key].format(_word(getattr(value, key))) for key in keys)]
    if step.kind.startswith("move_") and value.offset:
        words.append(f"+ [{', '.join(map(_word, value.offset))}]")
    return " ".join(words)


def _word(value: object) -> str:
    value = getattr(value, "line", value)
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return f"{value:g}"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return str(value) if isinstance(value, str) else "a given place"
