from hypothesis import given, settings
from hypothesis import strategies as st

from actspot.core.records import Frame, FrameResult, Message
from actspot.triggers.sequencer import MessageSequencer
from support.events import check_promises, event, visit
from support.stand_ins import person


def result(time, *messages, people=()):
    return FrameResult(Frame(time), tuple(map(person, people)), messages, True)


def message(kind, number, id):
    own = event(id=id, person=number, action=f"action {id}") if kind in ("detected", "ended") else None
    return Message(kind, 0.0, number, own)


ids = st.integers(1, 3)
messages = st.builds(message, st.sampled_from(["entered", "left", "detected", "ended"]), ids, ids)
steps = st.none() | st.tuples(st.sampled_from("abc"), st.floats(0, 9), st.lists(messages, max_size=4), st.sets(ids))


@settings(max_examples=200)
@given(st.lists(steps, max_size=12), st.booleans())
def test_messages_pair_and_ids_never_repeat_however_runs_begin_and_break_off(steps, monotonic):
    sequencer, sent, times = MessageSequencer(monotonic), [], []
    for step in [*steps, None]:
        out = sequencer.push(result(step[1], *step[2], people=step[3]), step[0]) if step else sequencer.finish()
        sent += out.messages
        times.append(round(out.frame.time, 6))
        latest = {m.person: m.kind for m in sent if m.kind in ("entered", "left")}
        assert all(latest[each.id] == "entered" for each in out.people)
    check_promises(sent)
    assert times == sorted(times) or not monotonic


def test_a_sound_run_passes_unchanged():
    sequencer = MessageSequencer()
    assert [out for each in visit() for out in sequencer.push(result(each.time, each)).messages] == visit()
    assert sequencer.finish().messages == ()


def test_someone_who_returns_has_their_id_again_but_not_in_another_run():
    sequencer, sent = MessageSequencer(), []
    for run, number in [("a", 1), ("a", 2), ("a", 1), ("b", 1), ("b", 1)]:
        sent += sequencer.push(result(0, message("entered", number, 0), message("left", number, 0)), run).messages
    assert [each.person for each in sent] == [1, 1, 2, 2, 1, 1, 3, 3, 3, 3]
    check_promises(sent)


def test_what_a_dead_worker_began_is_ended_and_its_clock_goes_on():
    sequencer, sent = MessageSequencer(monotonic=True), []
    for _ in range(2):
        sent += sequencer.push(result(0, people=[1])).messages
        sent += sequencer.push(result(2, visit()[1])).messages
        sent += sequencer.finish().messages
        sent += sequencer.push(result(2, visit()[2])).messages  # too late
    assert [each.kind for each in sent] == ["entered", "detected", "ended", "left"] * 2
    assert [each.person for each in sent] == [1] * 4 + [2] * 4
    assert [(m.event.id, m.event.detected_at) for m in sent if m.event] == [(1, 2), (1, 2), (2, 4), (2, 4)]
