from importlib.util import find_spec

import pytest


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """So that no test resumes, or is refused for, a training of the developer's own."""
    if find_spec("filelock"):
        monkeypatch.setattr("actspot.training.cache._root", lambda: tmp_path / "cache")
