from importlib.util import find_spec

import pytest

if not all(map(find_spec, ("torch", "sklearn"))):  # the train extra
    collect_ignore = ["test_protocols.py", "test_recipes.py", "test_commands.py"]


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Reports and caches go to the test's own folder. The pose weights stay in the user's cache."""
    monkeypatch.chdir(tmp_path)
    if find_spec("filelock"):
        monkeypatch.setattr("actspot.training.cache._root", lambda: tmp_path / "cache")
