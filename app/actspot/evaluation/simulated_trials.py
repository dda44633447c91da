"""Measures a model on subjects that it was not trained on, with the run-time scorer and spotter.

The motion is recorded unless a trial says otherwise. Cameras, and MediaPipe's errors, are simulated.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.errors import ActspotError
from actspot.core.records import Event
from actspot.core.skeleton import HIPS, SHOULDERS
from actspot.evaluation.metrics import EventMetrics
from actspot.model.kinds import TrainedModel
from actspot.recognition.detector import KeypointSequence, Observation
from actspot.recognition.neural.detector import ThresholdDetector
from actspot.recognition.neural.networks import Networks
from actspot.recognition.neural.scorer import Scorer
from actspot.training import datasets
from actspot.training.catalogue import BUILT_IN
from actspot.training.motion import Clip, levelled
from actspot.training.synthesis import library, virtual_sensor
from actspot.training.synthesis.streams import Stream, join, seated
from actspot.training.synthesis.virtual_webcam import in_image

LAPTOP_ACTIONS = ("swipe_left", "swipe_right", "wave", "clap", "circle_clockwise", "circle_counterclockwise", "push")
TRIGGERS = ("swipe_left", "swipe_right", "wave", "clap", "push")
_LAPTOP_CUT = 0.45  # metres from the shoulders down to the image's edge, which is above the hips
_CLIPS_A_CAMERA = 9


class SimulatedTrials:
    """Yields each trial's name and its tally, the main one first."""

    def __init__(self, model: TrainedModel, is_tested: Callable[[int], bool], sensitivity: float = 0.5) -> None:
        self._model, self._networks, self._is_tested = model, Networks(model), is_tested
        self._sensitivity = sensitivity
        self._rng = np.random.default_rng(2024)  # no training run draws from this stream

    def run(self, data: Path) -> Iterator[tuple[str, EventMetrics]]:
        """`data` is the folder of PRECOG or UTKinect, or the one that holds all four data sets."""
        own = datasets.kinect_set(data)
        if tuple(self._model.action_names) != (own.catalogue if own else BUILT_IN).names:
            raise ActspotError(f"The model {self._model.name} does not hold the actions of {data}. Train one there.")
        return self._continuous(own.streams) if own else self._built_in(data)

    def _built_in(self, data: Path) -> Iterator[tuple[str, EventMetrics]]:
        yield from self._depth_and_pose(data)
        clips = [levelled(clip) for clip in datasets.utd_clips(data) if self._is_tested(clip.subject)]
        clips = [replace(clip, joints=clip.joints - clip.joints[0].min(0)) for clip in clips]
        yield from self._laptop(clips)
        yield from self._idling(clips)

    def _continuous(self, streams: Sequence[Clip]) -> Iterator[tuple[str, EventMetrics]]:
        """Skeleton streams as recorded, and with their segments in a random order."""
        streams = [library.standardised(stream) for stream in streams if self._is_tested(stream.subject)]
        for name in ("as recorded", "shuffled"):
            metrics = self._metrics()
            for stream in streams:
                clips = [stream] if name == "as recorded" else self._shuffled(list(library.segments([stream])))
                joined = join(clips, repeat(0), self._rng)
                self._add(
                    metrics, joined, KeypointSequence(joined.joints, np.ones(joined.joints.shape[:2], np.bool_)), None
                )
            yield name, metrics

    def _depth_and_pose(self, data: Path) -> Iterator[tuple[str, EventMetrics]]:
        metrics_by_case = {name: self._metrics() for name in ("fused", "depth", "pose")}
        for clip in datasets.utd_clips(data):
            if self._is_tested(clip.subject):
                performance = virtual_sensor.recorded_performance(datasets.utd_depth(data, clip), self._rng, lead=1)
                stream = Stream(performance.joints, performance.spans)
                depth = virtual_sensor.filmed(self._networks.run_edmm, performance, self._rng)
                pose = KeypointSequence(*in_image(stream.joints, self._rng))
                for metrics, sightings in zip(
                    metrics_by_case.values(), ((depth, pose), (depth, None), (None, pose)), strict=True
                ):
                    self._add(metrics, stream, *sightings)
        yield from metrics_by_case.items()

    def _laptop(self, clips: Sequence[Clip]) -> Iterator[tuple[str, EventMetrics]]:
        gestures = [clip for clip in clips if clip.action in LAPTOP_ACTIONS]
        seats = {clip.subject: clip.joints[0] for clip in clips if clip.action == "stand_up"}
        authored = library.authored_clips(self._rng, 30)
        cases = {
            "laptop, standing": gestures,
            "laptop, seated": [seated(clip, seats[clip.subject]) for clip in gestures],
            "laptop, authored swipes with return strokes": [c for c in authored if c.action in LAPTOP_ACTIONS[:2]],
        }
        for name, right_handed in cases.items():
            metrics = self._metrics()
            for stream in self._streams([*right_handed, *(clip.mirrored(BUILT_IN) for clip in right_handed)]):
                joints, _ = in_image(stream.joints, self._rng, "upper body")
                visible = stream.joints[..., 1] > np.median(stream.joints[:, SHOULDERS, 1]) - _LAPTOP_CUT
                visible[:, HIPS[0] :] = False
                self._add(metrics, stream, None, KeypointSequence(joints, visible))
            yield name, metrics

    def _idling(self, clips: Sequence[Clip]) -> Iterator[tuple[str, EventMetrics]]:
        """An hour: a third of it recorded actions other than the triggers, the rest authored fidgeting and walking."""
        others = [clip for clip in clips if clip.action not in TRIGGERS]
        fidgets = [clip for clip in library.authored_clips(self._rng, 30) if clip.action in (None, "walk")]
        for name, pool, seconds in (("other actions", others, 1200), ("fidgeting and walking", fidgets, 2400)):
            metrics = self._metrics()
            while metrics.seconds < seconds:
                stream = next(self._streams(pool))
                self._add(
                    metrics,
                    Stream(stream.joints, ()),
                    None,
                    KeypointSequence(*in_image(stream.joints, self._rng)),
                    TRIGGERS,
                )
            yield f"five gestures enabled, {name}", metrics
        metrics = self._metrics()
        for clip in self._shuffled(clips)[:20]:
            stream = join([replace(clip, joints=clip.joints[:1], spans=())], [29], self._rng)
            self._add(metrics, stream, None, KeypointSequence(*in_image(stream.joints, self._rng)))
        yield "at rest", metrics

    def _streams(self, clips: Sequence[Clip]) -> Iterator[Stream]:
        """A few of one subject's clips at a time, one to three seconds apart."""
        for subject in self._rng.permutation(sorted({clip.subject for clip in clips})):
            own = self._shuffled([clip for clip in clips if clip.subject == subject])
            for first in range(0, len(own), _CLIPS_A_CAMERA):
                yield join(own[first : first + _CLIPS_A_CAMERA], self._rng.uniform(1, 3, _CLIPS_A_CAMERA), self._rng)

    def _shuffled(self, clips: Sequence[Clip]) -> list[Clip]:
        return [clips[index] for index in self._rng.permutation(len(clips))]

    def _metrics(self) -> EventMetrics:
        return EventMetrics({action.name for action in self._model.actions if action.cyclic})

    def _add(
        self,
        metrics: EventMetrics,
        stream: Stream,
        depth: KeypointSequence | None,
        pose: KeypointSequence | None,
        enabled: Sequence[str] = (),
    ) -> None:
        times = (np.arange(len(stream.joints)) / TICK_RATE).tolist()
        detector = ThresholdDetector(self._model, Scorer(self._networks))
        events = [
            Event(0, "", 1, found.action.name, found.start, found.end, found.detected_at, found.confidence)
            for found in detector.detect(Observation(times, depth, pose), self._sensitivity)
            if not enabled or found.action.name in enabled
        ]
        metrics.add(stream.spans, events, len(times) / TICK_RATE)
