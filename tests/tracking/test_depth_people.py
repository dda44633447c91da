import cv2
import numpy as np
import pytest

import actspot
from actspot.core.options import PipelineOptions
from actspot.pipeline.loop import Pipeline
from actspot.recognition.neural.networks import Networks
from actspot.simulation.depth_camera import Cuboid, draw_cuboids, draw_spheres, measure
from actspot.simulation.geometry import VirtualCamera, Y, rotation
from actspot.tracking.depth.build import build_cost, describe_build
from actspot.tracking.depth.floor import find_floor_plane
from actspot.tracking.depth.tracker import SilhouetteTracker
from support.performers import (
    CAMERA,
    FIGURE,
    INTRINSICS,
    ROOM,
    depth_of,
    messages,
    model,
    performing,
    results,
    standing,
)


def tracked(images):
    tracker = SilhouetteTracker(Networks(model()).person_score)
    return [tracker.update(image, INTRINSICS, None, 4) for image in images]


def overlap(silhouette, joints, **view):
    true = depth_of([joints], **view | {"blocks": ()}) > 0
    return (silhouette.mask & true).sum() / (silhouette.mask | true).sum()


@pytest.mark.parametrize("camera", [(2.8, 1.2, 5, 0), (1.8, 0.8, -5, 0), (3.8, 2, 20, 0), (2.5, 2.4, 35, 6)])
def test_the_floor_gives_the_cameras_height_and_tilt(camera):
    level = find_floor_plane(
        depth_of(standing(1)[:1], camera=camera, noise=0.012) / np.float32(1000), INTRINSICS.rays()
    )
    assert level.height == pytest.approx(camera[1], abs=0.05)
    assert level.axes[1] @ VirtualCamera.placed(INTRINSICS, *camera).axes[:, 1] > np.cos(np.radians(1.5))


def test_with_no_floor_in_view_a_wall_gives_the_tilt():
    camera = (1, 2, 12)
    level = find_floor_plane(depth_of([], camera=camera, blocks=ROOM[1:2]) / np.float32(1000), INTRINSICS.rays())
    assert level.height is None
    assert level.axes[1] @ VirtualCamera.placed(INTRINSICS, *camera).axes[:, 1] > np.cos(np.radians(1.5))


def test_someone_there_from_the_first_frame_who_never_moves_is_kept():
    joints = standing(1)[0]
    images = [depth_of([joints], seed) for seed in range(7)]
    found = tracked(images[tick % 7] for tick in range(2 * 60 * 15))
    assert {tuple(silhouette.track for silhouette in tick) for tick in found} == {(1,)}
    assert overlap(found[-1][0], joints) > 0.8


def test_furniture_that_someone_walks_up_to_stays_out_of_their_silhouette():
    blocks = (*ROOM, Cuboid((0.6, 0.5, 0), (0.6, 1, 0.4)))
    path = standing(3) + np.linspace((-1.2, 0, 0), (0.05, 0, 0), 45)[:, None]
    (silhouette,) = tracked(depth_of([joints], n, blocks=blocks) for n, joints in enumerate(path))[-1]
    assert overlap(silhouette, path[-1]) > 0.8


def test_the_wall_that_someone_uncovers_is_not_a_second_person():
    path = np.concatenate([standing(2, at=-0.6), standing(2) + np.linspace((-0.6, 0, 0), (1.2, 0, 0), 30)[:, None]])
    assert [message.kind for message in messages(path)].count("entered") == 1


def test_a_nudged_camera_keeps_its_person_and_finds_the_floor_again():
    joints, views = standing(1)[0], [(2.8, 1.2, 5)] * 30 + [(2.8, 1.2, 10, 3)] * 50
    found = tracked(depth_of([joints], n, camera=view) for n, view in enumerate(views))
    assert [silhouette.track for silhouette in found[-1]] == [1]
    assert overlap(found[-1][0], joints, camera=views[-1]) > 0.8


def filmed(joints, pan, move):
    camera = VirtualCamera(INTRINSICS, CAMERA.position + np.float32(move), CAMERA.axes @ rotation(Y, pan))
    distances = draw_cuboids(camera, (*ROOM, Cuboid((2.3, 2, 0), (0.2, 4, 20))))
    draw_spheres(distances, camera, FIGURE.spheres(joints))
    return measure(distances, 0.006, 0.3, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("pan", "move", "walk"), [(15, (0, 0, 0), 0), (0, (0, 0, 0.8), 0), (-5, (0.5, 0.1, 0), 0), (-12, (0, 0, 0), 0.6)]
)
def test_the_cameras_movement_is_taken_out_of_the_bodys(pan, move, walk):
    shares = [0] * 4 + [*np.linspace(0, 1, 24)] + [1] * 3
    found = tracked(
        filmed(standing(1)[0] + np.float32([walk * s, 0, 0]), pan * s, np.multiply(move, s)) for s in shares
    )
    first, last = (tick[0].centre - tick[0].camera_shift for tick in (found[3], found[-1]))
    assert last - first == pytest.approx([walk, 0, 0], abs=0.1)


def test_a_swinging_door_is_not_the_camera():
    doors = [Cuboid((1.3, 1, -0.9), (0.9, 2, 0.05), 2 * tick) for tick in range(20)]
    found = tracked(depth_of(standing(1)[:1], n, blocks=(*ROOM, door)) for n, door in enumerate(doors))
    assert not found[-1][0].camera_shift.any()


def test_people_enter_and_leave():
    news = [(message.kind, message.person) for message in messages(standing(5, at=-0.7), standing(2, at=0.7))]
    assert news[:2] == [("entered", 1), ("entered", 2)]
    assert [kind for kind, _ in news[2:]] == ["left"]


@pytest.mark.parametrize("image", [depth_of([]), np.zeros((192, 214), np.uint16), np.full((192, 214), 65535, "u2")])
def test_nobody_is_found_where_nobody_is(image):
    assert not any(tracked([image] * 50))


@pytest.mark.parametrize("width", [0.5, 0.8, 1.0, 1.2])
@pytest.mark.parametrize("turn", [0, 30])
def test_a_wardrobe_is_not_a_person(width, turn):
    blocks = (*ROOM[:2], Cuboid((0.3, 0.9, -0.6), (width, 1.8, 0.5), turn))
    assert not any(tracked(depth_of([], seed, blocks=blocks) for seed in range(15)))


def test_a_real_room_has_one_person_without_chairs_or_floor(data_folder):
    path = data_folder / "recordings/real/urfall_room.oni"
    with actspot.open(path) as source, Pipeline(source.info, model(), PipelineOptions()) as pipeline:
        people = [person for result in pipeline.run(source) for person in result.people]
    assert {person.id for person in people} == {1}
    assert len(people) > 40
    for person in people:
        mask = cv2.resize(person.silhouette.view(np.uint8), (100, 100), interpolation=cv2.INTER_NEAREST)
        # The chairs stand left of 30 % and right of 76 % of the image, and all below 80 % is floor.
        assert not mask[:, :30].any()
        assert not mask[45:, 76:].any()
        assert not mask[80:].any()


def test_someone_15_cm_from_a_wall_is_found():
    joints, blocks = standing(1)[0], (ROOM[0], Cuboid((0, 2, -0.25), (20, 4, 0.2)))
    (silhouette,) = tracked(depth_of([joints], seed, blocks=blocks) for seed in range(20))[-1]
    assert overlap(silhouette, joints) > 0.8


def toppled(angle):
    """Falling to the right, face down."""
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    turn = np.array([(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)]) @ [(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)]
    return np.float32(standing(1)[0] @ turn.T + (-0.8, 0.12 * sin, 0))


def test_someone_is_followed_to_the_floor_and_back():
    angles = [0] * 10 + [*np.linspace(0, 90, 12)] + [90] * 50 + [*np.linspace(90, 0, 25)]
    found = results(np.array([toppled(angle) for angle in angles]), camera=(3.3, 1.4, 15))
    assert {tuple(person.id for person in result.people) for result in found} == {(1,)}


def test_someone_lying_when_first_seen_is_found():
    assert tracked(depth_of([toppled(90)], seed, camera=(3.3, 1.4, 15)) for seed in range(8))[-1]


def test_build_gives_a_return_its_id_and_a_shorter_stranger_another():
    adult, away = standing(1.5), standing(3, at=30)
    news = messages(np.concatenate([adult, away, adult * np.float32(0.9), away, adult]))
    assert [message.person for message in news if message.kind == "entered"] == [1, 2, 1]


def test_a_cut_to_a_shorter_stranger_passes_on_no_id():
    found = list(results(np.concatenate([standing(1.5), standing(1.5) * np.float32(0.93)])))
    ids = [person.id for result in found[22:] for person in result.people]
    assert set(ids) == {2}


@pytest.mark.parametrize("action", ["jump", "squat"])
def test_a_sudden_change_of_height_is_no_cut(action):
    assert [message.kind for message in messages(performing(action, action))].count("entered") == 1


def test_build_is_the_same_near_and_far_under_a_high_camera_and_has_no_widths_from_the_side():
    def build(joints, camera):
        tracker = SilhouetteTracker(lambda points: 1)
        (silhouette,) = tracker.update(depth_of([joints], camera=camera, blocks=ROOM[:2]), INTRINSICS, None, 1)
        return describe_build(silhouette, tracker.scene)

    joints = standing(1)[0]
    assert build_cost(build(joints, (2.2, 2.3, 28)), build(joints, (3.6, 2.3, 28))[None]) < 0.8
    side_on = build(joints[:, ::-1] * np.float32([1, 1, -1]), (2.8, 1.2, 5))
    assert side_on[0] == pytest.approx(build(joints, (2.8, 1.2, 5))[0], abs=0.02)
    assert np.isnan(side_on[1:]).all()
