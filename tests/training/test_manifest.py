import pytest

pytest.importorskip("scipy", reason="needs the train extra")

from actspot.core.errors import ActspotError
from actspot.training.datasets.manifest import read_manifest


def read(folder, text, encoding="utf-8"):
    (folder / "day 1").mkdir()
    for name in ("a.mkv", "b.mkv", "day 1/c.mkv"):
        (folder / name).touch()
    (folder / "manifest.csv").write_text(text, encoding)
    return read_manifest(folder)


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_it_reads_as_spreadsheets_save_it(tmp_path, separator, encoding, caplog):
    text = "File,Participant,Label,Split\nday 1\\c.mkv,Zoë,wave,Test\n\n./a.mkv, Anna ,,val\n"
    manifest = read(tmp_path, text.replace(",", separator), encoding)
    assert manifest.subjects == {tmp_path / "day 1/c.mkv": 2, tmp_path / "a.mkv": 1}
    assert manifest.actions == {tmp_path / "day 1/c.mkv": "wave"}
    assert (manifest.subject_names, manifest.splits) == ({1: "Anna", 2: "Zoë"}, {1: "validation", 2: "test"})
    assert "Left out 1 recordings" in caplog.text


def test_subjects_keep_their_own_numbers_however_they_are_spelt(tmp_path):
    manifest = read(tmp_path, "file,subject\na.mkv,P07\nb.mkv,p7\nday 1/c.mkv,P10\n")
    assert (list(manifest.subjects.values()), manifest.splits) == ([7, 7, 10], {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,action\na.mkv,wave", "has the columns file and subject"),
        ("", "has the columns file and subject"),
        ("file,subject\n../a.mkv,1", "line 2: '../a.mkv' is no recording"),
        ("file,subject\na.mkv", "line 2: the subject is missing"),
        ("file,subject\na.mkv,1\na.mkv,2", "line 3: a.mkv has another subject"),
        ("file,subject,action\na.mkv,1,wave\na.mkv,1,clap", "line 3: a.mkv has another action"),
        ("file,subject,split\na.mkv,1,train\nb.mkv,2", "line 3: the split is ''"),
        ("file,subject,split\na.mkv,Anna,train\nb.mkv,anna,test", "anna is in both train and test"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(ActspotError, match=message):
        read(tmp_path, text)
