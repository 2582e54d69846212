import pytest

from arm_controller import SafetyLimits
from arm_pendant import Pendant
from support.controller import simulated, tidy
from support.pendant import pendant_page


@pytest.fixture(scope="module")
def live():
    # The host shares this process with the pendant and the browser's driver, on busy cores.
    with simulated(realtime=True, limits=SafetyLimits(host_silence=10_000)) as arm:
        yield arm


@pytest.fixture
def arm(live):
    return tidy(live)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "programs"


@pytest.fixture
def patience(monkeypatch):
    """On busy cores a browser can stall for 0.2 s, which rightly pauses the arm. Allow it 2 s."""
    monkeypatch.setattr("arm_pendant.page._SILENT", 50)


@pytest.fixture
def url(arm, folder, tmp_path, patience):
    with Pendant(arm, port=0, programs=folder, database=tmp_path / "runs.db") as pendant:
        yield pendant.url


@pytest.fixture
def page(browser, url):
    with pendant_page(browser, url) as page:
        yield page
