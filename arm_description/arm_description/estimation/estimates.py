"""The record of what the files did not give, and of what looks wrong in them."""

from collections import defaultdict

from arm_description.model import ArmModel

Names = dict[str, None]  # a set that keeps its order
PAYLOAD, ACCELERATIONS = "Payload", "Accelerations"  # the topics that others ask about


class Estimates:
    """Collects links and joints under the sentence that says how their figure was estimated."""

    def __init__(self) -> None:
        self._sentences: dict[str, Names] = defaultdict(dict)
        self._doubts: dict[str, Names] = defaultdict(dict)
        self._topics: Names = {}
        self._losses: dict[str, str] = {}  # for each fate of a mesh, its first case

    def note(self, topic: str, how: str, name: str = "", which: str = "") -> None:
        """Record one case of the sentence `TOPIC[ of NAMES][, which WHICH]: HOW.`"""
        subject = topic + " of {}" * bool(name) + f", which {which}" * bool(which)
        self._sentences[f"{subject}: {how}."][name] = None
        self._topics[topic.lower()] = None

    def lose_mesh(self, link: str, fate: str, example: str) -> None:
        loss = self._losses.setdefault(fate, f"{fate}, such as {example}")
        self._sentences[f"Meshes of {{}} {loss}"][link] = None

    def doubt(self, sentence: str, name: str = "") -> None:
        """What the user should look at, and what to do. `{}` stands for all of its names."""
        self._doubts[sentence][name] = None

    def sentences(self) -> tuple[str, ...]:
        """One for each kind of estimate, in the order in which they were made."""
        return _filled_in(self._sentences)

    def doubts(self) -> tuple[str, ...]:
        return _filled_in(self._doubts)

    def in_one_line(self) -> str:
        """What was lost, and what was estimated."""
        parts = [f"meshes {loss}" for loss in self._losses.values()]
        parts += [f"these are estimates: {', '.join(self._topics)}"] * bool(self._topics)
        return "; ".join(parts) + ". `arm info` tells more."


def is_estimated(model: ArmModel, topic: str) -> bool:
    """Whether any figure of a topic, as `Estimates.note` took it, is an estimate."""
    return any(each.startswith(topic) for each in model.estimates)


def payload_remedy(model: ArmModel) -> str:
    """What a refusal adds to the arm's payload, or nothing if that is stated."""
    remedy = "; that is an estimate, which `payload: {mass: KG}` in an arm file replaces"
    return remedy if is_estimated(model, PAYLOAD) else ""


def _filled_in(sentences: dict[str, Names]) -> tuple[str, ...]:
    return tuple(text.replace("{}", ", ".join(names)) for text, names in sentences.items())
