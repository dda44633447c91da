"""Makes a take from what the pipeline measured over a few seconds."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.errors import ActspotError
from actspot.core.records import Body, Box, Person
from actspot.core.skeleton import JOINT_COUNT, SHOULDERS
from actspot.model.takes import Grids, KeypointTrack, Take
from actspot.recognition.taught.postures import body_sizes, in_view, postures, speeds

_MIN_TICKS = 5
_LONGEST_GAP = 0.35  # seconds across which joints are interpolated


Moment = tuple[float, tuple[Person, ...]]  # the time and the people of a fresh analysis


class UnusableTake(ActspotError):
    """A performance that cannot be taught from. Its message says why, and names no file."""


class PersonTrack(NamedTuple):
    """All that was measured of one person, as a take of any length."""

    id: int
    start: float  # the time of its first tick
    take: Take
    boxes: list[Box]


def person_tracks(moments: Iterable[Moment], reader: str | None = None) -> list[PersonTrack]:
    """Of everyone who is in view for long enough. `reader` is as in `Grids`; without one, no grids are kept."""
    seen: dict[int, list[tuple[float, Body]]] = defaultdict(list)
    boxes: dict[int, list[Box]] = defaultdict(list)
    for time, people in moments:
        for person in people:
            if person.body and person.attended:
                seen[person.id].append((time, person.body if reader else replace(person.body, grid=None)))
                boxes[person.id].append(person.box)
    takes = {id: take for id, bodies in seen.items() if (take := _take_of(bodies, reader or ""))}
    return [PersonTrack(id, seen[id][0][0], take, boxes[id]) for id, take in takes.items()]


def find_performer(moments: Iterable[Moment], reader: str, box: Box | None = None) -> PersonTrack:
    """The person in that box, or else whoever is most prominent and active."""
    if not (people := person_tracks(moments, reader)):
        raise UnusableTake("Nobody is in view for long enough. The head and both shoulders must be in the picture.")

    def priority(person: PersonTrack) -> float:
        if box:
            return -float(np.abs(np.subtract(person.boxes, box)).sum(1).min())
        height = np.median([seen.bottom - seen.top for seen in person.boxes])
        return float(height**2 * (speeds(postures(person.take.track)) + 0.2).sum())

    return max(people, key=priority)


def make_take(moments: Iterable[Moment], reader: str, box: Box | None = None) -> Take:
    """Of whomever `find_performer` picks."""
    return find_performer(moments, reader, box).take


def _take_of(bodies: list[tuple[float, Body]], reader: str) -> Take | None:
    ticks = np.arange(round(bodies[0][0] * TICK_RATE), round(bodies[-1][0] * TICK_RATE) + 1) / TICK_RATE
    pose = _track([(time, *body.pose) for time, body in bodies if body.pose], ticks)
    depth = _track([(time, *body.depth) for time, body in bodies if body.depth], ticks)
    if pose and depth:  # a stream that missed much of it would teach something else
        counts = in_view(pose).sum(), in_view(depth).sum()
        pose, depth = (track if n > 0.8 * max(counts) else None for track, n in zip((pose, depth), counts, strict=True))
    grids = None
    if pose:
        size = np.median(body_sizes(pose)[in_view(pose)])
        pose = KeypointTrack((pose.joints - pose.joints[0, SHOULDERS].mean(0)) / size, pose.visible)
    if depth:
        origin = depth.joints[0, SHOULDERS].mean(0)
        depth = KeypointTrack(depth.joints - origin, depth.visible)
        if shown := {time: body.grid for time, body in bodies if body.grid}:
            times = np.array(list(shown))
            maps, centres = zip(*(shown[time] for time in times[_nearest(times, ticks)]), strict=True)
            grids = Grids(zlib.compress(np.array(maps).tobytes(), 3), maps[0].shape, np.array(centres) - origin, reader)
    return Take(pose, depth, grids) if pose or depth else None


def _track(samples: list[tuple[float, Floats, NDArray[np.bool_]]], ticks: NDArray[np.float64]) -> KeypointTrack | None:
    if not samples:
        return None
    times, joints, visible = map(np.array, zip(*samples, strict=True))
    columns = [np.interp(ticks, times, column) for column in joints.reshape(len(times), -1).T]
    nearest = _nearest(times, ticks)
    measured = np.abs(times[nearest] - ticks) < _LONGEST_GAP / 2
    track = KeypointTrack(
        np.stack(columns, 1, dtype=np.float32).reshape(-1, JOINT_COUNT, 3), visible[nearest] & measured[:, None]
    )
    return track if in_view(track).sum() >= _MIN_TICKS else None


def _nearest(times: NDArray[np.float64], ticks: NDArray[np.float64]) -> NDArray[np.intp]:
    return np.rint(np.interp(ticks, times, np.arange(len(times)))).astype(np.intp)
