import pytest

from support.controller import simulated


@pytest.fixture
def arm():
    with simulated() as arm:
        yield arm
