"""Our quicker ways into MediaPipe give the poses that its own Python package gives."""

from contextlib import closing
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import actspot
from actspot.tracking.pose import mediapipe_weights
from actspot.tracking.pose.backend import pose_backend
from actspot.tracking.pose.mediapipe_library import PoseLandmarker
from actspot.tracking.pose.roi import Roi

needs_mediapipe = pytest.mark.skipif(not pose_backend().installed, reason="MediaPipe has no build for this machine")


@pytest.fixture(scope="module")
def images(data_folder):
    with actspot.open(data_folder / "video/exercise/jumping_jacks.mp4") as source:
        return [frame.color for frame in islice(source, 0, 20, 2)]


def landmarks(weights, images):
    with closing(PoseLandmarker(weights, video=True)) as landmarker:
        return np.array([landmarker.detect(image, 67 * number) for number, image in enumerate(images)])


@needs_mediapipe
def test_the_c_library_without_the_mask_gives_the_python_packages_poses_to_the_bit(images):
    import mediapipe
    from mediapipe.tasks.python import BaseOptions, vision

    published = mediapipe_weights.ensure_pose_model()
    options = vision.PoseLandmarkerOptions(BaseOptions(str(published)), vision.RunningMode.VIDEO)
    with vision.PoseLandmarker.create_from_options(options) as task:
        results = [
            task.detect_for_video(mediapipe.Image(mediapipe.ImageFormat.SRGB, image), 67 * number)
            for number, image in enumerate(images)
        ]
    expected = [[(mark.x, mark.y, mark.visibility) for mark in result.pose_landmarks[0]] for result in results]
    unmasked = mediapipe_weights.without_mask(published.read_bytes())
    assert unmasked != published.read_bytes()
    assert np.array_equal(landmarks(unmasked, images), expected)


@given(st.floats(-150, 310), st.floats(-150, 270), st.floats(3, 400))
def test_a_quick_crop_shows_each_pixel_where_its_corner_says(x, y, side):
    columns, rows = np.meshgrid(np.arange(160), np.arange(120))
    roi, image = Roi(x, y, side), np.uint8(np.dstack([columns, rows, np.full_like(rows, 255)]))
    crop, corner = roi.quick_crop(image, 96)
    positions = corner + (np.dstack(np.meshgrid(range(96), range(96))) + 0.5) * side / 96 - 0.5
    margin = 1 + side / 96
    inside = ((positions > margin) & (positions < np.subtract((159, 119), margin))).all(2)
    outside = ((positions < -margin) | (positions > np.add((159, 119), margin))).any(2)
    assert (np.abs(crop[..., :2] - positions)[inside] < 0.8).all()
    assert crop[..., 2][inside].all()
    assert not crop[outside].any()
    assert (np.abs(corner - roi.corner) <= margin).all()
