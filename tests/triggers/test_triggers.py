import json
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from actspot.core.errors import ActspotError
from actspot.core.records import Frame, FrameResult, Message
from actspot.triggers.dispatch import BACKLOG, SenderThread, Triggers, TriggerSettings
from actspot.triggers.keys import MODIFIERS, NAMED_KEYS, KeyPresser, parse_chord, prepare_keyboard
from support.events import visit
from support.loopback import FocusedWindow, OscListener, eventually, free_port, virtual_display

SHIFT, CONTROL = 1, 4
RIGHT_KEY, CONTROL_KEY, SHIFT_KEY = 0xFF53, 0xFFE3, 0xFFE1


@pytest.fixture(autouse=True)
def no_thread_is_left():
    yield
    eventually(lambda: not [thread for thread in threading.enumerate() if thread.name.startswith("actspot ")])


def send_all(triggers, messages):
    triggers.publish(FrameResult(Frame(0.0), (), tuple(messages), False))


@contextmanager
def feed(**settings):
    port = free_port()
    with Triggers(TriggerSettings(websocket=str(port), **settings)) as triggers:
        yield triggers, port


@contextmanager
def client_of(port, **options):
    with connect(f"ws://127.0.0.1:{port}", proxy=None, **options) as client:
        client.ping().wait(60)  # by its answer, the server counts this client in
        yield client


def test_everything_is_off_by_default(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    before = threading.active_count()
    with Triggers(TriggerSettings()) as triggers:
        send_all(triggers, visit())
        assert threading.active_count() <= before
    assert not TriggerSettings().enabled


@pytest.mark.parametrize("host", ["", "127.0.0.1:", "localhost:"])
def test_osc_sends_each_message_once(host):
    with OscListener() as listener:
        with Triggers(TriggerSettings(osc=f"{host}{listener.port}")) as triggers:
            send_all(triggers, visit("挥手 /#*"))
        assert [listener.next() for _ in range(4)] == [
            ("/actspot/entered", 1),
            ("/actspot/detected", "挥手 /#*", 1, pytest.approx(0.97), 1),
            ("/actspot/ended", "挥手 /#*", 1, pytest.approx(0.97), 1),
            ("/actspot/left", 1),
        ]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.next()


def test_osc_reaches_a_receiver_that_starts_late():
    with OscListener() as gone:
        port = gone.port
    with Triggers(TriggerSettings(osc=str(port))) as triggers, socket.socket(type=socket.SOCK_DGRAM) as late:
        send_all(triggers, visit())
        late.bind(("127.0.0.1", port))
        late.settimeout(60)
        send_all(triggers, visit("later"))
        assert eventually(lambda: b"later" in late.recv(4096))


def test_feed_gives_every_client_each_message_once():
    with feed() as (triggers, port), client_of(port) as first, client_of(port) as second:
        first.send("ignored")
        send_all(triggers, visit())
        triggers.close()
        heard = [json.loads(text) for text in first]
        assert [json.loads(text) for text in second] == heard
    assert [message["kind"] for message in heard] == ["entered", "detected", "ended", "left"]
    assert heard[0] == {"kind": "entered", "time": 0.5, "person": 1}
    assert heard[1].items() >= {"action": "wave", "id": 1, "time": 2.0, "detected_at": 2.0}.items()


def test_feed_listens_on_loopback_only(monkeypatch):
    bound, bind = [], socket.socket.bind
    monkeypatch.setattr(socket.socket, "bind", lambda self, address: (bound.append(address[0]), bind(self, address)))
    with feed():
        assert set(bound) == {"127.0.0.1"}


@pytest.mark.parametrize("origin", ["https://example.org", "http://localhost.example.org", "null", "file://"])
def test_feed_refuses_pages_from_elsewhere(origin, caplog):
    with feed() as (_, port), pytest.raises(InvalidStatus, match="403"), client_of(port, origin=origin):
        pass
    assert origin in caplog.text


@pytest.mark.parametrize("origin", ["http://localhost:5173", "http://127.0.0.1", "https://show.example.org"])
def test_feed_admits_this_machine_and_allowed_sites(origin):
    with (
        feed(origins=("https://Show.example.org:443?wall",)) as (triggers, port),
        client_of(port, origin=origin) as page,
    ):
        send_all(triggers, visit())
        assert json.loads(page.recv(60))["kind"] == "entered"


@pytest.mark.parametrize(
    ("host", "admitted"),
    [("192.168.1.20", True), ("[fd00::1]", True), (socket.gethostname(), True), ("rebound.example.org", False)],
)
def test_feed_admits_programs_that_give_its_own_address_as_their_origin(host, admitted):
    """As websocket-client does. The connection is on loopback: only the headers name the host."""
    with feed() as (_, port), socket.create_connection(("127.0.0.1", port)) as connection:
        try:
            with connect(f"ws://{host}:{port}", sock=connection, origin=f"http://{host.lower()}:{port}"):
                assert admitted
        except InvalidStatus:
            assert not admitted


def test_a_client_that_stops_reading_delays_nobody():
    with (
        feed() as (triggers, port),
        client_of(port, max_queue=1, close_timeout=0),
        client_of(port) as attentive,
    ):
        for _ in range(75):  # far more than the sockets between them hold
            send_all(triggers, visit("x" * 100_000))
            assert sum(len(attentive.recv(60)) for _ in range(4)) > 200_000
        triggers.close()


def test_a_port_in_use_is_explained_and_leaves_nothing_open():
    with feed() as (_, port), OscListener() as listener, pytest.raises(ActspotError, match="another port"):
        Triggers(TriggerSettings(osc=str(listener.port), websocket=str(port)))


@pytest.mark.parametrize("address", ["osc", "0", "70000", "localhost", "ws://localhost:80"])
def test_a_bad_address_is_explained(address):
    with pytest.raises(ActspotError, match="HOST:PORT"):
        Triggers(TriggerSettings(osc=address))


class Moody:
    """A receiver that waits to be released, and then fails on its first message."""

    name = "Moody"

    def __init__(self):
        self.released, self.got = threading.Event(), []

    def deliver(self, message):
        self.released.wait()
        self.got.append(message)
        if len(self.got) == 1:
            raise OSError("no route")

    def close(self):
        self.got.append("closed")


def test_a_stuck_or_failing_receiver_never_holds_up_the_sender(caplog):
    receiver = Moody()
    sender = SenderThread(receiver)
    for person in range(3 * BACKLOG):
        sender.send(Message("entered", 0.0, person))
    assert receiver.got == []
    assert caplog.text.count("not keeping up") == 1
    receiver.released.set()
    sender.close()
    assert [message.person for message in receiver.got[:BACKLOG]] == list(range(BACKLOG))
    assert receiver.got[-1] == "closed"


@pytest.fixture(scope="module")
def display():
    with virtual_display() as name:
        yield name


@pytest.fixture
def window(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    return FocusedWindow(display)


def test_keys_are_pressed_once_for_each_mapped_event(window, capsys):
    with Triggers(TriggerSettings(keys={"swipe_left": "right", "clap": "Ctrl+B", "wave": "?"})) as triggers:
        for action in ("swipe_left", "bow", "clap", "wave", "swipe_left"):
            send_all(triggers, visit(action))
    assert window.pressed() == [
        (RIGHT_KEY, 0),
        (CONTROL_KEY, 0),
        (ord("b"), CONTROL),
        (SHIFT_KEY, 0),
        (ord("/"), SHIFT),
        (RIGHT_KEY, 0),
    ]
    assert capsys.readouterr().out == ""


def test_every_named_key_exists_and_a_missing_character_is_explained(window):
    with Triggers(TriggerSettings(keys={name: name for name in NAMED_KEYS})) as triggers:
        for name in NAMED_KEYS:
            send_all(triggers, visit(name))
    assert len(set(window.pressed())) == len(NAMED_KEYS)
    with pytest.raises(ActspotError, match="layout"):
        Triggers(TriggerSettings(keys={"wave": "ж"}))


def test_the_keyboard_of_windows_and_macos_presses_keys_too(window):
    keyboard = pytest.importorskip("pynput.keyboard", reason="needs pynput")
    from actspot.triggers.keyboard_pynput import PynputKeyboard, shared_controller

    assert {*NAMED_KEYS, *MODIFIERS} <= keyboard.Key.__members__.keys()
    PynputKeyboard().press(("ctrl", "right"))
    shared_controller.cache_clear()  # while its display is there
    assert eventually(lambda: (RIGHT_KEY, CONTROL) in window.pressed())


def test_on_macos_the_keyboard_is_made_on_the_main_thread_and_a_missing_permission_is_explained(monkeypatch):
    made_on, trusted = [], [False]
    stand_ins = {
        "pynput": SimpleNamespace(),
        "pynput.keyboard": SimpleNamespace(Controller=lambda: made_on.append(threading.current_thread()), Key={}),
        "HIServices": SimpleNamespace(
            AXIsProcessTrustedWithOptions=lambda _: trusted[0], kAXTrustedCheckOptionPrompt=""
        ),
    }
    monkeypatch.setattr("sys.platform", "darwin")
    with patch.dict(sys.modules, stand_ins), ThreadPoolExecutor(1) as other_thread:
        sys.modules.pop("actspot.triggers.keyboard_pynput", None)
        switch_on = lambda: other_thread.submit(KeyPresser, {"wave": "space"}).result()  # noqa: E731
        with pytest.raises(ActspotError, match="main thread"):
            switch_on()
        prepare_keyboard()
        with pytest.raises(ActspotError, match="Accessibility"):
            switch_on()
        trusted[0] = True
        switch_on()
    assert made_on == [threading.main_thread()]


def test_keys_without_a_desktop_are_explained(monkeypatch):
    pytest.importorskip("Xlib", reason="is about X11")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setattr("sys.platform", "linux")
    with pytest.raises(ActspotError, match="X11"):
        Triggers(TriggerSettings(keys={"wave": "space"}))


@pytest.mark.parametrize(
    ("text", "chord"),
    [("Page Down", ("page_down",)), ("Control + Shift+F5", ("ctrl", "shift", "f5")), ("ctrl++", ("ctrl", "+"))],
)
def test_keys_are_read_as_people_write_them(text, chord):
    assert parse_chord(text) == chord


@pytest.mark.parametrize("text", ["", "rihgt", "ctrl+", "a+b", "ctrl"])
def test_an_unknown_key_is_explained(text):
    with pytest.raises(ActspotError, match="page_down"):
        parse_chord(text)
