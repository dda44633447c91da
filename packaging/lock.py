"""Writes constraints.txt: exact releases that have wheels, for each platform and Python that run.py lists.

Run it as `python3 run.py lock`. Releases that are locked already stay, unless pyproject.toml now rules them out.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from run import FROM_SOURCE, LOCK, PLATFORMS, ROOT, Platform

Target = tuple[Platform, str]  # with a Python version
Pins = dict[str, str]  # versions by name

TARGETS = [(platform, python) for platform in PLATFORMS for python in platform.pythons]
HEADER = "# The releases that run.py installs. Written by `python3 run.py lock`: see docs/contributing.md.\n"
HELD = ["torch==2.13.0"]  # the release that trained the shipped model; renewing must not move it unseen
CUDA = re.compile(r"nvidia-|cuda-|triton$")  # each build of torch chooses its own


def resolve(target: Target, requirements: list[str], preferred: str = "", wheels_only: bool = True) -> Pins:
    """What would be installed there. Only the packages' metadata is fetched."""
    platform, python = target
    machine = "x86_64" if platform.machine in ("x86_64", "AMD64") else "aarch64"
    release = "_".join(map(str, platform.oldest))
    system = {"linux": f"manylinux_{release}", "win32": "pc-windows-msvc", "darwin": "apple-darwin"}[platform.system]
    environment = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": f"{release}.0"} if platform.system == "darwin" else {})
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--system-certs"]
    command += [f"--python={sys.executable}", f"--python-version={python}", f"--python-platform={machine}-{system}"]
    command += ["--only-binary=:all:", *(f"--no-binary={name}" for name in FROM_SOURCE)] if wheels_only else []
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "resolved.txt")
        output.write_text(preferred)  # uv keeps the releases that it finds in its output
        request = "\n".join(requirements)
        done = subprocess.run([*command, "-o", output], input=request, env=environment, text=True, capture_output=True)
        if done.returncode:
            raise SystemExit(f"{platform.system} on {platform.machine}, Python {python}: {done.stderr}")
        return dict(re.findall(r"^([\w.-]+)==(\S+)", output.read_text(), re.MULTILINE))


def requirements(lacks: tuple[str, ...] = ()) -> list[str]:
    """Those of building, of running and of the extras."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    extras = settings["project"]["optional-dependencies"]
    wanted = [each for extra in extras.keys() - set(lacks) for each in extras[extra]]
    return [*settings["build-system"]["requires"], *dependencies(), *wanted, *(HELD if "train" not in lacks else ())]


def dependencies() -> list[str]:
    return tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]


def lock_text(preferred: str) -> str:
    # The tests run on the first target, so the others take its releases where they can.
    tested = resolve(TARGETS[0], requirements(), preferred)
    preferred = "".join(f"{name}=={version}\n" for name, version in tested.items()) + preferred
    with ThreadPoolExecutor(8) as pool:
        resolved = pool.map(lambda target: resolve(target, requirements(target[0].lacks), preferred), TARGETS)
    users: dict[str, dict[str, list[Target]]] = defaultdict(lambda: defaultdict(list))
    for target, pins in zip(TARGETS, resolved, strict=True):
        for name, version in pins.items():
            users[name][version].append(target)
    # A constraint installs nothing, so it needs a marker only where targets differ in the release.
    return HEADER + "".join(
        f"{name}=={version}" + (f" ; {marker(targets)}\n" if len(users[name]) > 1 else "\n")
        for name in sorted(users)
        if not CUDA.match(name)
        for version, targets in users[name].items()
    )


def marker(targets: list[Target]) -> str:
    """An environment marker that holds on these targets, and on no other."""
    return " or ".join(dict.fromkeys(broadest_term(target, targets) for target in targets))


def broadest_term(target: Target, allowed: list[Target]) -> str:
    """Names only as much of the target as it takes to rule out all that are not allowed."""

    def conditions(platform: Platform, python: str) -> list[str]:
        values = {"sys_platform": platform.system, "platform_machine": platform.machine, "python_version": python}
        return [f"{name} == '{value}'" for name, value in values.items()]

    others = [conditions(*each) for each in TARGETS if each not in allowed]
    terms = (conditions(*target)[:length] for length in (1, 2, 3))
    return " and ".join(next(term for term in terms if all(other[: len(term)] != term for other in others)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 run.py lock", description=__doc__)
    parser.add_argument("--renew", action="store_true", help="take the newest releases that pyproject.toml allows")
    earlier = LOCK.read_text()
    text = lock_text("" if parser.parse_args().renew else earlier)
    LOCK.write_text(text, newline="\n")
    print(f"{LOCK.name} is unchanged." if text == earlier else f"Wrote {LOCK.name}. Now run `python3 run.py check`.")


if __name__ == "__main__":
    main()
