"""Performances filmed by random depth cameras, and turned into maps by the run-time feature code."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.intrinsics import Intrinsics
from actspot.core.skeleton import ANKLE_HEIGHT, ANKLES, HIPS, KNEES, SHOULDERS
from actspot.features.body_grid import BodyGrid
from actspot.recognition.detector import KeypointSequence
from actspot.recognition.neural.networks import EdmmRunner
from actspot.simulation.depth_camera import Cuboid, draw_cuboids, draw_spheres, measure
from actspot.simulation.figure import BodyShape, Figure
from actspot.simulation.geometry import VirtualCamera, X, Y, Z, rotation, sample
from actspot.tracking.depth.floor import FloorPlane
from actspot.tracking.depth.regions import gather
from actspot.tracking.depth.scene import DepthScene, unproject
from actspot.tracking.depth.tracker import candidates
from actspot.training.catalogue import BUILT_IN, Catalogue
from actspot.training.datasets import DepthClip
from actspot.training.motion import FLIP, RATE, Clip, Span, heading, levelling, on_average_body
from actspot.training.synthesis import furniture
from actspot.training.synthesis.streams import Stream

_SURFEL_RADIUS = 0.01  # metres: just closes the gaps between a recorded surface's points
_BENDING = ((2.2, (3, 3)), (9, 3), (0.022, 3))  # a smooth warp of space, for other proportions and postures
_SENSOR_INTRINSICS = (
    Intrinsics(214, 192, 168, 168, 107, 96),
    Intrinsics(160, 120, 143, 143, 80, 60),
    Intrinsics(200, 200, 126, 126, 100, 100),
)


@dataclass(frozen=True)
class Performance:
    """A solid body in motion around the room's origin."""

    joints: Floats  # (ticks, 13, 3)
    spheres: Iterable[Floats]  # for each tick
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class DepthSample:
    """The EDMM network's input at one tick, and the true joints."""

    maps: NDArray[np.uint8]
    centre: Floats
    joints: Floats  # from the centre
    visible: NDArray[np.bool_]


def recorded_performance(
    recording: DepthClip, rng: np.random.Generator, lead: float = 0.5, catalogue: Catalogue = BUILT_IN
) -> Performance:
    """A real performer, resized, turned, perhaps mirrored, and at another speed."""
    mirror = rng.random() < 0.5
    clip = recording.clip.mirrored(catalogue) if mirror else recording.clip
    size = np.exp(rng.normal(-0.01, 0.07) + rng.normal(0, (0.08, 0.02, 0.08)))
    tilt = rotation(X, rng.normal(2, 3)) @ rotation(Z, rng.normal(0, 2))
    turn = rotation(Y, np.clip(rng.normal(0, 14), -30, 30))
    transform = (levelling(clip.joints) * size @ tilt.T @ turn).astype(np.float32)
    shift = np.array([0, ANKLE_HEIGHT, 0], np.float32) - np.median(clip.joints[:5, ANKLES].mean(1), 0) @ transform
    stretch = np.exp(rng.normal(0, 0.15))
    times = (np.arange((clip.duration * stretch + lead + 0.6) * TICK_RATE) + rng.random()) / TICK_RATE
    frames = np.clip((times - lead) / stretch * RATE, 0, len(clip.joints) - 1).astype(int)
    surface_transform = transform * FLIP[:, None] if mirror else transform

    waves, phases, swell = (rng.normal(0, spread, shape).astype(np.float32) for spread, shape in _BENDING)

    def placed(points: Floats, matrix: Floats) -> Floats:
        moved = points @ matrix + shift
        return np.asarray(moved + np.sin(moved @ waves + phases) * swell)

    def spheres(frame: int) -> Floats:
        surface = recording.surfaces[frame]
        result = np.full((len(surface), 4), _SURFEL_RADIUS * size[:2].max(), np.float32)
        result[:, :3] = placed(surface, surface_transform)
        return result

    spans = tuple(span.moved(lead, stretch) for span in clip.spans)
    return Performance(placed(clip.joints[frames], transform), map(spheres, frames), spans)


def figure_performance(stream: Stream, rng: np.random.Generator) -> Performance:
    """A simulated body of random build, size and direction."""
    limbs, trunk, head = np.exp(rng.normal((0.08, 0.05, 0), (0.14, 0.13, 0.08)))
    skirt = rng.uniform(0.4, 1.3) if rng.random() < 0.12 else 0.0
    size = np.float32(rng.uniform(0.55, 0.88) if rng.random() < 0.22 else rng.uniform(0.88, 1.12))
    head /= min(float(size), 1) ** 0.6  # a child's head is nearly full-grown
    figure = Figure(BodyShape(limbs, trunk, head, rng.uniform(0, 0.07), skirt))
    turn = rng.normal(0, 18) if rng.random() < 0.75 else rng.uniform(-100, 100)
    if stream.joints[:, SHOULDERS, 1].min() < 0.5:  # on the floor, people face any way
        turn = rng.uniform(-180, 180)
    joints = (stream.joints - stream.joints[:, HIPS].mean((0, 1)) * (1, 0, 1)).astype(np.float32) @ rotation(Y, turn)
    spheres = figure.spheres(joints)
    spheres += rng.normal(0, rng.uniform(0.002, 0.009), spheres.shape[1:]).astype(np.float32)  # creases in clothes
    return Performance(joints * size, spheres * size, stream.spans)


def random_camera(rng: np.random.Generator, *, whole_body: bool = False) -> VirtualCamera:
    distance = rng.uniform(1.0, 1.8) if rng.random() < 0.12 and not whole_body else rng.uniform(1.8, 4.4)
    height = rng.uniform(0.6, 2.2)
    aim = 1.3 if distance < 1.8 else 1.0
    pitch = np.degrees(np.arctan2(height - aim, distance)) + rng.normal(0, 2 if whole_body else 6)
    intrinsics = _SENSOR_INTRINSICS[rng.choice([0, 2] if whole_body else 3)]
    return VirtualCamera.placed(intrinsics, distance, height, pitch, rng.normal(0, 2))


def film(performance: Performance, rng: np.random.Generator, *, whole_body: bool = False) -> Iterator[DepthSample]:
    """One sample a tick of the person, with whatever furniture a silhouette might be left joined to."""
    camera = random_camera(rng, whole_body=whole_body)
    intrinsics = camera.intrinsics
    joined = draw_cuboids(camera, _joined_furniture(performance.joints, rng))
    obstacles = furniture.cabinet(rng, rng.normal(0, 0.4), rng.uniform(0.6, 1), 1.1)
    hiding = draw_cuboids(camera, obstacles if rng.random() < 0.12 and not whole_body else [])
    level = FloorPlane(np.ascontiguousarray(camera.axes.T), float(camera.position[1]) - rng.uniform(-0.03, 0.04))
    noise, edge_loss = rng.uniform(0.001, 0.013), rng.uniform(0, 0.7)
    seen = camera.see(performance.joints)
    pixels = intrinsics.project(seen)
    column, row = np.moveaxis(np.clip(pixels, 0, (intrinsics.width - 1, intrinsics.height - 1)).astype(int), -1, 0)
    visible = (np.abs(pixels - np.stack([column, row], -1)).max(-1) < 2) & (seen[..., 2] < hiding[row, column])
    points, solid = np.zeros((intrinsics.height, intrinsics.width, 4), np.float32), np.zeros(joined.shape, np.bool_)
    grid = BodyGrid()
    for tick, spheres in enumerate(performance.spheres):
        distances = joined.copy()
        draw_spheres(distances, camera, spheres)
        unproject(measure(distances, noise, edge_loss, rng) * np.float32(0.001), intrinsics, level, points, solid)
        if rng.random() < 0.02:
            grid = BodyGrid()  # as for a newcomer, of whom there is no motion yet
        maps = grid.push(gather(points, solid & (distances <= hiding)))
        centre = np.nan_to_num(grid.centre)
        joints = performance.joints[tick] - camera.position - centre
        yield DepthSample(maps, centre, joints, visible[tick] & (np.abs(joints).max(1) < 1.25))


def unaltered(recording: DepthClip, frames: NDArray[np.int64], level: Floats) -> Performance:
    """These frames of a recording, only turned upright."""
    spheres = (np.insert(recording.surfaces[frame] @ level, 3, _SURFEL_RADIUS, 1) for frame in frames)
    return Performance(recording.clip.joints[frames] @ level, spheres, ())


def as_measured(performance: Performance) -> Iterator[DepthSample]:
    """One sample a tick of a recorded surface's own points, with no camera between."""
    grid = BodyGrid()
    for joints, spheres in zip(performance.joints, performance.spheres, strict=True):
        spheres[:, 3] **= 2  # points are a radius apart
        maps = grid.push(spheres)
        centre = np.nan_to_num(grid.centre)
        yield DepthSample(maps, centre, joints - centre, np.ones(len(joints), np.bool_))


def keypoints(read: EdmmRunner, samples: Iterable[DepthSample]) -> KeypointSequence:
    """What a trained EDMM network makes of these samples."""
    readings = [(each.centre, read(each.maps)) for each in samples]
    return KeypointSequence(
        np.array([centre + reading.joints for centre, reading in readings]),
        np.array([reading.visible for _, reading in readings]),
        np.array([reading.logits for _, reading in readings]),
    )


def filmed(read: EdmmRunner, performance: Performance, rng: np.random.Generator) -> KeypointSequence:
    return keypoints(read, film(performance, rng, whole_body=True))


def as_seen(
    read: EdmmRunner, recording: DepthClip, rng: np.random.Generator, catalogue: Catalogue, *, camera: bool = True
) -> Clip:
    """The recorded motion with the EDMM network's own errors, for the joint network to get used to."""
    performance = recorded_performance(recording, rng, 0.1, catalogue)
    joints = (filmed(read, performance, rng) if camera else keypoints(read, as_measured(performance))).joints[:-5]
    joints = on_average_body(sample(joints, np.arange(0, len(joints), TICK_RATE / RATE)))
    return replace(recording.clip, joints=joints, spans=performance.spans)


def clutter_maps(rng: np.random.Generator, bystander: Floats) -> Iterator[NDArray[np.uint8]]:
    """The maps of whatever else the tracker would take for a candidate in a room.

    The spheres of the `bystander` cast a shadow in the shape of a person, which is not one either.
    """
    camera = random_camera(rng)
    blocks, heaps = furniture.room(rng)
    distances = draw_cuboids(camera, blocks)
    draw_spheres(distances, camera, heaps)
    empty = distances.copy()
    if rng.random() < 0.5:
        draw_spheres(distances, camera, bystander)
    scene, noise = DepthScene(camera.intrinsics), rng.uniform(0.001, 0.016)
    scene.update(measure(distances, noise, rng.uniform(0, 0.7), rng), None)
    pixels = scene.standing_out() if rng.random() < 0.7 else scene.solid
    masks = [mask for mask, _ in candidates(scene, pixels & (distances == empty))]
    grids = [BodyGrid() for _ in masks]
    for _ in range(rng.choice([1, 1, 5])):
        scene.update(measure(distances, noise, 0.4, rng), None)
        maps = [grid.push(gather(scene.points, mask & scene.solid)) for grid, mask in zip(grids, masks, strict=True)]
    yield from maps


def _joined_furniture(joints: Floats, rng: np.random.Generator) -> list[Cuboid]:
    lowest = joints[joints[:, HIPS, 1].mean(1).argmin()]
    x, height, z = lowest[HIPS].mean(0)
    sits = 0.35 < height < 0.7 and np.linalg.norm(lowest[KNEES].mean(0)[::2] - (x, z)) > 0.25
    if rng.random() < (0.55 if sits else 0.06):
        return furniture.seat(rng, x, z if sits else z - 0.45, min(height - 0.1, 0.5), float(heading(lowest)))
    if rng.random() < 0.12:
        size = (rng.uniform(0.1, 0.5), rng.uniform(0.3, 1.2), rng.uniform(0.1, 0.5))
        return [Cuboid((x + rng.choice([-1, 1]) * (0.25 + size[0] / 2), size[1] / 2, z + rng.normal(0, 0.15)), size)]
    if rng.random() < 0.04:
        behind = joints[..., 2].min() - rng.uniform(0.1, 0.25)
        return [Cuboid((x, 1.2, behind), (rng.uniform(0.8, 1.5), 2.4, 0.05))]  # a wall leant on
    return []
