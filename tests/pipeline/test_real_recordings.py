import cv2
import pytest

import actspot
from actspot.tracking.pose.backend import pose_backend

pytestmark = pytest.mark.skipif(not pose_backend().installed, reason="MediaPipe has no build for this machine")


def actions(path, **options):
    return [event.action for event in actspot.detect(path, **options)]


@pytest.mark.parametrize(
    ("clip", "action"), [("stand_up", "stand_up"), ("sit_down", "sit_down"), ("walk_towards", "walk")]
)
def test_phone_clips(data_folder, clip, action):
    assert actions(data_folder / f"video/sit-stand/{clip}.mp4") == [action]


def test_depth_and_colour_that_are_not_registered(data_folder):
    """A smoke test: this performer is in the training set."""
    (event,) = actspot.detect(data_folder / "recordings/real/utd_basketball_rgbd.oni")
    assert (event.action, event.streams) == ("basketball_shot", ("depth", "pose"))


def test_repetitions_are_counted(data_folder):
    assert actions(data_folder / "video/exercise/jumping_jacks.mp4") == ["jumping_jack"] * 8


def test_a_bout_is_one_event(data_folder):
    assert actions(data_folder / "KTH/person01_boxing_d1_uncomp.avi") == ["boxing"]


@pytest.mark.parametrize("clip", ["stand_up", "sit_down"])
@pytest.mark.parametrize(("step", "zoom"), [(2, 1), (1, 0.5)], ids=["15 fps", "half size"])
def test_a_poorer_copy_gives_the_same_action(data_folder, tmp_path, clip, step, zoom):
    with actspot.open(data_folder / f"video/sit-stand/{clip}.mp4") as source:
        images = [cv2.resize(frame.color[..., ::-1], None, fx=zoom, fy=zoom) for frame in source][::step]
    copy = cv2.VideoWriter(tmp_path / "copy.avi", cv2.VideoWriter.fourcc(*"MJPG"), 30 / step, images[0].shape[1::-1])
    for image in images:
        copy.write(image)
    copy.release()
    assert actions(tmp_path / "copy.avi") == [clip]


def test_only_results_and_our_own_messages_are_printed(data_folder, capfd):
    actions(data_folder / "video/signs/eat.mkv")
    assert capfd.readouterr() == ("", "")
