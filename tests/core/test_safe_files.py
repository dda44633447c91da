"""The one way in which a user's file is written."""

import errno
import itertools
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import actspot
from actspot.core.errors import ActspotError
from actspot.core.safe_files import Draft, check_distinct, is_set_aside, remove_stale_drafts, write_output
from support.events import WAVE

on_posix = pytest.mark.skipif(os.name == "nt", reason="needs links and modes")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@given(st.lists(st.tuples(st.sampled_from([b"a", b"b", b"c", b"d"]), st.booleans(), st.integers(0, 9)), max_size=8))
def test_whichever_step_fails_nothing_is_lost(writes):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "e.csv")
        for content, complete, failing_call in writes:
            before, calls, written = contents(folder), itertools.count(), None

            def failing(function, calls=calls, failing_call=failing_call):
                def call(*arguments, **keywords):
                    if next(calls) == failing_call:
                        raise OSError(errno.EIO, "Input/output error")
                    return function(*arguments, **keywords)

                return call

            with pytest.MonkeyPatch.context() as patch, suppress(ActspotError):
                for name in ("fsync", "link", "rename", "replace", "open"):
                    patch.setattr(os, name, failing(getattr(os, name)))
                written = write_output(path, content, complete)
            after = contents(folder)
            assert set(before.values()) <= set(after.values())
            assert not written or written.read_bytes() == content
            assert complete or "e.csv" not in before or after["e.csv"] == before["e.csv"]
            assert all(name == "e.csv" or is_set_aside(Path(name)) for name in after)
            earlier = [value for name, value in after.items() if "earlier" in name]
            assert len(earlier) == len(set(earlier))


def test_python_keeps_typed_labels_and_piles_nothing_up(tmp_path, caplog):
    (path := tmp_path / "a.eaf").write_text("typed")
    actspot.write_events(path, [WAVE])
    path.write_bytes(path.read_bytes().replace(b' DATE="20', b' DATE="19'))
    actspot.write_events(path, [WAVE])
    assert sorted(contents(tmp_path)) == ["a.eaf", "a.earlier.eaf"]
    assert ((tmp_path / "a.earlier.eaf").read_text(), "a.earlier.eaf" in caplog.text) == ("typed", True)


@on_posix
def test_writers_at_once_lose_nothing(tmp_path):
    wanted = {str(number).encode() for number in range(24)}
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda content: write_output(tmp_path / "e.csv", content), wanted))
    assert sorted(contents(tmp_path).values()) == sorted(wanted)


def test_a_file_that_is_held_open_does_not_cost_the_result(tmp_path, monkeypatch):
    (path := tmp_path / "e.csv").write_text("in Excel")

    def refuse(source, target, replace=os.replace):
        if path in (Path(source), Path(target)):
            raise PermissionError(errno.EACCES, "in use")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse)
    with path.open(), pytest.raises(ActspotError, match=r"open in another program.*e\.newer\.csv"):
        write_output(path, b"new")
    assert contents(tmp_path) == {"e.csv": b"in Excel", "e.newer.csv": b"new"}


@on_posix
def test_links_and_modes_stay(tmp_path):
    (real := tmp_path / "real.csv").write_text("earlier")
    real.chmod(0o640)
    (link := tmp_path / "link.csv").symlink_to(real)
    write_output(link, b"new")
    assert contents(tmp_path) == {"link.csv": b"new", "real.csv": b"new", "real.earlier.csv": b"earlier"}
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)


@on_posix
def test_the_longest_name_can_be_set_aside(tmp_path):
    for content in (b"a", b"b"):
        write_output(tmp_path / f"{'é' * 125}.csv", content)
    assert sorted(contents(tmp_path).values()) == [b"a", b"b"]


def test_only_the_drafts_of_ended_processes_are_removed(tmp_path):
    code = "import os, pathlib, actspot.core.safe_files as f; d = f.Draft(pathlib.Path('e.csv')); os._exit(0)"
    with Draft(tmp_path / "e.csv") as draft:
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
        assert len(contents(tmp_path)) == 2
        remove_stale_drafts(tmp_path)
        assert list(contents(tmp_path)) == [draft.path.name]


@on_posix
def test_a_draft_that_was_removed_fails_and_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "e.csv").write_text("earlier")
    with Draft(path) as draft, pytest.raises(ActspotError, match="Cannot write"):
        draft.path.unlink()
        draft.publish()
    assert contents(tmp_path) == {"e.csv": b"earlier"}


def test_outputs_may_not_differ_only_in_case(tmp_path):
    with pytest.raises(ActspotError, match="another output"):
        check_distinct([tmp_path / "e.csv", tmp_path / "E.csv"], [])
