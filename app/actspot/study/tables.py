"""The tables that a study or a measurement gives."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isnan
from pathlib import Path

from actspot.events.fields import rounded
from actspot.events.tables import TableFormat
from actspot.kinematics.angles import ANGLES, JointAngles
from actspot.kinematics.repetitions import Repetition
from actspot.study.review import RecordingReview, State

Row = dict[str, object]
_WHO = ("source", "person", "person_name")
SUMMARY_COLUMNS = (
    *("source", "state", "source_seconds", "person", "person_name", "action"),
    *("count", "unchecked", "repetitions", "total_seconds", "mean_seconds"),
)
REPETITION_COLUMNS = (
    *(*_WHO, "action", "id", "status", "repetition", "start", "end"),
    *("duration", "tempo", "seconds_out", "seconds_back", "geometry", "joint", "left", "right", "symmetry"),
    *(f"{name}_range" for name in ANGLES),
)
ANGLE_COLUMNS = (*_WHO, "time", "geometry", *ANGLES)


def encode_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> bytes:
    """`path` gives the format."""
    table = TableFormat(path, columns)
    return table.header() + b"".join(map(table.row, rows))


def summary_rows(
    source: str, state: State, review: RecordingReview | None, repetitions: Sequence[Repetition] | None
) -> list[Row]:
    """A row for each person and action. Someone who did nothing has a count of 0; what is not known is empty."""
    about: Row = {"source": source, "state": state}
    if not review or (state == "new" and not review.events):
        return [about]
    about["source_seconds"] = rounded(review.duration)
    groups, repeated = defaultdict(list), defaultdict[tuple[int, str], int](int)
    for event in review.events:
        groups[event.person, event.action].append(event)
    for each in repetitions or ():
        repeated[each.event.person, each.event.action] += 1
    rows = []
    for person in review.people:
        who = about | {"person": person, "person_name": review.corrections.identities.names.get(person)}
        actions = sorted(action for doer, action in groups if doer == person)
        for action in actions:
            events = groups[person, action]
            seconds = sum(rounded(event.end) - rounded(event.start) for event in events)
            totals = {
                "action": action,
                "count": len(events),
                "unchecked": sum(event.status == "detected" for event in events),
                "repetitions": None if repetitions is None else repeated[person, action],
                "total_seconds": rounded(seconds),
                "mean_seconds": rounded(seconds / len(events)),
            }
            rows.append(who | totals)
        if not actions:
            rows.append(who | {"count": 0})
    return rows or [about | {"count": 0}]


def repetition_row(repetition: Repetition, source: str | None = None) -> Row:
    event = repetition.event
    times = {name: getattr(repetition, name) for name in ("start", "end", "duration", "seconds_out", "seconds_back")}
    figures = {name: getattr(repetition, name) for name in ("tempo", "left", "right", "symmetry")}
    figures |= {f"{name}_range": degrees for name, degrees in repetition.ranges.items()}
    return {
        "source": source or event.source,
        "person": event.person,
        "person_name": event.person_name or None,
        "action": event.action,
        "id": event.id,
        "status": event.status,
        "repetition": repetition.number,
        "geometry": repetition.geometry,
        "joint": repetition.joint,
        **{name: None if value is None else rounded(value) for name, value in times.items()},
        **{name: None if value is None else round(value, 1) for name, value in figures.items()},
    }


def angle_rows(source: str, angles: JointAngles, name: str = "") -> Iterator[Row]:
    about = {"source": source, "person": angles.person, "person_name": name or None, "geometry": angles.geometry}
    for time, *values in zip(angles.time.tolist(), *(angles.degrees[each].tolist() for each in ANGLES), strict=True):
        known = {each: round(value, 1) for each, value in zip(ANGLES, values, strict=True) if not isnan(value)}
        yield {**about, "time": rounded(time), **known}
