import os

import pytest

from support.drivers import install_plugins


@pytest.fixture(scope="package", autouse=True)
def _plugins(tmp_path_factory):
    paths = install_plugins(tmp_path_factory.mktemp("plugins"))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(paths[0])
        patch.setenv("PYTHONPATH", os.pathsep.join(paths), prepend=os.pathsep)
        yield
