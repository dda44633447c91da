import numpy as np
import pytest

from actspot.features.joint_dynamics import dynamics, pair_angles, structure
from actspot.features.motion_image import SIDE, motion_image, refilmed
from actspot.model.takes import KeypointTrack
from actspot.recognition.papers.classifier import centred_points
from support.pupils import doing


def test_structure_has_a_bit_for_each_threshold_that_the_mean_angle_exceeds():
    points = np.array([[(0, 0), (1, 0), (-3, 0)]] * 2, np.float32)  # 0, 45 and -71.6 degrees from straight ahead
    assert pair_angles(points)[0, 0] == pytest.approx([0, 45, 71.565], abs=1e-2)
    assert structure(points, 3).tolist() == [0b11, 0b111, 0b1111]  # thresholds of 0, 30, 60 and 90
    assert structure(points, 3, gain=0.5).tolist() == [0b1, 0b11, 0b11]


def test_dynamics_counts_each_joints_steps_by_direction():
    steps = np.array([[(0, 0), (0, 0)], [(2, 1), (-1, 2)], [(9, 3), (-1, -2)], [(1, -5), (-1, 1)]], np.float32)
    assert dynamics(steps.cumsum(0), 4).reshape(2, 4).tolist() == [[2, 0, 0, 1], [0, 2, 1, 0]]


def test_weighted_dynamics_hardly_counts_jitter():
    steps = np.array([[(0, 0), (0, 0)], [(4, 3), (0.001, 0.001)], [(-12, 16), (0.001, -0.001)]], np.float32)
    assert dynamics(steps.cumsum(0), 4, weighted=True) ** 2 == pytest.approx([0.2, 0.8, *[0] * 6], abs=1e-3)


def test_centred_points_are_the_same_from_any_place_and_in_any_units():
    joints = doing("zigzag")
    visible = np.ones(joints.shape[:2], bool)
    in_pixels = joints * (300, 300, 0) + (640, -200, 0)
    assert np.allclose(
        centred_points(KeypointTrack(joints, visible)), centred_points(KeypointTrack(in_pixels, visible)), atol=1e-4
    )


def moving_block(left=0):
    """A still body with flickering pixels, and a block that moves beside it."""
    frames = np.zeros((6, 240, 320), np.uint16)
    frames[:, 50:162, left + 50 : left + 100] = 3000
    frames[::2, 100:162:6, left + 50 : left + 100 : 6] = 0
    for number, frame in enumerate(frames):
        frame[50:70, left + 100 + 10 * number : left + 112 + 10 * number] = 2900
    return frames


def test_the_enhanced_picture_keeps_the_motion_and_drops_the_flicker():
    plain, enhanced = (motion_image(moving_block(), enhanced) for enhanced in (False, True))
    assert plain.shape == (SIDE, SIDE)
    assert plain[70:].max() > 100
    assert enhanced[70:].max() == 0
    assert enhanced[28:45, 80:].max() > 150


def test_a_picture_is_placed_by_the_person_and_no_bright_spot_dims_it():
    frames = moving_block()
    frames[1::2, 220:236, 10:26] = 60000  # flicker on the floor, some way off
    assert np.array_equal(motion_image(frames, True), motion_image(moving_block(), True))


def test_a_picture_depends_neither_on_the_place_nor_on_the_unit_of_depth():
    assert np.allclose(motion_image(moving_block(), True), motion_image(moving_block(90) // 5, True), atol=1)
    assert not motion_image(np.zeros((3, 8, 8), np.uint16), True).any()


def test_a_silhouette_is_refilmed_whole_mirrored_and_from_the_data_sets_distance():
    x, y = np.mgrid[-0.2:0.2:0.03, -0.8:0.8:0.03].reshape(2, -1)
    x[y > 0.6] += 0.3  # the top leans to the viewer's right
    points = np.stack([x, y, 0 * x, 0 * x + 0.03**2], 1, dtype=np.float32)
    (near,), (far,) = (refilmed([points + np.float32(place)]) for place in ((0, 0, -1, 0), (1.5, 0.5, -5, 0)))
    assert (near != far).sum() < 20
    rows, columns = np.nonzero(near)
    assert set(near[rows, columns]) == {2850}
    assert np.ptp(rows) == pytest.approx(162, abs=3)  # 1.6 m
    assert columns[rows < rows.min() + 10].mean() < columns.mean() - 20
    assert near[100:200, 150:180].all()
