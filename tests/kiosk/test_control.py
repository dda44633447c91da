import json
import socket
from contextlib import closing

from pythonosc.udp_client import SimpleUDPClient
from websockets.sync.client import connect

from actspot.core.records import Frame, FrameResult
from actspot.kiosk.engine.config import ControlSettings
from actspot.kiosk.engine.control import RemoteControl
from actspot.kiosk.engine.view import ControlState
from actspot.triggers.dispatch import Triggers, TriggerSettings
from actspot.triggers.packets import GameState
from support.loopback import OscListener, eventually, free_port
from support.stand_ins import person


def test_commands_come_by_osc_and_websocket_on_loopback_only_and_nonsense_is_ignored(monkeypatch):
    udp, tcp, states, bound, bind = free_port(socket.SOCK_DGRAM), free_port(), [], [], socket.socket.bind
    monkeypatch.setattr(socket.socket, "bind", lambda self, address: (bound.append(address[0]), bind(self, address)))
    control = RemoteControl(ControlSettings(str(udp), str(tcp)), (), lambda: states.append(control.state))
    with closing(control), connect(f"ws://127.0.0.1:{tcp}", proxy=None) as page:
        osc = SimpleUDPClient("127.0.0.1", udp)
        with socket.socket(type=socket.SOCK_DGRAM) as other:
            other.sendto(b"hello", ("127.0.0.1", udp))
        for name, values in [("dance", []), ("reset", 1.0), ("reset", 0.0), ("pause", 1), ("pause", 0), ("pause", [])]:
            osc.send_message(f"/actspot/{name}", values)
        eventually(lambda: len(states) == 4)
        for text in ("hello", "[]", '{"command": 1}', '{"command": "resume"}', '{"command": "reset"}'):
            page.send(text)
        eventually(lambda: len(states) == 6)
    assert states == [ControlState(bool(paused), 1) for paused in (0, 1, 0, 1, 0)] + [ControlState(False, 2)]
    assert len(bound) >= 2 and set(bound) == {"127.0.0.1"}  # on Windows, each event loop binds one of its own


def test_the_games_state_goes_out_when_it_changes_with_the_ids_that_receivers_know():
    port, game = free_port(), GameState(0, "round", 2, 5, "clap", (1,), (150,), 900)
    with OscListener() as listener, Triggers(TriggerSettings(str(listener.port), str(port))) as triggers:
        for run in "ab":
            triggers.publish(FrameResult(Frame(3.0), (person(),), (), True), run=run)
        triggers.publish_game(game)
        triggers.publish_game(game)
        values = listener.until("/actspot/game/state")
        with connect(f"ws://127.0.0.1:{port}", proxy=None) as late:
            told = next(message for message in map(json.loads, late) if message["kind"] == "game")
        triggers.close()
        assert listener.next() == ("/actspot/left", 2)
    assert [values[f"/actspot/game/{key}"] for key in ("round", "players", "scores")] == [[2, 5], [2, 0], [150, 0]]
    assert told.items() >= {"state": "round", "action": "clap", "players": [2], "scores": [150], "time": 3}.items()
