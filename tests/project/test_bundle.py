"""What the desktop bundle is built from. docs/packaging.md says how to check the bundle itself."""

import runpy
from importlib.util import find_spec

import pytest

from actspot.tracking.pose import mediapipe_weights
from support.manual import ROOT


@pytest.mark.skipif(not find_spec("mediapipe"), reason="needs MediaPipe")
def test_the_pose_weights_are_put_where_the_bundles_code_looks_for_them(tmp_path, monkeypatch):
    (weights := tmp_path / mediapipe_weights._FILE_NAME).write_bytes(b"these weights")
    monkeypatch.setattr(mediapipe_weights, "ensure_pose_model", lambda: weights)
    runpy.run_path(str(ROOT / "packaging/build.py"))["stage"](tmp_path / "staged")
    (module,) = (tmp_path / "staged").rglob("mediapipe_weights.py")
    assert runpy.run_path(str(module))["cached_pose_model"]().read_bytes() == b"these weights"
