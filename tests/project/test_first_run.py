"""Compiling the kernels: what the user is told, and installs that cannot be written to."""

import os
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

import pytest

from support.mkv_files import steady_captures, write_kinect_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's cache folder")
KERNEL = "from actspot.core.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"


def python(words, folder, cache):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA")}
    environment["XDG_CACHE_HOME"] = str(cache)
    command = [sys.executable, "-B", *words]
    return subprocess.run(command, cwd=folder, env=environment, text=True, capture_output=True, check=True)


def run(code, folder, cache):
    return python(["-c", code], folder, cache).stdout


def test_a_read_only_install_shows_progress_on_its_first_run_and_compiles_only_then(tmp_path):
    install, cache = tmp_path / "actspot", tmp_path / "cache"
    for package, place in (("actspot", install), ("actspot.models", install / "models")):
        shutil.copytree(Path(str(resources.files(package))), place, ignore=shutil.ignore_patterns("__pycache__"))
    for module in install.rglob("__init__.py"):
        module.with_name("__pycache__").touch()  # a file in the folder's place stops root too
    for name in "a.mkv", "b.mkv":
        write_kinect_file(tmp_path / name, steady_captures(8, color=False))
    words = ["-m", "actspot", "detect", "a.mkv"]
    assert python([*words, "b.mkv", "--jobs", "1"], tmp_path, cache).stderr.count("Compiling for this computer") == 1
    assert list(cache.glob("numba/*/*.nbc"))
    assert "ompiling" not in python(words, tmp_path, cache).stderr


def test_compiling_is_told_at_once_and_then_at_intervals(tmp_path):
    (tmp_path / "sums.py").write_text(KERNEL)
    code = (
        "import logging, sums; from actspot.core import compiling;"
        "logging.basicConfig(level='INFO', format='%(message)s');"
        "compiling._BETWEEN_NOTICES = 3600; sums.double(2); sums.double(2.0);"
        "compiling._BETWEEN_NOTICES = 0; sums.double(2j)"
    )
    first, *later = python(["-c", code], tmp_path, tmp_path).stderr.splitlines()
    assert (first.split()[0], later) == ("Compiling", ["Still compiling: step 3."])


def test_a_kernel_runs_where_nothing_can_be_written(tmp_path):
    (tmp_path / "sums.py").write_text(KERNEL)
    (tmp_path / "__pycache__").touch()
    assert run("import sums; print(sums.double(2))", tmp_path, tmp_path / "__pycache__") == "4\n"


def test_a_bundle_finds_its_cache_from_any_working_directory(tmp_path):
    code = (
        "import sys; sys.frozen = True; __file__ = '/bundle/sums.py';"
        f"exec(compile({KERNEL!r}, 'sums.py', 'exec')); double(2); print(len(double.stats.cache_hits))"
    )
    (tmp_path / "elsewhere").mkdir()
    assert [run(code, folder, tmp_path) for folder in (tmp_path, tmp_path / "elsewhere")] == ["0\n", "1\n"]
