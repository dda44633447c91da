"""That actspot keeps installing: its requirements, its lock, and its main job in new environments."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.commands import actions, run
from support.images import write_video

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet", "--system-certs"]
# PYTHONPATH could lead a new environment to this checkout, and hide a faulty install.
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH" and not name.startswith("NUMBA")}
IMPORT_ALL = """
import importlib, pkgutil
for package in "desktop", "kiosk", "render", "teaching", "batch":
    for module in pkgutil.walk_packages(importlib.import_module(f"actspot.{package}").__path__, f"actspot.{package}."):
        importlib.import_module(module.name)
"""
downloads = pytest.mark.skipif(
    not os.environ.get("ACTSPOT_TEST_INSTALL"), reason="downloads packages: set ACTSPOT_TEST_INSTALL=1"
)

spec = importlib.util.spec_from_file_location("lock", ROOT / "packaging/lock.py")
lock = importlib.util.module_from_spec(spec)
spec.loader.exec_module(lock)
PYTHONS = sorted({python for _, python in lock.TARGETS})


def applying(lines, target):
    platform, python = target
    environment = {"sys_platform": platform.system, "platform_machine": platform.machine, "python_version": python}
    return [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(environment)]


def locked(target):
    pins = applying(lock.LOCK.read_text().splitlines()[1:], target)
    versions = {each.name: str(each.specifier).removeprefix("==") for each in pins}
    assert len(versions) == len(pins), "two releases of one package apply"
    return versions


def test_the_lock_meets_every_requirement_everywhere():
    for target in lock.TARGETS:
        versions = locked(target)
        for wanted in applying(lock.requirements(target[0].lacks), target):
            version = versions.get(canonicalize_name(wanted.name))
            assert version and version in wanted.specifier, f"{wanted} is not locked: run `python3 run.py lock`"


def test_every_requirement_has_a_cap():
    assert {each.name for each in map(Requirement, lock.requirements()) if "99999" in each.specifier} == {"pip"}


def test_pip_and_the_set_up_script_accept_the_same_pythons():
    stated = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["requires-python"]
    assert list(Requirement(f"python{stated}").specifier.filter(f"3.{minor}" for minor in range(30))) == PYTHONS


@downloads
def test_the_locked_releases_have_wheels_everywhere_and_leave_nothing_unlocked():
    assert lock.lock_text(lock.LOCK.read_text()) == lock.LOCK.read_text()


@downloads
def test_a_plain_pip_install_compiles_nothing_anywhere():
    """pip takes the newest release even where that has no wheel, so pyproject.toml must rule such releases out."""

    def check(target):
        newest = lock.resolve(target, lock.dependencies(), wheels_only=False)
        assert lock.resolve(target, [f"{name}=={version}" for name, version in newest.items()]) == newest

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(check, lock.TARGETS))


def call(*command, **options):
    subprocess.run(command, check=True, env=CLEAN, **options)


def snapshot(folder):
    """A repository of the files as they are now, less those that git ignores, which could hide a fault."""
    listing = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), os.fsdecode(listing).split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for words in ["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=Snapshot"]:
        call(*git, *words)
    return folder


@downloads
def test_the_wheel_holds_every_file_and_no_cache(tmp_path):
    source = snapshot(tmp_path / "source")
    wanted = {path.relative_to(source / "app").as_posix() for path in source.glob("app/**/*") if path.is_file()}
    (source / "app/actspot/core/__pycache__").mkdir()
    (source / "app/actspot/core/__pycache__/kernel.nbc").touch()
    call(*UV, "build", f"--python={sys.executable}", "--out-dir", tmp_path, source)  # by way of the source release
    with zipfile.ZipFile(next(tmp_path.glob("actspot-*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if name.startswith("actspot/")}
    assert {name for name in held if not name.startswith("actspot/models/")} == wanted
    assert "actspot/models/default.actspot" in held


def newest_by_pip_from_a_git_url(python, source):
    call(python, "-m", "pip", "install", "--quiet", "--no-compile", f"git+{source.as_uri()}")


def newest(python, source):
    call(*UV, "pip", "install", f"--python={python}", "--refresh", source)


def oldest(python, source):
    install = [*UV, "pip", "install", f"--python={python}"]
    call(*install, "--resolution=lowest-direct", "--upgrade", "--only-binary=:all:", "-r", source / "pyproject.toml")
    call(*install, "--no-deps", source)


@pytest.fixture
def environment(tmp_path):
    yield tmp_path / "environment"
    shutil.rmtree(tmp_path / "environment", ignore_errors=True)  # over a gigabyte


@downloads
@pytest.mark.parametrize(
    ("version", "install"),
    [(PYTHONS[0], oldest), (PYTHONS[0], newest), (PYTHONS[-1], oldest), (PYTHONS[-1], newest_by_pip_from_a_git_url)],
)
def test_a_new_environment_recognises_depth_and_video(environment, tmp_path, version, install):
    call(*UV, "venv", "--seed", "--no-project", f"--python={version}", environment)  # uv fetches a missing Python
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    python = shutil.which("python", path=programs)
    install(python, snapshot(tmp_path / "source"))
    call(*UV[:3], "pip", "freeze", f"--python={python}")  # shown if the test fails
    call(python, "-c", IMPORT_ALL, cwd=tmp_path)

    def actspot(*words):
        new_user = CLEAN | {"XDG_CACHE_HOME": str(tmp_path / "cache")}  # so that the pose weights are fetched too
        done = run([programs / "actspot", *words], cwd=tmp_path, env=new_user)
        assert done.returncode == 0, done.stderr
        return done.stdout

    actspot("record", "demo", "-o", "demo.mkv", "--seconds", "5")
    assert "wave" in actions(actspot("detect", "demo.mkv", "--render", "demo.mp4"))
    if not importlib.util.find_spec("mediapipe"):
        return  # a platform with depth only
    if data := os.environ.get("ACTSPOT_DATA"):
        found = Counter(actions(actspot("detect", Path(data, "video/exercise/jumping_jacks.mp4"))))
        assert found["jumping_jack"] in (7, 8), found  # the clip's end cuts the eighth
        assert "basketball_shot" in actions(actspot("detect", Path(data, "recordings/real/utd_basketball_rgbd.oni")))
    else:
        assert actions(actspot("detect", write_video(tmp_path / "empty_room.mp4"))) == []
