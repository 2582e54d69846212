"""What a step is called in the pendant's list and in a report."""

from arm_motion.programs.step import Step

_KINDS = {
    "move_joint": "Joint move",
    "move_via": "Via move",
    "move_line": "Line",
    "move_arc": "Arc",
    "move_circle": "Circle",
    "move_spline": "Spline",
    "wait_input": "Wait for input",
}
_UNITS = {"wait": " s", "payload": " kg"}
_PHRASES = {"via": "via {}", "to": "to {}", "times": "{} times", "number": "{}", "value": "{}"}


def title_of(step: Step) -> str:
    """Such as "Line to left" or "Wait 0.5 s"."""
    kind = _KINDS.get(step.kind) or step.kind.replace("_", " ").capitalize()
    if isinstance(step.value, str | float):
        return f"{kind} {_word(step.value)}{_UNITS.get(step.kind, '')}"
    keys = [key for key in _PHRASES if hasattr(step.value, key)]
    return " ".join(
        [kind, *(_PHRASES[key].format(_word(getattr(step.value, key))) for key in keys)]
    )


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return f"{value:g}"
    return value if isinstance(value, str) else "a given place"
