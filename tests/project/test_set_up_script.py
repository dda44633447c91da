"""When run.py installs, what, and with which Python. The programs that it would start are only noted."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def script(tmp_path, monkeypatch):
    """run.py on a current Linux PC, started by Python 3.11."""
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.commands, module.failing, module.pythons = [], None, {"python3": "3.11"}

    def call(command, **_):
        module.commands.append(line := " ".join(map(str, command)))
        if "venv" in command:
            shutil.rmtree(module.VENV, ignore_errors=True)
            module.PROGRAMS.mkdir(parents=True)
            module.PYTHON.write_text(module.version_of(command[: command.index("-m")]))
        return int(bool(module.failing and module.failing in line))

    def version_of(python, needs=None):
        if python == [str(module.PYTHON)]:
            return module.PYTHON.read_text() if module.PYTHON.exists() else ""
        return module.pythons.get(python[-1].replace("-", "python"), "")  # on Windows, `py -3.12`

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(subprocess, "call", call)
    module.become, module.version_of = list, version_of
    move(module, "linux", "x86_64", (2, 36))
    return module


def move(script, system, machine, release):
    script.sys = SimpleNamespace(platform=system, executable="python3", exit=sys.exit, stderr=sys.stderr)
    script.platform = SimpleNamespace(machine=lambda: machine, python_version=lambda: script.pythons["python3"])
    script.sysconfig = SimpleNamespace(get_platform=lambda: f"win-{machine.lower()}")
    script.system_release = lambda: release


def installed(script):
    return [line.split()[-1] for line in script.commands if "--editable" in line]


def installs(script):
    lines = [line for line in script.commands if "pip install" in line]
    assert lines
    return lines


def test_it_installs_once_and_passes_arguments_on(script):
    assert script.main([]) == ["-m", "actspot"]
    assert script.main(["detect", "a b.mkv"]) == ["-m", "actspot", "detect", "a b.mkv"]
    assert script.main(["test", "-x"]) == ["-m", "pytest", "-x"]
    script.main(["test"])
    script.main([])
    assert installed(script) == [".", ".[test]"]
    assert all("--only-binary=:all:" in line and "--constraint=constraints.txt" in line for line in installs(script))


@pytest.mark.parametrize("changed", ["pyproject.toml", "constraints.txt"])
def test_it_installs_again_after_a_failure_or_a_change_of_requirements(script, changed):
    script.failing = "--editable"
    with pytest.raises(SystemExit, match="Installing failed"):
        script.main([])
    script.failing = None
    script.main([])
    (script.ROOT / changed).write_text("changed")
    script.main([])
    assert installed(script) == ["."] * 3


@pytest.mark.parametrize("unsupported", ["3.9", "3.15"])
def test_it_takes_the_newest_supported_python_or_names_those_that_would_do(script, unsupported):
    script.pythons = {"python3": unsupported}
    with pytest.raises(SystemExit, match=f"needs Python 3.11 to 3.14, and this is {unsupported}"):
        script.main([])
    script.pythons |= {"python3.12": "3.12", "python3.13": "3.13"}
    script.main([])
    assert script.PYTHON.read_text() == "3.13"


def test_an_environment_that_no_longer_works_is_made_anew_and_forgets_its_extras(script):
    script.main(["test"])
    script.PYTHON.unlink()
    script.main([])
    script.main(["test"])
    assert installed(script) == [".[test]", ".", ".[test]"]


@pytest.mark.parametrize(
    ("machine", "python", "extras", "message"),
    [
        (("darwin", "x86_64", (15,)), "3.14", [], "needs Python 3.11 to 3.13"),
        (("darwin", "x86_64", (15,)), "3.13", ["train"], "train extra has no wheels"),
        (("win32", "ARM64", ()), "3.11", [], "needs Python 3.12 to 3.14"),
        (("linux", "armv7l", (2, 36)), "3.11", [], "no packages for linux on armv7l"),
    ],
)
def test_what_has_no_wheels_is_refused_before_any_download(script, machine, python, extras, message):
    move(script, *machine)
    script.pythons = {"python3": python}
    with pytest.raises(SystemExit, match=message):
        script.main(["install", *extras])
    assert not any("pip install" in line for line in script.commands)


def test_a_system_too_old_for_the_lock_gets_earlier_wheels_and_is_told(script, capsys):
    move(script, "linux", "x86_64", (2, 31))
    script.main([])
    assert all("--only-binary=:all:" in line and "--constraint" not in line for line in installs(script))
    assert "untested" in capsys.readouterr().err


def test_every_check_runs_though_one_fails(script, capsys):
    move(script, "darwin", "arm64", (15,))
    assert script.main(["check"]) == 0
    script.failing = "format"
    assert script.main(["check"]) == 1
    assert script.commands[-1].endswith("run.py test")
    assert capsys.readouterr().err.endswith("\nFailed: ruff format --check .\n")
