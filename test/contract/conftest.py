from contextlib import ExitStack

import pytest

from arm_pendant import Pendant
from support.arms import arm as model_of
from support.controller import tidy
from support.operators import ByHand, ByScript
from support.pendant import VIEW, pendant_page
from support.rigs import RIGS


@pytest.fixture(scope="module", params=RIGS)
def rig(request, tmp_path_factory):
    """industrial6, with fingers so slow that a stop always finds them on their way."""
    file = tmp_path_factory.mktemp("arm") / "slow_fingers.urdf"
    file.write_text(model_of("industrial6").urdf.replace('velocity="0.06"', 'velocity="0.001"'))
    with RIGS[request.param](file) as rig:
        yield rig


@pytest.fixture
def arm(rig):
    return tidy(rig.arm)


@pytest.fixture(params=["script", "pendant"])
def operator(request, rig, arm, browser, tmp_path):
    """A second client of the same controller."""
    if request.param == "script":
        yield ByScript(rig)
        return
    with ExitStack() as stack:
        stack.enter_context(rig.time_passing())
        options = {"port": 0, "programs": tmp_path, "database": tmp_path / "runs.db"}
        pendant = stack.enter_context(Pendant(rig.other, **options))
        yield ByHand(stack.enter_context(pendant_page(browser, pendant.url, without=VIEW)))
