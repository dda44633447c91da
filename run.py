#!/usr/bin/env python3
"""Set up actspot in .venv beside this file, and run it. Needs only Python 3.11 to 3.14.

python3 run.py                   open the app
python3 run.py detect clip.mp4   any other actspot command
python3 run.py install [EXTRA]   only set up, with any of: train cluster openni realsense test lint bench bundle
python3 run.py test [ARGS]       run the tests; ARGS go to pytest
python3 run.py check             run all that CI runs: the linters, the tests, and installs into new environments
python3 run.py lock [--renew]    bring constraints.txt in line with pyproject.toml; --renew takes the newest releases
"""

from __future__ import annotations

import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple


class Platform(NamedTuple):
    """A kind of machine for which constraints.txt is resolved."""

    system: str  # as sys.platform
    machine: str  # as platform.machine()
    oldest: tuple[int, ...]  # the release of glibc or macOS that the locked wheels need
    pythons: tuple[str, ...]
    lacks: tuple[str, ...] = ()  # extras that have no wheels


PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = (
    Platform("linux", "x86_64", (2, 34), PYTHONS),
    Platform("linux", "aarch64", (2, 34), PYTHONS[:-1]),
    Platform("linux", "aarch64", (2, 39), PYTHONS[-1:]),
    Platform("win32", "AMD64", (), PYTHONS),
    Platform("win32", "ARM64", (), PYTHONS[1:], lacks=("train",)),
    Platform("darwin", "arm64", (14,), PYTHONS),
    Platform("darwin", "x86_64", (13,), PYTHONS[:-1], lacks=("train",)),
)
FROM_SOURCE = ("openni",)  # it publishes no wheels

ROOT = Path(__file__).resolve().parent
LOCK = ROOT / "constraints.txt"
LOCKED = f"--constraint={LOCK.name}"
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
RECORD = VENV / "installed.txt"
LINTERS = ("ruff check --output-format concise .", "ruff format --check .", "mypy", "lint-imports")
ON_ALL_CORES = ("--numprocesses=auto", "--maxprocesses=8", "--dist=worksteal", "--timeout=900")
CHECK_LIBRARIES = """
import sys, actspot, actspot.core.system_libraries
try:
    actspot.core.system_libraries.check_for_tests()
except actspot.ActspotError as error:
    sys.exit(str(error))
"""


def main(arguments: list[str]) -> int:
    command, rest = arguments[:1], arguments[1:]
    if command == ["install"]:
        set_up(rest)
        return 0
    if command == ["test"]:
        set_up(["test"])
        os.chdir(ROOT)
        return subprocess.call([PYTHON, "-c", CHECK_LIBRARIES]) or become(["-m", "pytest", *(rest or ON_ALL_CORES)])
    if command == ["check"]:
        return check()
    if command == ["lock"]:  # without set_up, which fails while the two files disagree
        install(["uv"], pip_options([]))
        return become([str(ROOT / "packaging/lock.py"), *rest])
    set_up([])
    return become(["-m", "actspot", *arguments])


def check() -> int:
    """Every check runs, so that one run shows all that is wrong."""
    set_up(["test", "lint", "train", "cluster"])
    checks = {line: [str(PROGRAMS / line.split()[0]), *line.split()[1:]] for line in LINTERS}
    checks["python3 run.py test"] = [sys.executable, str(ROOT / "run.py"), "test"]
    environment = {**os.environ, "ACTSPOT_TEST_INSTALL": "1"}
    failed = [name for name, command in checks.items() if subprocess.call(command, cwd=ROOT, env=environment)]
    for name in failed:
        tell(f"Failed: {name}")
    return 1 if failed else 0


def set_up(extras: list[str]) -> None:
    """Install what is missing. Once done, this takes no time and no network until the requirements change."""
    if recorded() >= {fingerprint(), *extras}:
        return
    tell(f"Setting up {VENV}. The first time takes a few minutes.")
    options = pip_options(extras)
    if "train" in extras and sys.platform == "linux" and not any(VENV.glob("lib/*/site-packages/torch")):
        tell("On Linux, torch comes with several GB of CUDA. With no GPU, press Ctrl-C and see docs/install.md.")
    if LOCKED in options:
        install(["pip"], options)  # the one that comes with Python may not know the next option
        options.append(f"--build-constraint={LOCK.name}")
    install(["--editable", f".[{','.join(extras)}]" if extras else "."], options)
    earlier = recorded() if fingerprint() in recorded() else set()
    RECORD.write_text(" ".join({fingerprint(), *extras, *earlier}))


def recorded() -> set[str]:
    return set(RECORD.read_text().split()) if RECORD.exists() and PYTHON.exists() else set()


def fingerprint() -> str:
    """Changes when the requirements do, when the checkout moves, and when the system upgrades Python."""
    files = (ROOT / "pyproject.toml").read_bytes() + LOCK.read_bytes()
    return hashlib.sha256(bytes(ROOT) + bytes(PYTHON.resolve()) + files).hexdigest()


def pip_options(extras: list[str]) -> list[str]:
    """Make .venv if it is missing, and say how pip is to choose releases for it."""
    target = make_venv()
    for extra in set(extras) & set(target.lacks):
        sys.exit(f"The {extra} extra has no wheels for this machine. See docs/install.md.")
    options = ["--only-binary=:all:", f"--no-binary={','.join(FROM_SOURCE)}"]
    if system_release() < target.oldest:
        tell("This system is older than the tested packages need, so pip will look for earlier, untested ones.")
        return options
    return [*options, LOCKED]


def make_venv() -> Platform:
    """Keep .venv if it works and its Python is supported, or else make it anew."""
    machine = platform.machine()
    if sys.platform == "win32":  # Python may be built for another processor than the machine's
        machine = sysconfig.get_platform().replace("win-", "").upper()
    targets = {
        version: target
        for target in PLATFORMS
        for version in target.pythons
        if (target.system, target.machine) == (sys.platform, machine)
    }
    if not targets:
        sys.exit(f"actspot has no packages for {sys.platform} on {machine}. docs/install.md lists the platforms.")
    version = version_of([str(PYTHON)], needs="pip")
    if version in targets:
        return targets[version]
    others = [["py", f"-{each}"] if os.name == "nt" else [f"python{each}"] for each in reversed(list(targets))]
    for python in [[sys.executable], *others]:
        version = version_of(python)
        if version in targets:
            remedy = "Cannot make .venv. On Debian or Ubuntu, run `sudo apt install python3-venv`."
            step([*python, "-m", "venv", "--clear", str(VENV)], remedy)
            return targets[version]
    sys.exit(
        f"On this machine actspot needs Python {min(targets)} to {max(targets)}, and this is "
        f"{platform.python_version()}. Install one of those, and run this again."
    )


def version_of(python: list[str], needs: str = "sys") -> str:
    """As in "3.12", or nothing if that Python does not run or lacks the module."""
    if not shutil.which(python[0]):
        return ""
    code = f"import sys, {needs}; print('%d.%d' % sys.version_info[:2])"
    return subprocess.run([*python, "-c", code], capture_output=True, text=True, errors="replace").stdout.strip()


def system_release() -> tuple[int, ...]:
    """Of macOS or glibc."""
    release = platform.mac_ver()[0] or platform.libc_ver()[1]
    return tuple(int(part) for part in release.split(".") if part.isdigit())


def install(wanted: list[str], options: list[str]) -> None:
    remedy = "Installing failed, for the reason above. Check the network, the free space and docs/install.md."
    step([str(PYTHON), "-m", "pip", "install", *options, *wanted], remedy)


def step(command: list[str], remedy: str) -> None:
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):  # standard output is for the command's results
        sys.exit(remedy)


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def become(arguments: list[str]) -> int:
    """Hand over to .venv's Python, so that signals and the exit status are its own."""
    command = [str(PYTHON), "-P", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no exec; Ctrl-C is for the child to handle
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run this again to go on.")
