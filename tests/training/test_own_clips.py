from pathlib import Path

import pytest

pytest.importorskip("scipy", reason="needs the train extra")

from actspot.core.errors import ActspotError
from actspot.teaching.folder import LabelledClip
from actspot.training.datasets.own_clips import _subjects


def subjects(*names):
    return _subjects([LabelledClip(Path("clips/wave", name), "wave") for name in names], Path("clips"))[0]


@pytest.mark.parametrize(
    "names",
    [
        ("S001C001P003R001A010_rgb.avi", "S002C001P007R001A010_rgb.avi"),
        ("s2/person3.mp4", "s2/person7.mp4"),
        ("a1_s3_t1.mp4", "a1_s7_t1_1080p30.mp4"),
        ("sub-03_ses-1.mkv", "ses2_sub-07.mkv"),
        ("day1Participant3.mp4", "day1Participant7.mp4"),
        ("P3/take.mp4", "P7/take.mp4"),
    ],
)
def test_the_subject_is_the_performer(names):
    assert subjects(*names) == [3, 7]


def test_a_clip_of_no_action_need_not_name_its_subject():
    clips = [
        LabelledClip(Path("clips", action, name), action) for action, name in (("None", "idle.mp4"), ("a", "s3.mp4"))
    ]
    assert _subjects(clips, Path("clips"))[0] == [None, 3]


@pytest.mark.parametrize("names", [("s1_p2.mp4",), ("person1/person2.mp4",), ("person1.mp4", "s1.mp4")])
def test_a_doubtful_name_is_refused(names):
    with pytest.raises(ActspotError, match="Put person1"):
        subjects(*names)
