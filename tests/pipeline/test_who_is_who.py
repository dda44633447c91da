"""Ids, pictures, pans and notices, through the whole pipeline, on scenes that are made from real footage."""

from functools import cache
from itertools import islice

import cv2
import numpy as np
import pytest

import actspot
from actspot.core.options import PipelineOptions
from actspot.core.records import Frame
from actspot.pipeline.clock import TickClock
from actspot.pipeline.loop import Pipeline
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.tracking.pose.backend import pose_backend
from support.events import check_promises
from support.performers import KnownPoses, actions, model, performing

needs_mediapipe = pytest.mark.skipif(not pose_backend().installed, reason="MediaPipe has no build for this machine")
WHITE = np.full((360, 640, 3), 255, np.uint8)


@cache
def images(path, count):
    with actspot.open(path) as source:
        clock = TickClock()
        frames = islice((frame for frame in source if clock.due(frame.time)), count)
        return [cv2.resize(frame.color, (640, 360), interpolation=cv2.INTER_AREA) for frame in frames]


@pytest.fixture
def her(data_folder):
    """Three seconds of jumping jacks."""
    return images(data_folder / "video/exercise/jumping_jacks.mp4", 45)


@pytest.fixture
def him(data_folder):
    """He stands, on white."""
    return images(data_folder / "video/exercise/squats.mp4", 45)


def run(scene, **options):
    info = SourceInfo("scene", "video", False, None, None, StreamInfo(640, 360, 15))
    with Pipeline(info, model(), PipelineOptions(**options)) as pipeline:
        results = [pipeline.process(Frame(n / 15, None, lambda image=image: image)) for n, image in enumerate(scene)]
        messages = [message for result in results for message in result.messages] + list(pipeline.finish())
    check_promises(messages)
    entered = [message.person for message in messages if message.kind == "entered"]
    return [result.people for result in results], entered, [m.event.action for m in messages if m.kind == "ended"]


def shifted(image, right):
    return cv2.warpAffine(image, np.float32([(1, 0, right), (0, 1, 0)]), (640, 360), borderMode=cv2.BORDER_REPLICATE)


@needs_mediapipe
def test_a_return_keeps_its_id_and_a_cut_does_not_pass_it_on(her, him):
    people, entered, _ = run(her[:15] + [WHITE] * 30 + her[15:30] + [shifted(image, -115) for image in him[:20]])
    assert entered == [1, 1, 2]
    assert [person.id for person in people[-1]] == [2]


@needs_mediapipe
def test_people_who_cross_keep_their_ids(her, him):
    def crossing(tick):
        front, back = shifted(her[tick], 170 - 8 * tick), shifted(him[tick], -285 + 8 * tick)
        return np.where(front.min(2, keepdims=True) < 170, front, back)

    people, entered, _ = run(map(crossing, range(45)))
    before, after = ([person.id for person in sorted(people[tick], key=lambda p: p.box.left)] for tick in (10, -1))
    assert (len(entered), len(before), after) == (2, 2, before[::-1])


@needs_mediapipe
def test_a_poster_is_nobody(her, him):
    scene = [np.hstack([him[15][:, 330:530], image[:, 200:]]) for image in her]
    _, entered, found = run(scene, nearest_only=True)
    assert (entered, set(found)) == ([1], {"jumping_jack"})


@needs_mediapipe
def test_someone_who_stands_still_stays_somebody(data_folder):
    people, entered, _ = run(images(data_folder / "video/webcam/static/subject01_4m.mp4", 70))
    assert (entered, all(people[4:])) == ([1], True)


@needs_mediapipe
def test_a_pan_is_not_a_walk(data_folder):
    still = images(data_folder / "video/webcam/static/subject01_4m.mp4", 70)
    people, _, found = run(shifted(image, 200 - 9 * tick) for tick, image in enumerate(still[:42]))
    (first,), (last,) = people[5], people[-1]
    assert (found, first.box.left - last.box.left > 0.4) == ([], True)
    assert np.abs(first.body.pose[0] - last.body.pose[0]).mean() < 5


@needs_mediapipe
def test_left_and_right_are_steady_with_a_blurred_face(her):
    scene = [image.copy() for image in her]
    for image in scene:
        image[76:142, 283:343] = cv2.blur(cv2.blur(image[76:142, 283:343], (21, 21)), (21, 21))
    people, _, found = run(scene)
    assert all(person.pose.points[1, 0] > person.pose.points[2, 0] for (person,) in people[4:])
    assert set(found) == {"jumping_jack"}


@needs_mediapipe
def test_someone_lying_when_first_seen_is_found(data_folder):
    with actspot.open(data_folder / "video/more-falls/subject1_fall_15.mp4") as source:
        scene = [np.pad(cv2.resize(f.color, (480, 360)), ((0, 0), (80, 80), (0, 0))) for f in source.frames(4.4)]
    people, entered, _ = run(scene)
    assert (entered, len(people[-1])) == ([1], 1)


@needs_mediapipe
@pytest.mark.parametrize("inverted", [False, True])
def test_an_upside_down_picture_gets_a_notice(her, caplog, inverted):
    run(cv2.rotate(image, cv2.ROTATE_180) if inverted else image for image in her[:20])
    assert caplog.text.count("upside down") == inverted


@pytest.mark.parametrize("fps", [3, 5])
def test_too_few_frames_give_a_notice_and_no_event(caplog, fps):
    found = actions(performing("squat"), depth=False, poses=KnownPoses(), fps=fps)
    assert (found, caplog.text.count("3 frames a second are too few")) == (([], 1) if fps == 3 else (["squat"], 0))


@needs_mediapipe
@pytest.mark.parametrize("clip", ["push-ups/20.mp4", "more-falls/subject1_fall_15.mp4"])
def test_someone_alone_on_the_floor_keeps_their_id(data_folder, clip):
    assert {message.person for message in actspot.watch(data_folder / "video" / clip)} == {1}
