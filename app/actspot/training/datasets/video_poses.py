"""MediaPipe's poses in the videos that may be trained on. No simulation has its real errors."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from actspot.core.arrays import Floats
from actspot.core.options import PipelineOptions
from actspot.core.skeleton import JOINT_COUNT
from actspot.pipeline.clock import TickClock
from actspot.simulation.geometry import sample
from actspot.sources.opening import open_source
from actspot.tracking.pose.backend import pose_backend
from actspot.tracking.pose.tracker import PoseTracker
from actspot.training.cache import cached_array, feature_folder, stamps
from actspot.training.datasets.kinect import found
from actspot.training.datasets.motion_sets import in_image_plane, label_rule, weakly_labelled
from actspot.training.motion import RATE, Clip

FOLDER = "video"
_TRAINING_VIDEOS = {"webcam": "webcam/*/subject*.mp4", "more-falls": "more-falls/subject*.mp4"}
_STALE = 0.3  # seconds for which the last pose stands in for a missing one, as at run time


def training_videos(data: Path) -> list[tuple[str, Path]]:
    """Each with the name of its set."""
    return [(source, path) for source, glob in _TRAINING_VIDEOS.items() for path in found(data, FOLDER, glob)]


def video_clips(data: Path, has_subject: Callable[[int], bool]) -> Iterator[Clip]:
    for source, path in tqdm(training_videos(data), "measuring poses", leave=False, disable=None):
        subject, rule = int(re.findall(r"\d+", path.stem)[0]), label_rule(source, path.parent.name)
        if rule and has_subject(subject) and (poses := _main_poses(path)):
            clip = Clip(poses[0], (), source, f"{path.parent.name}/{path.stem}", subject, visible=poses[1])
            yield weakly_labelled(in_image_plane(clip), rule)


def _main_poses(video: Path) -> tuple[Floats, NDArray[np.bool_]] | None:
    """Of whoever is most in view, at `RATE` from when they are found: pixels, and which joints are visible."""
    rows = cached_array(feature_folder(video, stamps([video])), "poses", lambda: _measure(video))
    if len(rows) < RATE // 2:
        return None
    measured, times = rows[:, 0, 3], np.arange(rows[0, 0, 3], rows[-1, 0, 3], 1 / RATE)
    before = np.searchsorted(measured, times, "right") - 1
    lost = np.diff(measured, append=np.inf)[before] > _STALE
    joints = sample(rows[..., :2], np.where(lost, before, np.interp(times, measured, np.arange(len(rows)))))
    return joints, (rows[before, :, 2] > 0) & (times - measured[before] <= _STALE)[:, None]


def _measure(video: Path) -> Floats:
    """(ticks, 13, 4): x, y, whether it is visible, and the time."""
    tracks: dict[int, list[Floats]] = defaultdict(list)
    with open_source(video.absolute()) as source, closing(PoseTracker(pose_backend())) as tracker:
        clock = TickClock()
        for frame in source.frames():
            if clock.due(frame.time) and frame.color is not None:
                for track, pose in tracker.update(frame.color, PipelineOptions().people).items():
                    tracks[track].append(np.c_[pose.pixels, pose.visible, np.full(JOINT_COUNT, frame.time)])
    main = max(tracks.values(), key=lambda rows: sum(np.ptp(row[:, :2], axis=0).max() for row in rows), default=[])
    return np.array(main, np.float32).reshape(-1, JOINT_COUNT, 4)
