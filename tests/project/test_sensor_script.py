"""native/install-sensor.sh, with stand-ins for pyk4a, for Orbbec's wrapper and for all that it would do as root."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "native/install-sensor.sh"
SET_UP = """
from setuptools import Extension, setup
setup(name="pyk4a", version="1.5.0", ext_modules=[Extension("pyk4a", ["pyk4a.cpp"], libraries=["k4a"])])
"""
MODULE = """
#include <Python.h>
#include <k4a/k4a.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "pyk4a"};
PyMODINIT_FUNC PyInit_pyk4a() { return k4a() == 7 ? PyModule_Create(&module) : nullptr; }
"""
pytestmark = pytest.mark.skipif(
    not (sys.platform == "linux" and shutil.which("g++") and importlib.util.find_spec("setuptools")),
    reason="needs Linux, g++ and setuptools",
)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def wrapper(tmp_path):
    """As in Orbbec's, libk4a needs a second library that lies beside it."""
    folder = tmp_path / "k4a wrapper"
    write(folder / "include/k4a/k4a.h", "int k4a();")
    for name, code, links in (
        ("orbbec", "int orbbec() { return 7; }", []),
        ("k4a", "int orbbec(); int k4a() { return orbbec(); }", ["-L.", "-lorbbec"]),
    ):
        source = write(folder / f"lib/{name}.cpp", code)
        subprocess.run(
            ["g++", "-shared", "-fPIC", "-o", f"lib{name}.so", source, *links], cwd=source.parent, check=True
        )
    return folder


def install_femto(wrapper, folder):
    write(folder / "pyk4a-1.5.0/setup.py", SET_UP)
    write(folder / "pyk4a-1.5.0/pyk4a.cpp", MODULE)
    shutil.make_archive(folder / "index/pyk4a-1.5.0", "gztar", folder, "pyk4a-1.5.0")
    for name in "sudo", "install", "udevadm", "dpkg-query":
        write(folder / "bin" / name, "#!/bin/sh\necho ok installed").chmod(0o755)
    environment = os.environ | {
        "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
        "PYTHON": sys.executable,
        "PYTHONPATH": str(folder / "site"),
        "PIP_TARGET": str(folder / "site"),
        "PIP_FIND_LINKS": str(folder / "index"),
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one backwards
    }
    return subprocess.run(["sh", SCRIPT, "femto", wrapper], env=environment, capture_output=True, text=True)


def test_the_binding_finds_the_wrapper_by_itself(wrapper, tmp_path):
    done = install_femto(wrapper, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    subprocess.run([sys.executable, "-c", "import pyk4a"], cwd=tmp_path / "site", env={}, check=True)


def test_a_binding_that_does_not_load_is_a_failure(wrapper, tmp_path):
    (wrapper / "lib/liborbbec.so").unlink()
    done = install_femto(wrapper, tmp_path)
    assert done.returncode == 1
    assert "liborbbec.so" in done.stderr and "does not load" in done.stderr
