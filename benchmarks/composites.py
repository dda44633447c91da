"""Seeded scenes in which real performers, cut out of their clips, cross, return and replace each other.

The performers slide to their places, and do not walk. Colour is from the webcam clips at 4 m, and depth from UTD-MHAD.
"""

import pickle
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy.io import loadmat
from staged_room import _body_points, _draw, _empty_room, _sense

import actspot
from actspot.core.intrinsics import Intrinsics
from actspot.core.records import Frame
from actspot.pipeline.clock import TickClock
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.tracking.pose.mediapipe_weights import ensure_pose_model

FPS = 15
KINDS = ("crossing", "returning", "cuts")
_OFFSTAGE = 2.6  # metres from the middle


@dataclass(frozen=True)
class Visit:
    """One performer's time on stage, along straight lines between (seconds, metres to the right) points."""

    subject: int
    path: list[tuple[float, float]]
    distance: float  # metres
    take: int  # which of their clips: a return never repeats the last
    light: float  # on them alone


def script(kind, subjects, rng):
    order = [int(each) for each in rng.permutation(subjects)]
    visits = []

    def add(subject, path, distance):
        take = sum(visit.subject == subject for visit in visits)
        visits.append(Visit(subject, path, distance, take, rng.uniform(0.85, 1.15)))

    if kind == "crossing":  # they pass, meet and turn back, and pass again
        for subject, side, distance in zip(order, (-1, 1), (2.8, 3.4), strict=False):
            places = np.array([1.1, 1.1, -1.1, -0.05, -1.1, 1.1, 1.1]) * side + rng.uniform(-0.1, 0.1, 7)
            add(subject, list(zip((0, 1.5, 4.5, 6, 7.5, 10, 11), places, strict=True)), distance)
    elif kind == "returning":  # each comes twice, by either side, while the last leaves
        for number, subject in enumerate(order + [int(each) for each in np.roll(order, 1)[::-1]]):
            start, side, place = 4.5 * number, rng.choice([-1, 1]), rng.uniform(-0.6, 0.6)
            places = (side * _OFFSTAGE, place, place, rng.choice([-1, 1]) * _OFFSTAGE)
            add(subject, list(zip(start + np.array([0, 1.5, 3.5, 5]), places, strict=True)), rng.uniform(2.7, 3.4))
    else:  # each takes the last one's very place
        for number, subject in enumerate(order + order[:2]):
            add(subject, [(3 * number, 0), (3 * number + 2.99, 0)], 3)
    return visits


def frames(stage, visits, rng):
    """Each frame, with the number, box and visible share of each visit that is on stage."""
    for tick in range(round(max(visit.path[-1][0] for visit in visits) * FPS)):
        time, image, masks = tick / FPS, stage.room.copy(), {}
        for number, visit in sorted(enumerate(visits), key=lambda each: -each[1].distance):
            if visit.path[0][0] <= time <= visit.path[-1][0]:
                clip = stage.clip(visit.subject, visit.take)
                index = round((time - visit.path[0][0]) * FPS) % (2 * len(clip) - 2)  # forwards, then backwards
                body, across = clip[min(index, 2 * len(clip) - 2 - index)], np.interp(time, *np.transpose(visit.path))
                masks[number] = stage.draw(image, body, across, visit)
        covered, truth = np.zeros(image.shape[:2], bool), []
        for number, (mask, share_in_view) in reversed(masks.items()):
            if mask.any():
                left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
                box = np.divide((left, top, left + width, top + height), mask.shape[::-1] * 2)
                truth.append((number, box, share_in_view * (mask & ~covered).sum() / mask.sum()))
                covered |= mask
        yield stage.frame(time, image, rng), truth


class ColorStage:
    name, subjects = "colour", {"odd": (1, 5, 7), "even": (2, 4, 8, 10)}
    info = SourceInfo("composite", "video", False, None, None, StreamInfo(640, 360, FPS))
    _GESTURES, _FOCAL = ("greeting", "stop"), 480

    def __init__(self, data, cache_folder):
        self._data, self._cache = data, cache_folder
        with actspot.open(data / "video/people/one_by_one.mp4") as source:
            self.room = cv2.resize(next(iter(source)).color, (640, 360), interpolation=cv2.INTER_AREA)
        self._noise = np.random.default_rng(0).normal(0, 2, (7, 360, 640, 3)).round().astype(np.int16)
        self.clip = cache(self._clip)

    def _clip(self, subject, take):
        """RGBA images, with MediaPipe's own segmentation as their alpha."""
        name = f"{self._GESTURES[take % 2]}/subject{subject:02}_4m"
        kept = self._cache / f"{name.replace('/', '_')}.pickle"
        if not kept.exists():
            kept.write_bytes(pickle.dumps(_cut_out(self._data / f"video/webcam/{name}.mp4")))
        return pickle.loads(kept.read_bytes())

    def draw(self, image, body, across, visit):
        zoom = 1.75 * self._FOCAL / visit.distance / body.shape[0]
        left, top = 320 + across * self._FOCAL / visit.distance - zoom * body.shape[1] / 2, 180 - zoom * len(body) / 2
        layer = cv2.warpAffine(body, np.array([(zoom, 0, left), (0, zoom, top)]), (640, 360))
        alpha = layer[..., 3] / np.float32(255)
        image[:] = cv2.blendLinear(cv2.convertScaleAbs(layer[..., :3], alpha=visit.light), image, alpha, 1 - alpha)
        return alpha > 0.5, (alpha > 0.5).sum() / ((body[..., 3] > 127).sum() * zoom**2)

    def frame(self, time, image, rng):
        noisy = cv2.add(image, self._noise[rng.integers(7)], dtype=cv2.CV_8U)
        return Frame(time, load_color=lambda: noisy)


class DepthStage:
    name, subjects = "depth", {"odd": (1, 3, 5, 7), "even": (2, 4, 6, 8)}
    info = SourceInfo("composite", "mkv", False, None, StreamInfo(320, 288, FPS), None)
    _LENS, _HEIGHT = Intrinsics(320, 288, 252, 252, 160, 144), 1100
    _ACTIONS = (1, 3, 4, 9, 13, 19)  # of the arms, standing

    def __init__(self, data, cache_folder):
        self._data, self.room = data, _empty_room(self._LENS.rays(), self._HEIGHT, 4600).astype(np.float32)
        self.clip = cache(self._clip)

    def _clip(self, subject, take):
        name = f"a{self._ACTIONS[(subject + take) % len(self._ACTIONS)]}_s{subject}_t{take % 3 + 1}"
        depth = loadmat(self._data / f"UTD-MHAD/Depth/{name}_depth.mat")["d_depth"].transpose(2, 0, 1)
        bodies = [_body_points(image)[::2] for image in depth[::2]]
        feet = np.median(bodies[0][:, 0]), np.percentile(bodies[0][:, 1], 99.8), np.median(bodies[0][:, 2])
        return [np.float32(body - feet) for body in bodies]

    def draw(self, image, body, across, visit):
        points = body + np.float32([1000 * across, self._HEIGHT, 1000 * visit.distance])
        layer = _draw(points, self._LENS)
        np.minimum(image, layer, out=image)
        return layer < 1e4, (np.abs(points[:, 0] / points[:, 2]) < self._LENS.cx / self._LENS.fx).mean()

    def frame(self, time, image, rng):
        depth = _sense(image, 4, rng)
        return Frame(time, lambda: depth, intrinsics=self._LENS)


def _cut_out(path, max_frames=30):
    import mediapipe
    from mediapipe.tasks.python import BaseOptions, vision

    weights, mode = BaseOptions(str(ensure_pose_model())), vision.RunningMode.VIDEO
    options, clock, images = (
        vision.PoseLandmarkerOptions(weights, mode, output_segmentation_masks=True),
        TickClock(),
        [],
    )
    with actspot.open(path) as source, vision.PoseLandmarker.create_from_options(options) as landmarker:
        for frame in source:
            if len(images) < max_frames and clock.due(frame.time):
                color = np.ascontiguousarray(frame.color[:, 80:560])
                found = landmarker.detect_for_video(mediapipe.Image(mediapipe.ImageFormat.SRGB, color), clock.tick * 67)
                for mask in found.segmentation_masks or ():
                    images.append(np.dstack([color, np.uint8(255 * mask.numpy_view())]))
    left, top, width, height = cv2.boundingRect(np.uint8(np.max(images, axis=0)[..., 3] > 127))
    middle = round(np.nonzero(images[0][..., 3] > 127)[1].mean())
    half = min(max(middle - left, left + width - middle), middle, 480 - middle)
    return [image[top : top + height, middle - half : middle + half].copy() for image in images]
