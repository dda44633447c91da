"""Analysing one recording into a review and poses, and measuring those."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions, SourceOptions
from actspot.core.records import FrameResult
from actspot.kinematics.angles import ANGLE_JOINTS, JointAngles, person_angles
from actspot.kinematics.repetitions import Repetition, measure_repetitions
from actspot.kinematics.tracks import PoseTracks, TrackRecorder
from actspot.model.kinds import Model
from actspot.sources.base import SourceInfo
from actspot.study.event_store import EventStore
from actspot.study.review import AnalysisRecord, RecordingReview, ReviewFile, recording_size


@dataclass(frozen=True, eq=False)
class AnalysedRecording:
    """A recording's events and poses, from which its angles and repetitions are measured."""

    review: RecordingReview
    tracks: PoseTracks

    def angles(self, person: int) -> JointAngles:
        arrays = self.tracks.arrays
        people = self.review.corrections.identities.people(arrays["person"], arrays["time"])
        return person_angles(self.tracks, people, person)

    def repetitions(self, joint: str | None = None) -> list[Repetition]:
        check_joint(joint)
        review = self.review
        cyclic = review.analysis.cyclic if review.analysis else ()
        return measure_repetitions(review.events, self.angles, cyclic, joint, review.source_options.speed)

    def save(self, file: ReviewFile) -> None:
        file.write_tracks(self.tracks)  # first, so that a review never speaks of poses that are not there
        file.write(self.review)


class AnalysisCollector:
    """Gathers a pipeline's results for one recording. The corrections of `earlier` are kept."""

    def __init__(self, info: SourceInfo, model: Model, options: PipelineOptions, earlier: RecordingReview) -> None:
        actions = model.action_names
        self._review = replace(
            earlier,
            size=recording_size(Path(info.name)),
            duration=info.duration or 0.0,
            analysis=AnalysisRecord.of(model, options),
        )
        self._events, self._tracks = EventStore(earlier.outdated()), TrackRecorder(info, actions)
        self._events.disable(disabled_actions(model, options))

    def add(self, result: FrameResult) -> None:
        self._tracks.add(result)
        if result.messages:
            self._events.add_messages(result.messages)

    def finish(self) -> AnalysedRecording:
        return AnalysedRecording(self._events.snapshot(self._review), self._tracks.tracks())


def analyse(
    source: str, model: Callable[[], Model], options: PipelineOptions, earlier: RecordingReview
) -> AnalysedRecording:
    """With the source options of `earlier`. Nothing is written."""
    from actspot.pipeline.loop import Pipeline  # slow to import, and a saved analysis has no need of it
    from actspot.sources.opening import open_source

    with open_source(source, earlier.source_options) as opened:
        if opened.info.live:
            raise ActspotError(f"{opened.info.name} is a camera. Record it, and measure the recording.")
        loaded = model()
        collector = AnalysisCollector(opened.info, loaded, options, earlier)
        with Pipeline(opened.info, loaded, with_all_actions(options)) as pipeline:
            for result in pipeline.run(opened):
                collector.add(result)
    return collector.finish()


def with_source_options(review: RecordingReview | None, options: SourceOptions | None) -> RecordingReview:
    """The review for reading its recording with these options. None stands for those that it was made with."""
    review = review or RecordingReview()
    if options is None or options == review.source_options:
        return review
    return replace(review.outdated(), source_options=options)


def disabled_actions(model: Model, options: PipelineOptions) -> frozenset[str]:
    return frozenset() if options.actions is None else frozenset(model.action_names) - options.actions


def with_all_actions(options: PipelineOptions) -> PipelineOptions:
    """Without a cooldown no action affects another. All are then detected, and switching one needs no new analysis."""
    return options if options.cooldown else replace(options, actions=None)


def check_joint(joint: str | None) -> None:
    if joint is not None and joint not in ANGLE_JOINTS:
        raise ActspotError(f"There is no joint named {joint}. Use one of {', '.join(ANGLE_JOINTS)}.")
