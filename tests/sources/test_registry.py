"""A kind of source is one entry, from which everything else follows."""

import subprocess
import sys
import threading

import pytest

from actspot.cli.main import main
from actspot.core.errors import ActspotError
from actspot.sources import registry
from actspot.sources.cameras import discovery
from actspot.sources.cameras.device import CameraInfo
from actspot.sources.opening import open_source
from support.fake_cameras import ScriptedDevice


class Periscope(ScriptedDevice):
    def __init__(self, spec):
        super().__init__(0.0)

    @staticmethod
    def find():
        return [CameraInfo("periscope:0", "Periscope")]


@pytest.fixture
def add_camera(monkeypatch):
    def add(name, device):
        monkeypatch.setattr(registry, name, device, raising=False)
        kind = registry.CameraKind(name, name, name.title(), f"{registry.__name__}:{name}")
        cameras = (kind, *registry.CAMERAS)
        for module in registry, discovery:
            monkeypatch.setattr(module, "CAMERAS", cameras)

    monkeypatch.setattr(registry, "CAMERAS", ())
    monkeypatch.setattr(discovery, "_searches", {})
    return add


def test_one_entry_makes_a_camera_known_everywhere(add_camera, capsys):
    add_camera("periscope", Periscope)
    assert discovery.find_cameras() == Periscope.find()
    with open_source("periscope:0") as source:
        assert next(iter(source)).color is not None
    main(["doctor"])
    assert "periscope:0  Periscope" in capsys.readouterr().out


def test_a_kind_that_fails_or_hangs_hides_no_other(add_camera, monkeypatch, capsys):
    released, searches = threading.Event(), []

    class Hung(Periscope):
        find = staticmethod(lambda: searches.append(1) or released.wait())

    class Broken(Periscope):
        find = staticmethod(lambda: 1 / 0)

    monkeypatch.setattr(discovery, "SEARCH_TIMEOUT", 0.5)
    for name, device in ("periscope", Periscope), ("hung", Hung), ("broken", Broken):
        add_camera(name, device)
    try:
        assert discovery.find_cameras() == Periscope.find()
        assert main(["doctor"]) == 1
    finally:
        released.set()
    report = capsys.readouterr().out
    assert ("does not answer" in report, "ZeroDivisionError" in report, len(searches)) == (True, True, 1)


def test_whatever_a_driver_raises_on_opening_is_one_line(add_camera):
    class Broken(Periscope):
        def connect(self):
            raise TypeError("abstract\nclass")

    add_camera("broken", Broken)
    with pytest.raises(ActspotError, match=r"^broken: The camera's software failed: abstract class \(TypeError\).$"):
        open_source("broken")


def test_every_entry_names_real_code():
    assert all(entry.load() for entry in (*registry.CAMERAS, *registry.FORMATS))


@pytest.mark.parametrize("command", [[], ["app"], ["detect"], ["kiosk"], ["record"]])
def test_help_names_every_camera_and_loads_no_driver(command):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    code += "; from actspot.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *command, "--help"], capture_output=True, text=True)
    assert all(kind.usage in " ".join(done.stdout.split()) for kind in registry.CAMERAS)
    assert not {"av", "cv2", "numba", "actspot.sources.cameras"} & set(done.stderr.split())
