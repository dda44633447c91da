"""The kiosk's CPU time on an empty scene, beside MediaPipe on every frame, and how soon each notices a newcomer.

python benchmarks/idle.py VIDEO

VIDEO is from a fixed camera, begins with an empty room, and shows people who enter and leave one at a time. Decoding
and drawing are left out. The truth comes from each frame's difference from the first, since MediaPipe sees people in
furniture: someone has arrived when they cover as much of the image as they usually do during their visit.
"""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

import cv2
import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.records import Frame
from actspot.kiosk.engine.config_checks import load_config
from actspot.kiosk.engine.counts import DailyCounts
from actspot.kiosk.engine.presenter import KioskPresenter
from actspot.kiosk.engine.visitors import ALONE, SimulatedVisitors
from actspot.model.file import load_model
from actspot.pipeline.loop import Pipeline
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.opening import open_source
from actspot.tracking.pose.mediapipe_weights import ensure_pose_model

GLIMPSE = 0.01  # of the image
CLEAR = 0.5  # seconds from anyone's presence, for a frame to count as empty
WEBCAM, SECONDS = StreamInfo(1280, 720, 30), 20
Looker = Callable[[Frame], bool]  # whether someone is there
opened = ExitStack()


def mediapipe_on_every_frame() -> Looker:
    import mediapipe
    from mediapipe.tasks.python import BaseOptions, vision

    options = vision.PoseLandmarkerOptions(BaseOptions(str(ensure_pose_model())), vision.RunningMode.VIDEO)
    task = opened.enter_context(vision.PoseLandmarker.create_from_options(options))

    def look(frame: Frame) -> bool:
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, frame.color)
        return bool(task.detect_for_video(image, round(frame.time * 1000)).pose_landmarks)

    return look


def kiosk(info: SourceInfo) -> Looker:
    config = load_config()
    pipeline = opened.enter_context(Pipeline(info, load_model(), config.recognition))
    show = KioskPresenter(config, info, DailyCounts(None))
    return lambda frame: bool(show.update(pipeline.process(frame)).bodies)


def run(frames: Iterable[Frame], *lookers: Looker) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each frame's time; and for each looker and frame, the CPU seconds and whether it saw someone."""
    times, results = [], []
    for frame in frames:
        _ = frame.color, frame.depth
        times.append(frame.time)
        for look in lookers:
            began = time.process_time()
            seen = look(frame)
            results.append((time.process_time() - began, seen))
    cost, seen = np.array(results).reshape(len(times), len(lookers), 2).T
    return np.array(times), cost, seen > 0


def visits(times: np.ndarray, covered: np.ndarray) -> list[tuple[float, float, float]]:
    """When each person is first glimpsed, has arrived, and is last seen."""
    groups = (list(group) for some, group in groupby(range(len(times)), lambda i: covered[i] > GLIMPSE) if some)
    return [
        (times[span[0]], times[span][np.argmax(covered[span] >= np.median(covered[span]))], times[span[-1]])
        for span in groups
        if times[span[-1]] - times[span[0]] > 2
    ]


def coverage(images: Iterable[np.ndarray], change: int) -> np.ndarray:
    """The share of each image that differs from the first."""
    small = np.array([np.atleast_3d(image[::8, ::8]).astype(np.int16) for image in images])
    return np.array([(np.abs(each - small[0]).max(2) > change).mean() for each in small])


def report_delays(title: str, times: np.ndarray, seen: np.ndarray, spans: list[tuple[float, float, float]]) -> None:
    noticed = [times[seen & (times >= glimpse)].min(initial=np.inf) for glimpse, _, _ in spans]
    for column, moment in ((1, "arriving"), (0, "the first glimpse")):
        delays = (f"{time - span[column]:+.1f}" for time, span in zip(noticed, spans, strict=True))
        print(f"  {title}, seconds after {moment}:", *delays)


def report(title: str, ours: np.ndarray, theirs: np.ndarray) -> None:
    print(
        f"{title}: {ours.mean() * 1000:.2f} ms a frame; MediaPipe {theirs.mean() * 1000:.2f} ms; "
        f"ratio {ours.mean() / theirs.mean():.3f}"
    )


def noisy_webcam(room: np.ndarray) -> Iterator[Frame]:
    room, rng = cv2.resize(room, (WEBCAM.width, WEBCAM.height)), np.random.default_rng(0)
    images = [np.clip(room + rng.normal(0, 4, room.shape), 0, 255).astype(np.uint8) for _ in range(7)]
    for index in range(SECONDS * 30):
        yield Frame(index / 30, load_color=images[index % len(images)].view)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    with open_source(parser.parse_args().video) as source:
        info = source.info
        times, (ours, theirs), (we_see, they_see) = run(source, kiosk(info), mediapipe_on_every_frame())
        spans = visits(times, coverage((frame.color for frame in source), 40))
        empty = np.all([(times < start - CLEAR) | (times > end + CLEAR) for start, _, end in spans], axis=0)
        room = next(source.frames()).color
    rate = info.color.fps
    report(f"The video's {empty.sum() / rate:.0f} empty seconds, at {rate:.0f} fps", ours[empty], theirs[empty])
    report_delays("The kiosk notices", times, we_see, spans)
    print(f"  Empty frames with someone: the kiosk {we_see[empty].mean():.0%}, MediaPipe {they_see[empty].mean():.0%}")

    camera = replace(info, color=WEBCAM)
    _, (ours, theirs), _ = run(noisy_webcam(room), kiosk(camera), mediapipe_on_every_frame())
    report(f"That room for {SECONDS} s from a cold start, at 720p and 30 fps with added noise", ours, theirs)

    visitors = SimulatedVisitors(load_config().actions, [ALONE], pause=SECONDS)
    frames = list(islice(visitors.frames(), (SECONDS + 6) * TICK_RATE))
    times, (depth,), (seen,) = run(frames, kiosk(visitors.info))
    idle = depth[(times > 1) & (times < SECONDS)] / 2  # every second frame at 30 fps is skipped undecoded
    report("A simulated empty room in depth, against that MediaPipe figure", idle, theirs)
    covered = coverage((np.where(frame.depth, frame.depth, frames[0].depth) for frame in frames), 300)
    report_delays("The kiosk notices", times, seen, visits(times, covered - covered[1]))


if __name__ == "__main__":
    with opened:
        main()
