"""UTKinect and PRECOG: continuous skeleton streams, whose labelled stretches are also sets of clips."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from actspot.core.arrays import Floats
from actspot.training.catalogue import PRECOG, UTKINECT, Catalogue
from actspot.training.datasets import kinect
from actspot.training.motion import Clip, recorded_span
from actspot.training.samples import ClipSet, Sample

UTKINECT_FILES, PRECOG_FILES = "joints/joints_s*.txt", "CSV/Seq*.csv"
_UTKINECT_LABELS = "walk sitDown standUp pickUp carry throw push pull waveHands clapHands"
_UTKINECT_IDS_A_SECOND, _PRECOG_RATE = 60, 25


@dataclass(frozen=True)
class _Recording:
    stream: Clip
    raw: Floats  # (T, 20, 3), as in the file
    times: Floats


def utkinect_streams(data: Path) -> Iterator[Clip]:
    return (recording.stream for recording in _utkinect(data))


def precog_streams(data: Path) -> Iterator[Clip]:
    return (recording.stream for recording in _precog(data))


def utkinect_set(data: Path) -> ClipSet:
    """The joint-dynamics paper looks at this set from above."""
    return _clip_set("UTKinect", UTKINECT, list(_utkinect(data)), lambda raw: raw[..., ::2])


def precog_set(data: Path) -> ClipSet:
    return _clip_set("PRECOG", PRECOG, list(_precog(data)), kinect.in_pixels)


def _clip_set(
    name: str, catalogue: Catalogue, recordings: list[_Recording], view: Callable[[Floats], Floats]
) -> ClipSet:
    samples = []
    for recording in recordings:
        stream = recording.stream
        for index, span in enumerate(stream.spans, 1):
            points = view(recording.raw[(recording.times >= span.start) & (recording.times <= span.end)])
            clip = replace(stream, spans=(span,)).cut(span.start, span.end)
            name_in_set = f"{stream.name}_{index}"
            samples.append(Sample(name_in_set, span.action, stream.subject, points=points, clip=clip, stream=stream))
    return ClipSet(name, catalogue, tuple(samples), kinect.SDK_JOINTS)


def _precog(data: Path) -> Iterator[_Recording]:
    for path in kinect.found(data, "PRECOG", PRECOG_FILES):
        with kinect.reading(path):
            rows = np.loadtxt(path.read_text().replace(";", " ").splitlines()[1:])
            raw, labels = rows[:, :60].reshape(-1, 20, 3), rows[:, 60].astype(int)
        tracked = raw[..., 2].min(1) > 0
        if not tracked.any():
            continue
        edges = [0, *(np.flatnonzero(np.diff(labels)) + 1), len(labels)]
        spans = tuple(
            recorded_span(PRECOG.names[labels[first] - 1], first / _PRECOG_RATE, last / _PRECOG_RATE, PRECOG)
            for first, last in pairwise(edges)
            if labels[first]
        )
        raw, times = raw[tracked], np.flatnonzero(tracked) / _PRECOG_RATE
        joints = kinect.resampled(kinect.our_joints(raw, kinect.SDK_JOINTS), times)
        yield _Recording(Clip(joints, spans, "PRECOG", path.stem, kinect.numbers(path)[1]), raw, times)


def _utkinect(data: Path) -> Iterator[_Recording]:
    """With the corrected labels where they are present."""
    labels = kinect.found(data, "UTKinect", "actionLabel*.txt")[-1].read_text()
    names = dict(zip(_UTKINECT_LABELS.split(), UTKINECT.names, strict=True))
    for path in kinect.found(data, "UTKinect", UTKINECT_FILES):
        with kinect.reading(path):
            rows = np.loadtxt(path)
            ids, unique = np.unique(rows[:, 0], return_index=True)
            raw, times = rows[unique, 1:].reshape(-1, 20, 3), (ids - ids[0]) / _UTKINECT_IDS_A_SECOND
        block = re.split(r"s\d+_e\d+", labels.partition(path.stem.removeprefix("joints_"))[2])[0]
        spans = []
        for label, *ends in re.findall(r"(\w+): +(\d+) +(\d+)", block):
            start, end = (np.array(ends, int) - ids[0]) / _UTKINECT_IDS_A_SECOND
            spans.append(recorded_span(names[label], start, end, UTKINECT))
        spans.sort(key=lambda span: span.start)
        joints = kinect.resampled(kinect.our_joints(raw, kinect.SDK_JOINTS), times)
        yield _Recording(Clip(joints, tuple(spans), "UTKinect", path.stem, kinect.numbers(path)[0]), raw, times)
