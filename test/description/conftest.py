import pytest

from arm_description import load_arm
from support.arms import BUNDLED, REAL, arm
from support.urdfs import TABLES, write


@pytest.fixture(params=[*BUNDLED, *REAL, *TABLES])
def any_arm(request):
    return arm(TABLES.get(request.param, request.param))


@pytest.fixture
def load(tmp_path):
    """Loads text as if a user had saved it."""

    def load(text, name="arm.urdf", **options):
        return load_arm(write(tmp_path, name, text), **options)

    return load
