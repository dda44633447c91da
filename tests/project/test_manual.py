"""What every page of the manual must hold to. The tests of each feature run its examples."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from actspot.cli.main import COMMANDS, main, parse
from actspot.core.options import MAX_PEOPLE
from actspot.events import files
from actspot.kiosk.engine import toml_file
from actspot.model import file, takes
from actspot.sources.limits import MAX_SIDE
from support.manual import DOCS, PAGES, ROOT, commands

FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text_of(page):
    return (DOCS / page).read_text("utf-8")


def shell_lines(page):
    blocks = (block for language, block in FENCED.findall(text_of(page)) if language == "sh")
    lines = (line for block in blocks for line in block.replace("\\\n", "").splitlines())
    return [shlex.split(re.sub(r" [>|] .*", "", line), comments=True) for line in lines]


def links(page):
    targets = re.findall(r'(?:\]\(|src=")([^)"]+)', FENCED.sub("", text_of(page)))
    parts = (target.partition("#") for target in targets if "://" not in target)
    return [((DOCS / page).parent / path if path else DOCS / page, anchor) for path, _, anchor in parts]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", path.read_text("utf-8")), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path)


def test_the_readme_leads_to_every_page():
    assert {path.resolve() for path, _ in links(PAGES[0])} >= {(DOCS / page).resolve() for page in PAGES[1:]}


@pytest.mark.parametrize("page", PAGES)
def test_commands_parse_and_name_scripts_and_extras_that_exist(page):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    for words in shell_lines(page):
        match words:
            case ["python3", "run.py", "install", *wanted]:
                assert set(wanted) <= extras.keys()
            case ["actspot", *rest] | ["python3", "run.py", *rest] if rest[:1] not in (["test"], ["check"], ["lock"]):
                assert parse(rest).run
    for script in re.findall(r"\b(?:benchmarks|packaging|native|docs)/[\w/-]+\.(?:py|sh)\b", text_of(page)):
        assert (ROOT / script).exists()
    assert set(re.findall(r'pip install (?:-e )?"\.\[(\w+)', text_of(page))) <= extras.keys()


def test_every_option_that_is_named_exists(capsys):
    for command in COMMANDS:
        with pytest.raises(SystemExit):
            main([command, "--help"])
    scripts = "".join(path.read_text("utf-8") for path in ROOT.glob("benchmarks/*.py"))
    known = set(re.findall(r"--[a-z-]+", capsys.readouterr().out + scripts))
    assert {option for page in PAGES for option in re.findall(r"`(--[a-z-]+)", text_of(page))} <= known


def test_python_snippets_are_on_pages_whose_snippets_are_run():
    assert {page for page in PAGES if "```python" in text_of(page)} == {"../README.md", "python.md", "triggers.md"}


def test_the_examples_of_recordings(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert [main(words) for words in commands("recordings.md")] == [0, 0, 0]
    assert '"frames"' in capsys.readouterr().out
    assert Path("take.mkv").stat().st_size


def test_the_stated_limits_are_the_real_ones():
    rows = re.findall(r"^\| [^|]+ \| (\d[^|]*) \|", text_of("limits.md").split("## Faulty")[0], re.MULTILINE)
    assert rows == [
        *(f"{side}x{side}" for side in MAX_SIDE.values()),
        f"{MAX_PEOPLE}",
        f"{file.MAX_BYTES >> 20} MB",
        *(
            f"{n} s"
            for n in (takes.MAX_TAKE_SECONDS, takes.MAX_COUNTEREXAMPLE_SECONDS, takes.MAX_TOTAL_COUNTEREXAMPLE_SECONDS)
        ),
        f"{takes.MAX_TAKES}",
        f"{files.MAX_FILE_BYTES >> 20} MB",
        f"{toml_file.MAX_BYTES >> 20} MB",
    ]
