import random
from dataclasses import replace

import numpy as np
import pytest

from actspot.core.records import Message
from actspot.study.event_store import EventStore, with_event_labels
from actspot.study.identities import Reassignment
from actspot.study.review import RecordingReview, ReviewFile
from support.events import event
from support.stand_ins import person


def detect(store, *events):
    store.add_messages(Message("ended", each.end, each.person, each) for each in events)


def squat(number, person=1):
    return event(
        id=number, person=person, action="squat", start=2.0 * number, end=2.0 * number + 1, detected_at=2.0 * number
    )


@pytest.fixture
def store():
    store = EventStore()
    store.add_messages(
        [Message("entered", 0, 1), Message("entered", 0, 2), Message("left", 20, 1), Message("left", 20, 2)]
    )
    detect(store, squat(1), squat(2, person=2), squat(3), squat(4, person=2))
    return store


def facts(store, *names):
    return [tuple(getattr(each, name) for name in names) for each in store.events]


def test_a_long_event_of_the_users_does_not_swallow_others(store):
    store.change(store.get(1), replace(store.get(1), end=9.0))
    assert facts(store, "start", "end") == [(2, 9), (4, 5), (6, 7), (8, 9)]


def test_an_event_that_is_corrected_while_it_goes_on_is_not_doubled():
    store, early = EventStore(), event(start=1.0, end=1.5)
    store.add_messages([Message("detected", 1.5, 1, early)])
    store.change(early, replace(early, action="clap"))
    assert store.for_export(5)[0].end == 1.5
    detect(store, replace(early, end=9.0))
    assert facts(store, "action") == [("clap",)]


def test_each_event_keeps_its_id_and_says_what_was_done_to_it(store):
    store.accept([store.get(1)])
    store.split(store.get(2), 4.5)
    store.change(None, replace(squat(9), action="bow"))
    detect(store, squat(5))  # the pipeline's fifth, whose number is taken
    assert facts(store, "id", "status") == [
        *((1, "accepted"), (2, "corrected"), (5, "corrected"), (3, "detected")),
        *((4, "detected"), (7, "detected"), (6, "added")),
    ]
    assert store.get(1).confidence == 0.97
    store.merge([store.get(5), store.get(2)])
    assert (store.get(2).start, store.get(2).end, store.get(5)) == (4, 5, None)


def test_people_are_named_swapped_merged_and_ignored(store):
    store.rename(2, "Anna")
    store.accept([store.get(3)])
    store.reassign(Reassignment("swap", 1, 2, 5.5))
    assert facts(store, "person", "person_name") == [(1, ""), (2, "Anna"), (2, "Anna"), (1, "")]
    assert store.identities.people(np.array([[1, 2], [1, 0]]), np.array([5.0, 6.0])).tolist() == [[1, 2], [2, 0]]
    store.ignore(1)
    assert (facts(store, "id"), store.people) == ([(2,), (3,)], [1, 2])
    store.undo()
    store.reassign(Reassignment("merge", 2, 1))
    assert (set(facts(store, "person", "person_name")), store.people) == ({(1, "Anna")}, [1])


def test_a_reviewed_recording_is_not_changed_by_another_analysis(store):
    store.set_reviewed(True)
    before = store.events
    store.forget_detected()
    detect(store, squat(7))
    assert store.events == before and {each.status for each in before} == {"accepted"}


def test_events_that_overlap_are_all_named():
    events = [event(action="walk", start=0, end=9), event(id=2, action="wave", start=2, end=3)]
    doing = [with_event_labels([person()], events, time)[0] for time in (2.5, 3.2)]
    assert [(each.action, each.other_actions) for each in doing] == [("wave", ("walk",)), ("walk", ())]


@pytest.mark.parametrize("seed", range(12))
def test_whatever_is_done_reads_back_the_same_and_ids_stay_unique(store, seed, tmp_path):
    rng, file = random.Random(seed), ReviewFile(tmp_path / "a.mkv")
    for _ in range(14):
        one, time, who = rng.choice(store.events or [None]), rng.randrange(20) / 2, rng.choice((1, 2))
        steps = [
            (store.change, None, replace(squat(time / 2, who), comment="=ünï\n", tier="legs")),
            (store.reassign, Reassignment(rng.choice(("swap", "merge")), who, 3 - who, time)),
            (store.ignore, who, rng.random() < 0.5),
            (store.rename, who, "Zoë"),
            (store.set_reviewed, rng.random() < 0.3),
            (store.disable, frozenset(rng.choice(((), ("squat",))))),
            (store.undo,),
        ]
        if one:
            steps += [(store.accept, [one]), (store.delete, [one]), (store.relabel, [one], "bow")]
        step, *arguments = rng.choice(steps)
        step(*arguments)
        file.write(store.snapshot(RecordingReview()))
        again = EventStore(file.read())
        assert [replace(e, source="") for e in again.events] == [replace(e, source="") for e in store.events]
        assert (again.identities, again.people) == (store.identities, store.people)
        assert len({each.id for each in store.events}) == len(store.events)
        store = again if rng.random() < 0.3 else store
