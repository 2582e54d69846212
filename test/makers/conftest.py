import pytest

from arm_description import load_arm
from support.urdfs import CASES, write


@pytest.fixture
def arm(command, monkeypatch, caplog):
    """Runs `arm` among the cases. `said` is all that a user would see, on one line."""
    monkeypatch.chdir(CASES)

    def run(line, *more):
        caplog.clear()
        result = command(line, *more)
        result.warnings = caplog.messages
        result.said = " ".join(" ".join([*caplog.messages, result.out, result.err]).split())
        return result

    return run


@pytest.fixture
def arm_file(tmp_path):
    """Loads a case, or URDF text, with these lines in an arm file."""

    def load(urdf, *lines):
        path = write(tmp_path, "arm.urdf", urdf) if "<" in urdf else CASES / urdf
        head = ["units: {length: mm, angle: deg}", f"urdf: {path}"]
        return load_arm(write(tmp_path, "arm.yaml", "\n".join([*head, *lines])))

    return load
