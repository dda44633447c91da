#!/usr/bin/env python3
"""Set up actspot in .venv beside this file, and run it. Needs only Python 3.11 or later.

python3 run.py                   open the app
python3 run.py detect clip.mp4   any other actspot command
python3 run.py test [ARGS]       run the tests; ARGS go to pytest
python3 run.py install [EXTRA]   only set up, with any of: train cluster kinect openni lint bench bundle
"""

from __future__ import annotations

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CHECK_LIBRARIES = """
import sys, actspot, actspot.core.system_libraries
try:
    actspot.core.system_libraries.check_for_tests()
except actspot.ActspotError as error:
    sys.exit(str(error))
"""


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what an older Python meets first)
        sys.exit(f"actspot needs Python 3.11 or later, and this is {sys.version.split()[0]}. Run it with a newer one.")
    if arguments[:1] == ["install"]:
        set_up(arguments[1:])
        return 0
    if arguments[:1] == ["test"]:
        set_up(["test"])
        os.chdir(ROOT)
        return subprocess.call([PYTHON, "-c", CHECK_LIBRARIES]) or become("pytest", arguments[1:])
    set_up([])
    return become("actspot", arguments)


def set_up(extras: list[str]) -> None:
    """Install what is missing. Once done, this takes no time and no network until pyproject.toml changes."""
    record = VENV / "installed.txt"
    project = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    installed = set(record.read_text().split()) if record.exists() and PYTHON.exists() else set()
    if installed >= {project, *extras}:
        return
    print(f"Setting up {VENV}. The first time takes a few minutes.", file=sys.stderr)
    if not PYTHON.exists() or subprocess.run([PYTHON, "-m", "pip", "--version"], capture_output=True).returncode:
        remedy = "Cannot make .venv. On Debian or Ubuntu, run `sudo apt install python3-venv`."
        step([sys.executable, "-m", "venv", str(VENV)], remedy)
    wanted = f".[{','.join(extras)}]" if extras else "."
    remedy = "Installing failed, for the reason above. Check the network and the free space, and run this again."
    step([str(PYTHON), "-m", "pip", "install", "--editable", wanted], remedy)
    record.write_text(" ".join({project, *extras, *(installed if project in installed else ())}))


def step(command: list[str], remedy: str) -> None:
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):  # standard output is for the command's results
        sys.exit(remedy)


def become(module: str, arguments: list[str]) -> int:
    """Hand over to `python -m module`, so that signals and the exit status are its own."""
    command = [str(PYTHON), "-P", "-m", module, *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no exec; Ctrl-C is for the child to handle
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run this again to go on.")
