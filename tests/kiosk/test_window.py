from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from actspot.core.errors import ActspotError
from actspot.drawing.canvas import painting
from actspot.kiosk.engine.view import GamePlayer, KioskView, Phase, Step
from actspot.kiosk.screen.text import write
from actspot.kiosk.screen.window import KioskWindow
from support.kiosk import body, defaults

PLAYERS = GamePlayer(1, 0.7, 300, 150), GamePlayer(2, 0.3, 120)


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def shot(view, size=(640, 360), config=None, **screen):
    config = config or defaults()
    window = KioskWindow(replace(config, screen=replace(config.screen, **screen)))
    window.resize(*size)
    window.view = view
    return pixels(window.grab().toImage())


def every_view():
    playing = KioskView("round", 0.5, 0.5, 2.0, "squat", None, 1, PLAYERS, 400, bodies=(body(1, 0.7), body(2, 0.3)))
    yield from (replace(playing, phase=phase) for phase in get_args(Phase) if phase != "guide")
    yield from (replace(playing, phase="guide", step=step) for step in get_args(Step))
    yield replace(playing, phase="mirror", action=None, stand_in="demo")
    yield replace(playing, phase="verdict", players=PLAYERS[1:], stand_in="recording")
    for players in (PLAYERS[:1], PLAYERS[:1] * 2):
        yield replace(playing, phase="result", players=players, new_best=True)


@pytest.mark.parametrize("size", [(640, 360), (360, 640)])
def test_every_word_on_screen_comes_from_the_configuration_and_every_text_is_used(qapp, monkeypatch, size):
    drawn = []
    monkeypatch.setattr(QPainter, "drawText", lambda *arguments: drawn.append(arguments[-1]))
    texts = {key: f"<{key}>" for key in defaults().text}
    config = replace(defaults(), text=texts, names=dict.fromkeys(defaults().actions, "<name>"))
    for view in every_view():
        assert shot(view, size, config).std() > 5
    assert {word for text in drawn for word in text.split() if not word.isdigit()} == {*texts.values(), "<name>"}


@pytest.mark.parametrize("text", ["Donaudampfschifffahrtsgesellschaft", "Tritt näher und spiel mit! " * 6, "مرحبا بكم"])
def test_long_text_stays_in_its_place(qapp, text):
    image = QImage(600, 400, QImage.Format.Format_RGB32)
    image.fill(0)
    with painting(image) as painter:
        write(painter, QRectF(100, 100, 400, 200), text, QColor("white"), 140)
    inked = pixels(image).any(2)
    assert inked.sum() == inked[88:312, 95:505].sum() > 0


def test_the_picture_is_a_mirror_and_rotate_turns_the_whole_screen(qapp):
    image = np.zeros((30, 40, 3), np.uint8)
    image[:, :20, 0] = 255
    view = KioskView("greet", image=image)
    upright = shot(view, (360, 640))
    assert upright[500, 300, 0] > 150 > upright[500, 60, 0]
    turned = np.rot90(shot(view, (640, 360), rotate=90))
    assert np.abs(turned.astype(int) - upright).mean() < 3


def test_the_logo_is_shown_and_a_bad_one_is_named(qapp, tmp_path):
    logo = tmp_path / "logo.svg"
    logo.write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2"><path d="M0 0h4v2H0" fill="#0f0"/></svg>'
    )
    assert shot(KioskView("attract"), logo=logo)[20, 30].tolist() == [0, 255, 0]
    logo.write_text("not a picture")
    with pytest.raises(ActspotError, match=r"screen\.logo"):
        shot(KioskView("attract"), logo=logo)


def test_only_the_chord_ends_it(qtbot):
    window, dismissals = KioskWindow(defaults()), []
    window.dismissed.connect(lambda: dismissals.append(True))
    window.take_screen()
    try:
        assert window.isFullScreen() and window.cursor().shape() == Qt.CursorShape.BlankCursor
        control = Qt.KeyboardModifier.ControlModifier
        for key in (Qt.Key.Key_Escape, Qt.Key.Key_Q, Qt.Key.Key_W, Qt.Key.Key_F11, Qt.Key.Key_Return):
            qtbot.keyClick(window, key)
            qtbot.keyClick(window, key, control)
        assert not window.close() and not dismissals
        qtbot.keyClick(window, Qt.Key.Key_Q, control | Qt.KeyboardModifier.ShiftModifier)
        assert dismissals
    finally:
        window.hide()
