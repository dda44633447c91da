import threading
from dataclasses import replace
from itertools import combinations
from typing import get_args

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from actspot.core.records import Pose
from actspot.drawing.canvas import painting
from actspot.kiosk.engine.contrast import READABLE, contrast
from actspot.kiosk.engine.view import GamePlayer, KioskView, Phase, Step
from actspot.kiosk.screen.renderer import KioskRenderer
from actspot.kiosk.screen.text import TextPainter
from actspot.kiosk.screen.theme import KioskLayout, KioskTheme
from actspot.kiosk.screen.window import KioskWindow
from support.events import event
from support.kiosk import body, config_of, defaults, write_media
from support.loopback import eventually

PLAYERS = GamePlayer(1, 0.7, 300, 150), GamePlayer(2, 0.3, 120)
LAYOUTS = KioskLayout((1920, 1080)), KioskLayout((1080, 1920))
GREEN = [0, 255, 0]
pytestmark = pytest.mark.usefixtures("qapp")


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def settled(renderer, view, frames=12):
    return pixels([renderer.render(view, 0.1) for _ in range(frames)][-1])


def every_view():
    people = body(1, 0.7), body(2, 0.3)
    playing = KioskView("round", 0.5, 0.5, 2.0, "squat", None, 1, PLAYERS, 400, bodies=people)
    for phase in get_args(Phase):
        if phase in ("ready", "round", "verdict", "result"):
            yield replace(playing, phase=phase)
        elif phase != "guide":
            yield KioskView(phase, action="wave" if phase == "mirror" else None, bodies=people)
    yield from (KioskView("guide", step=step, bodies=people) for step in get_args(Step))
    yield KioskView("mirror", stand_in="demo")
    yield replace(playing, phase="verdict", players=PLAYERS[1:], stand_in="recording")
    for players in (PLAYERS[:1], PLAYERS[:1] * 2):
        yield replace(playing, phase="result", players=players, new_best=True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_word_on_screen_comes_from_the_configuration_and_every_text_is_used(monkeypatch, layout):
    drawn = []
    monkeypatch.setattr(QPainter, "drawText", lambda *arguments: drawn.append(arguments[-1]))
    texts = {key: f"<{key}>" for key in defaults().text}
    renderer = KioskRenderer(replace(defaults(), text=texts, names=dict.fromkeys(defaults().actions, "<name>")), layout)
    for view in every_view():
        renderer.render(view, 0.1)
    assert {word for text in drawn for word in text.split() if not word.isdigit()} == {*texts.values(), "<name>"}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_text_touches_another_even_with_long_names_and_close_neighbours(monkeypatch, layout):
    places = []
    monkeypatch.setattr(TextPainter, "write", lambda _, painter, rect, text, *style: text and places.append(rect))
    monkeypatch.setattr(TextPainter, "write_pill", lambda _, painter, rect, *rest, **more: places.append(rect))
    renderer = KioskRenderer(config_of('names.wave = "Mit der rechten Hand freundlich winken"'), layout)
    crowd = tuple(body(number, 0.4 + 0.05 * number, action="wave") for number in (1, 2, 3))
    for view in (*every_view(), KioskView("mirror", action="wave", bodies=crowd, best=5, stand_in="demo")):
        places.clear()
        renderer.render(view, 0.1)
        inner = [rect.adjusted(1, 1, -1, -1) for rect in places]
        assert not any(one.intersects(other) for one, other in combinations(inner, 2)), view.phase
        assert all(map(layout.whole.contains, places))


@pytest.mark.parametrize("text", ["Donaudampfschifffahrtsgesellschaft", "Tritt näher und spiel mit! " * 6, "مرحبا بكم"])
def test_long_text_stays_in_its_place(text):
    image = QImage(600, 400, QImage.Format.Format_RGB32)
    image.fill(0)
    with painting(image) as painter:
        TextPainter("", QColor("black")).write(painter, QRectF(100, 100, 400, 200), text, QColor("white"), 140)
    inked = pixels(image).any(2)
    assert inked.sum() == inked[98:302, 95:505].sum() > 0


@given(st.lists(st.integers(0, 2**24 - 1), min_size=8, max_size=8))
def test_every_colour_of_text_can_be_read_on_any_background(numbers):
    colors = {name: f"#{number:06x}" for name, number in zip(defaults().colors, numbers, strict=True)}
    theme = KioskTheme(replace(defaults(), colors=colors))
    for color in (theme.text, theme.accent, *theme.players):
        assert contrast(color.getRgb()[:3], theme.background.getRgb()[:3]) >= READABLE


def test_white_text_can_be_read_on_a_white_backdrop(tmp_path):
    cv2.imwrite(str(tmp_path / "white.png"), np.full((9, 16, 3), 255, np.uint8))
    renderer = KioskRenderer(config_of('backdrops.default = "white.png"', tmp_path), LAYOUTS[0])
    eventually(lambda: settled(renderer, KioskView("paused"), 1)[0, 0].min() == 255)
    row = settled(renderer, KioskView("paused"), 1)[540, :, 0]
    dark = np.flatnonzero(row < 40)
    assert len(dark) > 300 and (row[dark[0] : dark[-1]] > 200).sum() > 50


def test_three_people_fill_the_screen_as_in_a_mirror_and_keep_their_colours():
    renderer, theme = KioskRenderer(defaults(), LAYOUTS[0]), KioskTheme(defaults())
    people = body(5, 0.25), body(6, 0.5), body(7, 0.75)
    settled(renderer, KioskView("mirror", elapsed=9, bodies=people[1:2]), 1)
    image = settled(renderer, KioskView("mirror", elapsed=9, bodies=people), 25)
    figures = [renderer._figures.visitors[each.id] for each in people]
    assert figures[0].pixels[0, 0] > figures[1].pixels[0, 0] + 300 > figures[2].pixels[0, 0] + 600
    for figure, slot in zip(figures, (1, 0, 2), strict=True):
        x, y, _ = figure.pixels[[1, 2, 1, 2, 7]].mean(0).astype(int)
        hue = QColor(*image[y, x].tolist()).hue()
        assert abs((hue - theme.players[slot].hue() + 180) % 360 - 180) < 30
        assert np.ptp(figure.pixels[:, 1]) > 500


def test_a_moving_hand_leaves_light_far_beyond_its_reach_and_then_all_fades():
    renderer = KioskRenderer(defaults(), LAYOUTS[0])
    empty = settled(renderer, KioskView("mirror", elapsed=9), 1).astype(int)
    for tick in range(45):
        waving = body()
        waving.pose.points[5] = 0.5 + 0.2 * abs(np.sin(tick / 4)), 0.35 + 0.25 * np.cos(tick / 4)
        image = pixels(renderer.render(KioskView("mirror", elapsed=9, bodies=(waving,)), 1 / 20))
    assert ((image - empty).max(2) > 25)[:, :450].mean() > 0.02
    assert np.abs(settled(renderer, KioskView("mirror", elapsed=9), 80) - empty).max() < 6


@settings(max_examples=25)
@given(st.integers(0, 2**31), st.sampled_from([0, 0.01, 1, 20]), st.sampled_from([None, 0, 0.002, 0.5, 1]))
def test_no_pose_or_depth_breaks_the_drawing(seed, spread, filled):
    rng, renderer = np.random.default_rng(seed), KioskRenderer(defaults(), KioskLayout((1440, 1080)))
    for dt in (0.1, 0, 0.1):
        pose = Pose(rng.normal(rng.uniform(-1, 2), spread, (13, 2)).astype(np.float32), rng.random(13) < 0.6)
        depth = None if filled is None else (rng.integers(1, 9000, (60, 80)) * (rng.random((60, 80)) < filled))
        odd = replace(body(action="wave"), pose=pose, depth=None if depth is None else depth.astype(np.uint16))
        assert (renderer.render(KioskView("mirror", bodies=(odd,)), dt).pixel(5, 5) >> 24) == 255
    assert np.isfinite(renderer._figures.framing.corner).all()


def test_the_picture_is_a_mirror_and_rotate_turns_the_whole_screen():
    image = np.zeros((30, 40, 3), np.uint8)
    image[:, :20, 0] = 255

    def shot(size, rotate):
        window = KioskWindow(config_of(f"screen.rotate = {rotate}"))
        window.resize(*size)
        window.view = KioskView("greet", image=image)
        return pixels(window.grab().toImage())

    upright = shot((360, 640), 0)
    assert upright[500, 300, 0] > 150 > upright[500, 60, 0]
    assert np.abs(np.rot90(shot((640, 360), 90)).astype(int) - upright).mean() < 3


def test_the_logo_and_each_states_backdrop_are_shown_and_a_bad_one_is_passed_over(tmp_path, caplog):
    write_media(tmp_path)
    logo = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2"><path d="M0 0h4v2H0" fill="#00f"/></svg>'
    (tmp_path / "logo.svg").write_text(logo)
    text = 'screen.logo = "logo.svg"\nbackdrops = {default = "dot.png", paused = "clip.mp4", waiting = "cut.png"}'
    renderer, before = KioskRenderer(config_of(text, tmp_path), LAYOUTS[0]), set(threading.enumerate())

    def at(phase, y=1070, x=5):
        return settled(renderer, KioskView(phase), 1)[y, x].tolist()

    eventually(lambda: at("greet") == GREEN and at("greet", 60, 90) == [0, 0, 255])
    eventually(lambda: at("paused") != GREEN)
    seen = [settled(renderer, KioskView("paused"), 7)[200:].sum()]
    for _ in range(5):  # more changes than the clip has frames
        eventually(lambda: seen.append(settled(renderer, KioskView("paused"), 1)[200:].sum()) or seen[-1] != seen[-2])
    eventually(lambda: "cut.png cannot be shown" in caplog.text or not at("waiting"))
    assert max(settled(renderer, KioskView("waiting"))[5, -5]) < 60
    assert caplog.text.count("cannot be shown") == 1
    eventually(lambda: set(threading.enumerate()) <= before)


def test_an_actions_picture_appears_and_goes(tmp_path):
    write_media(tmp_path)
    renderer = KioskRenderer(config_of('media.wave = ["cut.png", "dot.png", "tone.wav"]', tmp_path), LAYOUTS[0])
    view = KioskView("mirror", bodies=(body(),), events=(event(),))
    eventually(lambda: (settled(renderer, view, 1) == GREEN).all(2).mean() > 0.1)
    assert not (settled(renderer, view, 30) == GREEN).all(2).any()
    assert not renderer._pop_ups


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
