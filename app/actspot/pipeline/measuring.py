"""The pipeline's middle: from who is in a frame to what their recognisers are given."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from actspot.core.actions import TICK_RATE
from actspot.core.cores import available_cores
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions
from actspot.core.records import Frame, Person
from actspot.pipeline.clock import TickClock
from actspot.pipeline.input_checks import InputChecker
from actspot.pipeline.people import attended, describe_person
from actspot.pipeline.tracking import People, TrackedFrames
from actspot.recognition.loaded_model import LoadedModel
from actspot.recognition.person import PersonRecogniser
from actspot.sources.base import SourceInfo
from actspot.tracking.depth.scene import DepthScene
from actspot.tracking.depth.tracker import SilhouetteTracker

_MAX_GAP_TICKS = 5 * TICK_RATE  # scored across a gap in a recording: by then the networks have forgotten all


class MeasuredFrame(NamedTuple):
    """A frame whose people have been measured, but whose ticks have not been scored."""

    ticks: int
    recognisers: dict[int, PersonRecogniser]  # of everyone present
    in_view: dict[int, Person]
    too_slow: bool


MeasuredFrames = Generator[tuple[Frame, MeasuredFrame | None], None, None]


class PeopleMeasurer:
    """Feeds each tracked person's recogniser, and says where they are."""

    def __init__(
        self, info: SourceInfo, model: LoadedModel, silhouettes: SilhouetteTracker | None, options: PipelineOptions
    ) -> None:
        self._info, self._model, self._silhouettes = info, model, silhouettes
        self.options = options
        self._clock, self._checker = TickClock(), InputChecker(info)
        self._recognisers: dict[int, PersonRecogniser] = {}
        self._attended: set[int] = set()

    def measure(self, frame: Frame, people: People | None) -> MeasuredFrame | None:
        return self._measure(frame, people, self._scene)

    def forget(self) -> None:
        """Everyone has left."""
        self._recognisers = {}

    def measure_in_turn(self, followed: TrackedFrames) -> MeasuredFrames:
        return ((frame, self.measure(frame, people)) for frame, people in followed)

    def measure_overlapped(self, followed: TrackedFrames) -> MeasuredFrames:
        """Runs the EDMM network on other threads while the next tick is tracked. Its person score is a tick late."""
        held: list[tuple[Frame, People | None]] = []
        scene = None

        def release() -> MeasuredFrames:
            yield from ((frame, self._measure(frame, people, scene)) for frame, people in held)
            held.clear()

        with ThreadPoolExecutor(max(available_cores() - 1, 1), "actspot-edmm") as threads:
            try:
                for frame, people in followed:
                    if people is not None:
                        yield from release()
                        scene = copy(self._scene)  # its floor may change with the next tick
                        for id, (silhouette, _, _) in people.items():
                            if silhouette:
                                self._recogniser(id).prepare_silhouette(
                                    frame.time * self._info.speed, silhouette, threads
                                )
                    held.append((frame, people))
            except ActspotError:
                yield from release()
                raise
            yield from release()

    @property
    def _scene(self) -> DepthScene | None:
        return self._silhouettes.scene if self._silhouettes else None

    def _recogniser(self, id: int) -> PersonRecogniser:
        if id not in self._recognisers:
            self._recognisers = self._recognisers | {id: PersonRecogniser(self._model)}  # frames hold the old one
        return self._recognisers[id]

    def _measure(self, frame: Frame, measurements: People | None, scene: DepthScene | None) -> MeasuredFrame | None:
        """Hand each of a frame's people to their recogniser."""
        options, time, silhouettes = self.options, frame.time * self._info.speed, self._silhouettes
        ticks = min(self._clock.due(time), _MAX_GAP_TICKS)
        self._checker.check_rate(time)
        if measurements is None:
            return None
        self._checker.check_orientation(each.landmarks for each in measurements.values() if each.landmarks)
        tick_times = [(self._clock.tick - before) / TICK_RATE for before in reversed(range(ticks))]
        recognisers, in_view = {}, {}
        for id, (silhouette, landmarks, replaced) in measurements.items():
            recognisers[id] = recogniser = self._recogniser(id)
            if silhouette and silhouettes:
                silhouettes.note_person_score(silhouette.track, recogniser.add_silhouette(time, silhouette))
            if landmarks:
                recogniser.add_pose(time, landmarks)
            recogniser.sample(tick_times)
            if not replaced and (person := describe_person(id, recogniser, time, scene, self._info.color)):
                in_view[id] = person
        self._recognisers, self._attended = recognisers, attended(in_view.values(), options, self._attended)
        in_view |= {id: replace(in_view[id], attended=False) for id in in_view.keys() - self._attended}
        return MeasuredFrame(ticks, recognisers, in_view, self._checker.too_slow)
