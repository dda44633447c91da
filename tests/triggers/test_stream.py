import json
import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.sync.client import connect

import actspot
from actspot.core.errors import ActspotError
from actspot.core.records import Body, Box, Frame, FrameResult, Message, Pose
from actspot.core.skeleton import JOINTS
from actspot.triggers import dispatch
from actspot.triggers.dispatch import Triggers, TriggerSettings
from actspot.triggers.osc import MAX_DATAGRAM, safe_names
from actspot.triggers.stream import BodyStream
from support.browser import chromium
from support.events import event, visit
from support.loopback import OscListener, eventually, free_port
from support.stand_ins import person

ACTIONS = ("wave", "Café, au lait", *(f"other_{number}" for number in range(30)))
WRIST = JOINTS.index("right_wrist")


def someone(number=1, **changes):
    metres = np.tile(np.array([0.5, -0.25, -2], np.float32), (13, 1))
    found = person(number, len(ACTIONS), distance=2.5, posture="sitting", body=Body(depth=(metres, np.ones(13, bool))))
    found.scores[1] = 0.75
    return replace(found, **changes)


def result(*people, messages=(), time=1.0):
    return FrameResult(Frame(time), people, tuple(messages), True)


def test_osc_carries_numbers_under_slots_to_every_destination():
    with OscListener() as first, OscListener() as second:
        with Triggers(TriggerSettings(osc=f"{first.port}, 127.0.0.1:{second.port}", stream=True)) as triggers:
            triggers.publish(result(someone(7, pose=someone().pose)), ACTIONS)
        for listener in (first, second):
            values = listener.until("/actspot/left")
            assert max(map(len, listener.datagrams)) <= MAX_DATAGRAM
            assert all(type(value) in (int, float) for arguments in values.values() for value in arguments)
            assert values["/actspot/count"] == values["/actspot/body/1/present"] == [1]
            body = {address.removeprefix("/actspot/body/1/"): value for address, value in values.items()}
            assert body["right_wrist"] == pytest.approx([0.17, 0.5, 1])
            assert (body["metres/right_wrist"], body["floor"], body["distance"]) == ([0.5, -0.25, 2], [0.5, 2], [2.5])
            assert (body["person"], body["posture"], body["score/cafe_au_lait"]) == ([7], [2], [0.75])
            assert listener.until("/actspot/body/1/present").items() >= {"/actspot/count": [0]}.items()


def test_an_action_is_one_pulse_and_the_usual_messages_are_the_same_bytes():
    datagrams = {}
    for stream in (False, True):
        with OscListener() as listener:
            with Triggers(TriggerSettings(osc=str(listener.port), stream=stream)) as triggers:
                for message in visit(ACTIONS[1]):
                    triggers.publish(result(someone(), messages=[message], time=message.time), ACTIONS)
            lines = list(iter(listener.next, ("/actspot/left", 1)))
            datagrams[stream] = [datagram for datagram in listener.datagrams if not datagram.startswith(b"#bundle")]
    assert datagrams[True] == datagrams[False] and len(datagrams[True]) == 4
    for pulse in ("/actspot/action/cafe_au_lait", "/actspot/body/1/action/cafe_au_lait"):
        assert [line[1] for line in lines if line[0] == pulse][:2] == [1, 0]


def test_a_slot_is_kept_until_its_person_leaves_and_is_then_reused():
    stream = BodyStream()

    def slots(people, *news):
        messages = [Message(kind, 0, number) for kind, number in news]
        return {b.person: b.slot for b in stream.measure(result(*map(someone, people), messages=messages), ()).people}

    assert slots([1, 2], ("entered", 1), ("entered", 2)) == {1: 1, 2: 2}
    assert slots([2, 3], ("entered", 3)) == {2: 2, 3: 3}  # the first is only hidden
    assert slots([2, 3, 4], ("left", 1), ("entered", 4)) == {4: 1, 2: 2, 3: 3}
    assert stream.measure(replace(result(someone(2)), fresh=False), ()) is None


def test_joints_that_only_depth_sees_are_given_in_the_same_picture_as_the_box():
    silhouette = np.zeros((10, 10), bool)
    silhouette[2:8, 0:4] = True
    middle = Pose(np.tile(np.array([0.2, 0.5], np.float32), (13, 1)), np.ones(13, bool))
    seen = someone(pose=None, depth_pose=middle, silhouette=silhouette, box=Box(0.3, 0.1, 0.5, 0.7))
    (body,) = BodyStream().measure(result(seen, messages=visit()[:1]), ()).people
    assert body.joints["head"] == pytest.approx((0.4, 0.4, True))


@given(st.lists(st.text(max_size=4) | st.sampled_from(["wave", "Wave", "wave_2", "挥手", "a/b", "a*b"]), unique=True))
def test_any_names_become_different_safe_addresses(actions):
    names = safe_names(tuple(actions))
    assert len(set(names.values())) == len(actions)
    assert all(re.fullmatch("[a-z0-9_]+", name) for name in names.values())
    assert all(names[action] == action for action in ("wave", "wave_2") if action in actions)


def test_the_feed_carries_bodies_and_a_heartbeat_that_goes_on_without_pictures(monkeypatch):
    monkeypatch.setattr(dispatch, "HEARTBEAT_SECONDS", 0.02)
    port = free_port()
    with (
        Triggers(TriggerSettings(websocket=str(port), stream=True)) as triggers,
        connect(f"ws://127.0.0.1:{port}", proxy=None) as client,
    ):

        def next_of(kind):
            return next(message for message in map(json.loads, client) if message["kind"] == kind)

        assert not next_of("heartbeat")["live"]
        triggers.publish(result(someone()), ACTIONS)
        bodies = next_of("bodies")
        assert [next_of("heartbeat")["live"] for _ in range(2)] == [True, False]
    (body,) = bodies["people"]
    assert (bodies["time"], bodies["person"], bodies["count"]) == (1.0, 0, 1)
    assert body["joints"]["right_wrist"] == {"x": 0.17, "y": 0.5, "visible": True}
    assert (body["slot"], body["floor"], body["posture"], body["scores"][ACTIONS[1]]) == (1, [0.5, 2], "sitting", 0.75)


def test_a_stream_with_nowhere_to_go_is_refused():
    with pytest.raises(ActspotError, match="nowhere"):
        TriggerSettings(stream=True).check()


def test_python_gets_a_body_of_human_size_in_front_of_the_camera():
    bodies = (body for measurement in actspot.stream("demo") for body in measurement.people)
    body = next(islice(bodies, 10, None))
    assert 1.2 < body.metres["head"][1] - body.metres["left_ankle"][1] < 1.8
    assert np.hypot(*body.floor) == pytest.approx(body.distance, abs=0.3) and body.floor[1] > 1
    assert body.joints["left_shoulder"].x > body.joints["right_shoulder"].x
    assert body.metres["left_shoulder"][0] > body.metres["right_shoulder"][0]
    assert body.box.top < body.joints["head"].y < body.joints["left_hip"].y < body.box.bottom
    assert "wave" in body.scores


def test_a_hand_steers_the_sample_page_in_chromium(tmp_path):
    port = free_port()
    with chromium(tmp_path) as tab:
        with Triggers(TriggerSettings(websocket=str(port), stream=True)) as triggers:
            tab.call("Page.navigate", url=f"http://127.0.0.1:{port}/")

            def tile_under(x, y):
                moved = someone()
                moved.pose.points[WRIST] = x, y
                moved.pose.visible[WRIST - 1] = False
                triggers.publish(result(moved), ACTIONS)
                return tab.value("document.querySelector('.under')?.textContent")

            eventually(lambda: tile_under(0.1, 0.2) == "Earth")  # their right is the picture's left
            eventually(lambda: tile_under(0.4, 0.42) == "Fire")
            triggers.publish(result(someone(), messages=[Message("detected", 1, 1, event(action="<b>hi"))]), ACTIONS)
            eventually(lambda: tab.value("document.querySelector('#status').textContent") == "You did: <b>hi")
        eventually(lambda: tab.value("document.querySelector('#hand').hidden"))
