"""The parts of the pose tracker that read the image or the pose, without an estimator."""

import cv2
import numpy as np
import pytest

from actspot.core.records import Landmarks
from actspot.core.skeleton import ELBOWS, OTHER_SIDE, SHOULDERS, WRISTS
from actspot.tracking.pose.camera_motion import CameraMotion
from actspot.tracking.pose.clothing import ClothingDescriber, clothing_cost
from actspot.tracking.pose.descent import Descent
from actspot.tracking.pose.geometry import outline, shoulder_line
from actspot.tracking.pose.liveness import BodySnapshot
from actspot.tracking.pose.sides import SideFilter
from support.performers import standing

JOINTS = standing(1)[0]
ROOM = cv2.resize(np.random.default_rng(0).integers(40, 200, (30, 54, 3), np.uint8), (640, 360))


def pose(turn=0):
    pixels = np.c_[320 + 150 * JOINTS[:, 0] * np.cos(np.radians(turn)), 310 - 150 * JOINTS[:, 1]]
    return Landmarks(np.float32(pixels), np.ones(13, bool))


def with_body(room, body):
    mask = cv2.fillConvexPoly(np.zeros((360, 640, 1), np.uint8), np.int32(outline(pose())), 1)
    return np.where(mask, body, room).astype(np.uint8)


def moved(image, right, zoom=1):
    transform = cv2.getRotationMatrix2D((320, 180), 0, zoom) + np.array([(0, 0, right), (0, 0, 0)])
    return cv2.warpAffine(image, transform, (640, 360), borderMode=cv2.BORDER_REFLECT), transform


@pytest.mark.parametrize(("pan", "zoom"), [(6, 0), (-1.5, 0), (0, 0.01), (4, -0.005)])
def test_a_pan_or_a_zoom_does_not_move_a_still_body_or_bring_a_picture_to_life(pan, zoom):
    camera = CameraMotion()
    snapshot = BodySnapshot(ROOM, pose(), camera)
    for tick in range(15):
        image, transform = moved(ROOM, pan * tick, 1 + zoom * tick)
        pixels = np.float32(cv2.transform(pose().pixels[None], transform)[0])
        camera.update(image, [outline(Landmarks(pixels, pose().visible))])
        assert not snapshot.has_moved(image, [])
    assert np.abs(camera.to_scene(pixels) - pose().pixels).max() < 3


@pytest.mark.parametrize("room", [ROOM, np.full_like(ROOM, 255)], ids=["furnished", "blank"])
def test_a_passer_by_is_not_a_pan(room):
    camera = CameraMotion()
    for tick in range(15):
        image = with_body(room, ROOM[::-1])
        image[40:340, 20 + 6 * tick : 120 + 6 * tick] = ROOM[:300, :100]
        camera.update(image, [outline(pose())])
    assert np.array_equal(camera.to_scene(pose().pixels), pose().pixels)


def test_a_sway_is_life_but_noise_and_light_are_not():
    snapshot = BodySnapshot(ROOM, pose(), CameraMotion())
    assert snapshot.has_moved(with_body(ROOM, moved(ROOM, 1)[0]), [])
    assert not snapshot.has_moved(np.uint8(ROOM * 0.8 + np.random.default_rng(0).normal(0, 4, ROOM.shape)), [])


def test_clothing_is_the_same_in_other_light_and_ignores_the_head():
    def describe(image):
        describer.update(image)
        return describer.describe(image, pose())

    describer, red = ClothingDescriber(), with_body(ROOM, (160, 40, 40))
    faceless = cv2.circle(red.copy(), np.int32(pose().pixels[0]).tolist(), 20, (0, 0, 0), -1)
    first, *others = map(describe, (red, faceless, np.uint8(red * (0.6, 0.6, 0.45)), with_body(ROOM, (40, 40, 160))))
    same, dimmed, blue = (clothing_cost(first, other[None]) for other in others)
    assert (same, dimmed < 0.7, blue > 2) == (0, True, True)


def test_two_in_black_differ_by_their_sleeves():
    long_sleeves = with_body(ROOM, (20, 20, 20))
    short_sleeves = long_sleeves.copy()
    for shoulder, elbow, wrist in pose().pixels[[SHOULDERS, ELBOWS, WRISTS], :].transpose(1, 0, 2):
        cv2.polylines(short_sleeves, np.int32([[0.4 * shoulder + 0.6 * elbow, elbow, wrist]]), False, (110, 85, 70), 5)
    one, other = (ClothingDescriber().describe(image, pose()) for image in (long_sleeves, short_sleeves))
    assert clothing_cost(one, other[None]) > 1


def facings(poses):
    sides = SideFilter()
    return [shoulder_line(sides.update(each)).real > 0 for each in poses]


def test_flips_between_images_are_undone():
    flipped = Landmarks(pose().pixels[OTHER_SIDE], pose().visible)
    assert all(facings(([pose()] * 3 + [flipped] * 4 + [pose(), pose(95)]) * 6))


@pytest.mark.parametrize("ticks", [15, 60])
def test_a_real_turn_is_left_as_it_is(ticks):
    poses = [pose(turn) for turn in [180] * 20 + list(np.linspace(180, 540, ticks)) + [180] * 20]
    assert facings(poses) == [shoulder_line(each).real > 0 for each in poses]


def test_someone_who_fell_is_looked_for_where_the_image_has_changed():
    lying = Landmarks(np.float32(pose().pixels[:, ::-1] * (1, 0.5) + (80, 150)), pose().visible)
    fallen = cv2.fillConvexPoly(ROOM.copy(), np.int32(outline(lying)), (255, 255, 255))
    descent = Descent()
    descent.update(pose(), with_body(ROOM, (255, 255, 255)))
    assert descent.could_be(lying, pose(), fallen)
    assert not descent.could_be(lying, pose(), ROOM)
    assert not descent.could_be(Landmarks(lying.pixels * 0.2 + (220, 250), lying.visible), pose(), fallen)
