"""The record of what the files did not give, and of what looks wrong in them."""

import re


class Estimates:
    """Collects links and joints under the sentence that says how their figure was estimated."""

    def __init__(self) -> None:
        self._names: dict[str, dict[str, None]] = {}
        self._doubts: dict[str, dict[str, None]] = {}

    def note(self, sentence: str, name: str = "") -> None:
        """Record one case. `{}` in the sentence stands for all of its names."""
        self._names.setdefault(sentence, {})[name] = None

    def doubt(self, sentence: str, name: str = "") -> None:
        """Likewise, for what the user should look at. The sentence ends with what to do."""
        self._doubts.setdefault(sentence, {})[name] = None

    def sentences(self) -> tuple[str, ...]:
        """One for each kind of estimate, in the order in which they were made."""
        return _filled_in(self._names)

    def doubts(self) -> tuple[str, ...]:
        return _filled_in(self._doubts)


def in_one_line(sentences: tuple[str, ...]) -> str:
    """What was estimated, by the words that each sentence begins with."""
    lost = [each for each in sentences if each.startswith("Meshes")]
    topics = [re.split(" of |:", each)[0].lower() for each in sentences if each not in lost]
    parts = [re.sub(r"^Meshes of .*? (?=were|could)", "meshes ", each) for each in lost]
    parts += [f"these are estimates: {', '.join(dict.fromkeys(topics))}"] * bool(topics)
    return "; ".join(parts) + ". `arm info` tells more."


def _filled_in(sentences: dict[str, dict[str, None]]) -> tuple[str, ...]:
    return tuple(text.replace("{}", ", ".join(names)) for text, names in sentences.items())
