"""Which spans of which recordings are taught, and whose movement each one is."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from actspot.core.errors import ActspotError
from actspot.core.records import Body, Box, Person
from actspot.teaching.folder import LabelledClip, _of_performer, find_examples
from actspot.teaching.takes import UnusableTake

FIRST = Person(1, Box(0, 0, 0.3, 0.5), np.zeros(1), body=Body())
TWO_PEOPLE = [(tick / 15, (FIRST, replace(FIRST, id=2))) for tick in range(15)]
CLIP = LabelledClip(Path("a.mp4"), "bow", 0.0, 1.0)


def test_labels_in_a_subfolder_win_over_its_name(tmp_path):
    for name in ("day1/s.mp4", "wave/a.mp4"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(b"a recording")
    (tmp_path / "day1/s.csv").write_text("person,action,start,end\n2,bow,1,2\n")
    examples = [each for found in find_examples(tmp_path).values() for each in found]
    assert [(each.action, each.start) for each in examples] == [("bow", 1), ("wave", 0)]
    assert examples[0].person == 2
    (tmp_path / "day1/t.mp4").write_bytes(b"a recording")
    with pytest.raises(ActspotError, match=r"Nothing says what .*t\.mp4"):
        find_examples(tmp_path)


@pytest.mark.parametrize("person", [1, 2])
def test_the_labelled_person_is_taken(person):
    assert {each.id for _, people in _of_performer(CLIP._replace(person=person), TWO_PEOPLE) for each in people} == {
        person
    }


@pytest.mark.parametrize("who", [{"person": 5}, {"person_name": "Anna"}])
def test_an_unknown_person_is_not_guessed_among_several(who):
    with pytest.raises(UnusableTake, match="Persons 1 and 2 are in view"):
        _of_performer(CLIP._replace(**who), TWO_PEOPLE)
    alone = [(time, people[:1]) for time, people in TWO_PEOPLE]
    assert _of_performer(CLIP._replace(**who), alone) == alone
