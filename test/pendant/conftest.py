import pytest

from arm_description.cell.draft import CellDraft
from arm_pendant import Pendant
from support.controller import tidy
from support.pendant import pendant_page
from support.rigs import RIGS


@pytest.fixture(scope="module")
def rig(request):
    """A live controller in this process, unless a module names its back ends."""
    with RIGS[getattr(request, "param", "live")]("industrial6") as rig:
        yield rig


@pytest.fixture
def arm(rig):
    rig.arm.stop()
    if rig.arm.cell.state.cell.text:
        rig.arm.cell.revise(CellDraft.new(rig.arm.cell.state.cell).text, "untitled")
    return tidy(rig.arm)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "programs"


@pytest.fixture
def pendant(rig, arm, folder, tmp_path):
    with Pendant(rig.other, port=0, programs=folder, database=tmp_path / "runs.db") as pendant:
        yield pendant


@pytest.fixture
def url(pendant):
    return pendant.url


@pytest.fixture
def page(browser, url):
    with pendant_page(browser, url) as page:
        yield page
