"""The record of what the files did not give."""


class Estimates:
    """Collects links and joints under the sentence that says how their figure was estimated."""

    def __init__(self) -> None:
        self._names: dict[str, dict[str, None]] = {}

    def note(self, sentence: str, name: str = "") -> None:
        """Record one case. `{}` in the sentence stands for all of its names."""
        self._names.setdefault(sentence, {})[name] = None

    def sentences(self) -> tuple[str, ...]:
        """One for each kind of estimate, in the order in which they were made."""
        return tuple(text.replace("{}", ", ".join(names)) for text, names in self._names.items())
