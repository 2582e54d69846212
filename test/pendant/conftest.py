import pytest

from arm_pendant import Pendant
from support.controller import simulated, tidy
from support.pendant import pendant_page


@pytest.fixture(scope="module")
def live():
    with simulated(realtime=True) as arm:
        yield arm


@pytest.fixture
def arm(live):
    return tidy(live)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "programs"


@pytest.fixture
def url(arm, folder, tmp_path):
    with Pendant(arm, port=0, programs=folder, database=tmp_path / "runs.db") as pendant:
        yield pendant.url


@pytest.fixture
def page(browser, url):
    with pendant_page(browser, url) as page:
        yield page
