"""Files as each release wrote them still open whole, and mean what they meant to it."""

import json
import shutil

import pytest

from support.stored import READERS, flattened
from support.surface import RECORDS

FILES = [path for name in READERS for path in RECORDS.glob(f"*/{name}")]


def test_there_is_one_of_each_kind():
    assert {path.name for path in FILES} == set(READERS)


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_it_means_what_it_meant(path, tmp_path):
    meant = json.loads((path.parent / "meanings.json").read_text())[path.name]
    now = flattened(READERS[path.name](shutil.copy(path, tmp_path)))
    for name, value in meant.items():
        assert now[name] == pytest.approx(value, abs=1e-8), name
