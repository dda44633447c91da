"""Event F1 of the whole pipeline on UTD-MHAD's even subjects, staged in simulated rooms.

    python benchmarks/staged.py DATA MODEL [CONDITION...]

MODEL comes from `actspot train DATA --protocol odd`. A true event spans its whole clip, lead-in included, so a hit
needs an IoU of 0.3. For poses, the performers' skeletons stand in for MediaPipe, projected and jittered.
"""

import argparse
import random
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from staged_room import FPS, Setup, StagedSource

from actspot.core.actions import TICK_RATE
from actspot.core.options import PipelineOptions
from actspot.core.skeleton import ANKLES
from actspot.evaluation.labelled_recordings import new_metrics, score
from actspot.model.file import load_model
from actspot.pipeline.loop import Pipeline
from actspot.simulation.geometry import sample
from actspot.sources.base import FilteredSource, StreamInfo
from actspot.tracking.pose.tracker import TrackedPose
from actspot.training import datasets
from actspot.training.motion import RATE
from actspot.training.synthesis.virtual_webcam import in_image

NARROW, WIDE = "NFOV_2X2BINNED", "WFOV_2X2BINNED"
ROOMS = {
    "near": (Setup(WIDE, distance=1800), Setup(distance=1800)),
    "far": (Setup(distance=3800), Setup(NARROW, distance=3800)),
    "low": (Setup(NARROW, height=800, pitch=-5), Setup(WIDE, height=800, pitch=0)),
    "high": (Setup(height=2000, pitch=20), Setup(NARROW, height=2000, pitch=20)),
    "turned": (Setup(NARROW, turn=20), Setup(turn=-20)),
    "noisy": (Setup(noise=12), Setup(NARROW, noise=12)),
}
ACTIONS, SUBJECTS = range(1, 28), (2, 4, 6, 8)


def sessions():
    """Each one's condition, clips, set-up and seed."""
    for condition in ("kinect", "openni", "pose", "both"):
        for subject in SUBJECTS:
            setup = Setup("OPENNI") if condition == "openni" else Setup()
            yield condition, [f"a{action}_s{subject}_t1" for action in ACTIONS], setup, subject
    for room, (condition, setups) in enumerate(ROOMS.items()):
        for half, setup in enumerate(setups):
            clips = [f"a{a}_s{SUBJECTS[(a + room + 2 * half) % 4]}_t{2 + room % 2}" for a in ACTIONS]
            yield condition, clips, setup, 10 + 2 * room + half


def ten_quiet_minutes(data, model, offset):
    """Who enters and what is detected while a performer stands at this offset, which may be out of view."""
    source = StagedSource(data, ["a3_s2_t1"], Setup(NARROW, noise=12, offset=offset, rest=600 * FPS), 0)
    with Pipeline(source.info, model, PipelineOptions()) as pipeline:
        return [message.kind for frame in islice(source, 600 * FPS) for message in pipeline.process(frame).messages]


def side_by_side(data, model):
    """Two performers 1.2 m apart, each doing all the actions in an order of their own."""
    sources = []
    for subject, offset in ((2, -600), (4, 600)):
        clips = random.Random(subject).sample([f"a{action}_s{subject}_t4" for action in ACTIONS], len(ACTIONS))
        sources.append(StagedSource(data, clips, Setup(NARROW, offset=offset), 0))
    with Pipeline(sources[0].info, model, PipelineOptions()) as pipeline:
        news = []
        for left, right in zip(*sources, strict=False):
            news += pipeline.process(replace(left, load_depth=partial(np.minimum, left.depth, right.depth))).messages
    events, tally = [message.event for message in news if message.kind == "ended"], new_metrics(model, 0.3)
    for source, on_right in zip(sources, (False, True), strict=True):
        own = [event for event in events if (event.box.left + event.box.right > 1) == on_right]
        tally.add([event for event in source.truth if event.end < left.time - 0.9], own, left.time)
    return f"{sum(message.kind == 'entered' for message in news)} ids", tally.figures()


class WithBlankColor(FilteredSource):
    def __init__(self, source, depth):
        super().__init__(source)
        self.info = replace(source.info, color=StreamInfo(1280, 720, 30), depth=source.info.depth if depth else None)

    def _filter(self, frame):
        return replace(frame, load_color=lambda: np.zeros((1, 1, 3), np.uint8))


class SkeletonPoses:
    def __init__(self, skeletons, truth, seed):
        self.tracks = {1}
        times = np.arange(0, truth[-1].end + 2, 1 / TICK_RATE)
        joints = np.empty((len(times), 13, 3), np.float32)
        for event in truth:
            clip, during = skeletons[event.source], times >= event.start - 1.001
            joints[during] = sample(clip - clip[0, ANKLES].mean(0), (times[during] - event.start) * RATE - 2)
        flat, visible = in_image(joints, np.random.default_rng(seed), fixed=True)  # as the depth camera is
        self._poses = map(TrackedPose, flat[..., :2] * (640, -640) + (640, 360), visible)

    def update(self, image, most):
        return {1: next(self._poses)}

    def close(self):
        self.tracks = set()


def main(stage=StagedSource):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("conditions", nargs="*")
    args = parser.parse_args()
    model = load_model(args.model)
    if model.training["subjects"] != "odd":
        parser.error("the model must be trained with --protocol odd")
    skeletons = {clip.name: clip.joints for clip in datasets.utd_clips(args.data)}
    tallies = defaultdict(lambda: new_metrics(model, 0.3))
    for condition, clips, setup, seed in sessions():
        if args.conditions and condition not in args.conditions:
            continue
        random.Random(seed).shuffle(clips)
        source = stage(args.data, clips, setup, seed)
        truth, poses, names = source.truth, None, [condition, "all depth"]
        if condition in ("pose", "both"):
            source, names = WithBlankColor(source, depth=condition == "both"), [condition]
            poses = SkeletonPoses(skeletons, truth, seed)
        with source, Pipeline(source.info, model, PipelineOptions(), poses=poses) as pipeline:
            score(pipeline, source, truth, [tallies[name] for name in names])
    for name, tally in tallies.items():
        figures = tally.figures()
        print(f"{name:10}", *(f"{key} {figures[key]}" for key in ("events", "f1", "false_events", "mistakes")))
    for name, trial in {
        "empty": partial(ten_quiet_minutes, offset=1e5),
        "rest": partial(ten_quiet_minutes, offset=0),
        "two": side_by_side,
    }.items():
        if name in args.conditions or not args.conditions:
            print(f"{name:10}", trial(args.data, model))


if __name__ == "__main__":
    main()
