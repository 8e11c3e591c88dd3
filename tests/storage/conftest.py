import pytest

import pyensemble as pe


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.pyens"


@pytest.fixture
def reloaded(path):
    def save_and_load(model, trusted=()):
        pe.save(model, path)
        return pe.load(path, trusted=trusted)

    return save_and_load
