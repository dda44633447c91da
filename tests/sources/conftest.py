import threading

import pytest


@pytest.fixture(autouse=True)
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - before:
        if thread.name.startswith("actspot") and thread.name != "actspot-openni":  # that one never ends, by design
            thread.join(10)
            assert not thread.is_alive(), f"{thread.name} is still running"
