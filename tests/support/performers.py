"""Simulated people, rooms and cameras, from the shipped model's prototypes."""

from functools import cache

import numpy as np

from actspot.core.intrinsics import Intrinsics
from actspot.core.options import PipelineOptions
from actspot.core.records import Frame
from actspot.model.file import load_model
from actspot.pipeline.loop import Pipeline
from actspot.simulation.demo_room import routine
from actspot.simulation.depth_camera import Cuboid, draw_cuboids, draw_spheres, measure
from actspot.simulation.figure import BodyShape, Figure
from actspot.simulation.geometry import VirtualCamera, sample
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.tracking.pose.tracker import TrackedPose

INTRINSICS = Intrinsics(214, 192, 168, 168, 107, 96)
CAMERA = VirtualCamera.placed(INTRINSICS, distance=2.8, height=1.2, pitch=5)
ROOM = (Cuboid((0, -0.5, 0), (20, 1, 20)), Cuboid((0, 2, -1.5), (20, 4, 0.2)), Cuboid((-1.9, 0.8, -1), (0.6, 1.6, 0.5)))
FIGURE = Figure(BodyShape())
COLOR = StreamInfo(1280, 720, 30)
model = cache(load_model)


def performing(*names, at=0.0, rest=1.6):
    """Joints at 15 Hz."""
    actions = {action.name: action for action in model().actions}
    joints = routine([actions[name] for name in names], rest)
    # The last rest is long enough for a bout to be declared over.
    return np.concatenate([joints, np.repeat(joints[-1:], 15, 0)]) + np.array([at, 0, 0], np.float32)


def standing(seconds, at=0.0):
    return np.repeat(performing("wave", at=at)[:1], round(seconds * 15), 0)


@cache
def _room(camera_key, blocks):
    return draw_cuboids(VirtualCamera.placed(INTRINSICS, *camera_key), blocks)


def depth_of(skeletons, seed=0, camera=(2.8, 1.2, 5), blocks=ROOM, noise=0.004):
    distances = _room(camera, blocks).copy()
    for joints in skeletons:
        draw_spheres(distances, VirtualCamera.placed(INTRINSICS, *camera), FIGURE.spheres(joints))
    return measure(distances, noise, 0.3, np.random.default_rng(seed))


class KnownPoses:
    """Stands in for MediaPipe: each colour "image" is the skeletons themselves."""

    def __init__(self, joints_seen=13, shift=0):
        self.tracks, self._visible, self._shift = set(), np.arange(13) < joints_seen, shift

    def update(self, skeletons, max_people):
        seen = [CAMERA.see(joints) for joints in skeletons[:max_people]]
        self.tracks = set(range(1, len(seen) + 1))
        pixels = [points[:, :2] / points[:, 2:] * 640 + (640 + self._shift, 360) for points in seen]
        return {number: TrackedPose(points, self._visible) for number, points in enumerate(pixels, 1)}

    def close(self):
        self.tracks = set()


def results(*people, depth=True, poses=None, fps=15, speed=1.0, options=None, **view):
    """Runs the pipeline on these performers. One whose motion is over has gone."""
    stream = StreamInfo(INTRINSICS.width, INTRINSICS.height, fps) if depth else None
    info = SourceInfo("simulated", "mkv", False, None, stream, COLOR if poses else None, speed=speed)
    with Pipeline(info, model(), options or PipelineOptions(), poses=poses) as pipeline:
        for number in range(max(map(len, people)) * fps // 15):
            now = [sample(joints, number * 15 / fps) for joints in people if number * 15 / fps < len(joints)]
            load_depth = (lambda now=now, seed=number: depth_of(now, seed, **view)) if depth else None
            yield pipeline.process(
                Frame(number / fps / speed, load_depth, (lambda now=now: now) if poses else None, INTRINSICS)
            )


def messages(*people, **keywords):
    return [message for result in results(*people, **keywords) for message in result.messages]


def events(*people, **keywords):
    return [message.event for message in messages(*people, **keywords) if message.kind == "ended"]


def actions(*people, **keywords):
    return [event.action for event in events(*people, **keywords)]
