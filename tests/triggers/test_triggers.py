import json
import socket
import threading
from contextlib import contextmanager

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from actspot.core.errors import ActspotError
from actspot.core.records import Message
from actspot.triggers.dispatch import BACKLOG, SenderThread, Triggers, TriggerSettings
from actspot.triggers.keys import MODIFIERS, NAMED_KEYS, parse_chord
from support.events import event, visit
from support.loopback import FocusedWindow, OscListener, eventually, free_port, virtual_display

SHIFT, CONTROL = 1, 4
RIGHT_KEY, CONTROL_KEY, SHIFT_KEY = 0xFF53, 0xFFE3, 0xFFE1


@pytest.fixture(autouse=True)
def no_thread_is_left():
    yield
    eventually(lambda: not [thread for thread in threading.enumerate() if thread.name.startswith("actspot ")])


def send_all(triggers, messages):
    for message in messages:
        triggers.send(message)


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
        triggers.send(Message("detected", 9.0, 1, event(action="later")))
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
        triggers.send(visit()[0])
        assert json.loads(page.recv(60))["kind"] == "entered"


def test_a_client_that_stops_reading_delays_nobody():
    bulky = Message("detected", 2.0, 1, event(action="x" * 100_000))
    with (
        feed() as (triggers, port),
        client_of(port, max_queue=1, close_timeout=0),
        client_of(port) as attentive,
    ):
        for _ in range(150):  # far more than the sockets between them hold
            triggers.send(bulky)
            assert len(attentive.recv(60)) > 100_000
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
    from actspot.triggers.keyboard_pynput import PynputKeyboard

    assert {*NAMED_KEYS, *MODIFIERS} <= keyboard.Key.__members__.keys()
    PynputKeyboard().press(("ctrl", "right"))
    assert eventually(lambda: (RIGHT_KEY, CONTROL) in window.pressed())


def test_keys_without_a_desktop_are_explained(monkeypatch):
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
