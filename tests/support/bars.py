"""A pose backend that takes coloured bars for people, and videos of them."""

import av
import numpy as np

from actspot.tracking.pose.backend import PoseBackend

RED, GREEN, BLUE = range(3)  # blue is furniture
WIDTH, HEIGHT = 50, 200
# Where each joint is in a bar.
ACROSS = np.array([0.5, 0.9, 0.1, 1, 0, 1, 0, 0.75, 0.25, 0.75, 0.25, 0.75, 0.25])
DOWN = np.array([0.06, 0.18, 0.18, 0.35, 0.35, 0.52, 0.52, 0.5, 0.5, 0.74, 0.74, 0.97, 0.97])


class BarBackend(PoseBackend):
    name = "bars"

    def __init__(self):
        self.calls = self.open_estimators = 0
        self.closed = False

    def new_estimator(self, *, tracking, sensitive=False):
        self.open_estimators += 1
        return BarEstimator(self, tracking, 150 if sensitive else 200)

    def close(self):
        self.closed = True


class BarEstimator:
    """Like MediaPipe, it keeps to whom it found last, and sees a different skeleton in furniture each time."""

    def __init__(self, backend, tracking, level):
        self.backend, self.tracking, self.level, self.last = backend, tracking, level, None
        self.rng = np.random.default_rng(backend.open_estimators)

    def estimate(self, crop):
        self.backend.calls += 1
        areas = (crop > self.level).sum((0, 1))
        channel = self.last if self.last is not None and areas[self.last] else int(areas.argmax())
        self.last = channel if self.tracking and areas[channel] else None
        if areas[channel] < 100:
            return None
        rows, columns = np.nonzero(crop[..., channel] > self.level)
        across, down = (self.rng.permutation(each) if channel == BLUE else each for each in (ACROSS, DOWN))
        points = np.c_[columns.min() + across * np.ptp(columns), rows.min() + down * np.ptp(rows)] / len(crop)
        return np.c_[points, np.ones(13)]

    def close(self):
        self.backend.open_estimators -= 1


def scene(lefts):
    image = np.zeros((360, 640, 3), np.uint8)
    for channel, left in lefts.items():
        image[80 : 80 + HEIGHT, left : left + WIDTH, channel] = 255
    return image


def film(path, images, fps=15):
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", fps, {"preset": "superfast", "g": "20"}, width=640, height=360)
        for image in images:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        file.mux(stream.encode(None))
    return path
