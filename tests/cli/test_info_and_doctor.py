"""`info` and `doctor`."""

import json
import subprocess
import sys

import pytest

from actspot.cli.main import main
from actspot.core import system_libraries
from actspot.model.file import load_model
from support.images import depth_image
from support.oni_files import DEPTH, OniFile
from support.sdks import ROOT


def test_info_loads_nothing_slow(tmp_path):
    path = OniFile().add_node(DEPTH, b"16zT", xnMirror=1).add_frame(DEPTH, 0, depth_image(0)).save(tmp_path / "a.oni")
    code = "import sys; from actspot.cli.main import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code, "info", "--json", path], capture_output=True, text=True)
    assert json.loads(done.stdout)["streams"] == {"depth": {"width": 32, "height": 24, "fps": 30, "frames": 1}}
    assert not {"numba", "cv2", "mediapipe", "onnxruntime", "PySide6"} & set(done.stderr.split())


def test_info_describes_a_model(capsys):
    (path,) = (ROOT / "models").glob("*.actspot")
    assert main(["info", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out).items() > json.loads(json.dumps(load_model(path).describe())).items()
    assert main(["info", str(path)]) == 0
    assert "swipe_left" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_info_prints_any_name_as_plain_text(tmp_path, capsys):
    path = OniFile().add_node(DEPTH, b"NONE").add_frame(DEPTH, 0, depth_image(0)).save(tmp_path / "caf\udce9\x1b.oni")
    assert main(["info", str(path)]) == 0
    assert "caf  .oni" in capsys.readouterr().out


def test_doctor_covers_every_topic_and_fails_on_a_problem(capsys, monkeypatch):
    monkeypatch.setattr(system_libraries, "_loads", lambda library: library != "libxkbcommon.so.0")
    status, report = main(["doctor"]), capsys.readouterr().out
    for topic in "Model", "Desktop app", "Poses", "Kinect, Femto", "OpenNI", "Webcam":
        assert f" {topic} " in report
    assert sys.platform != "linux" or (status, "sudo apt install libxkbcommon0" in report) == (1, True)
