"""The panel beside the mirror, which says what to do."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from actspot.core.actions import Action
from actspot.drawing.colors import faded
from actspot.kiosk.engine.config import KioskConfig
from actspot.kiosk.engine.view import KioskView
from actspot.kiosk.screen.figures import draw_figure
from actspot.kiosk.screen.overlays import draw_arrow, draw_clock
from actspot.kiosk.screen.text import write, write_pill
from actspot.kiosk.screen.theme import KioskLayout, KioskTheme, part

_TURN_SECONDS = 5.2  # for which an idle figure shows each action


@dataclass(frozen=True)
class _PanelLayout:
    lead: QRectF
    title: QRectF
    figure: QRectF
    detail: QRectF
    clock: QRectF


def turn_of(config: KioskConfig, seconds: float, offset: float = 0.0) -> tuple[Action, float]:
    """The action that an idle figure is showing, and for how long it has been. `offset` is a share of them all."""
    names = config.game.actions or tuple(config.actions)
    turn, elapsed = divmod(seconds, _TURN_SECONDS)
    return config.actions[names[int(turn + offset * len(names)) % len(names)]], elapsed


def draw_panel(painter: QPainter, theme: KioskTheme, layout: KioskLayout, view: KioskView) -> None:
    config, positions = theme.config, _panel_layout(layout)
    lead, title, detail = _words(config, view)
    cheering = view.phase == "result" or (view.phase == "verdict" and any(player.gained for player in view.players))
    write(painter, positions.lead, lead, theme.accent, 68)
    write(painter, positions.title, title, theme.accent if cheering else theme.text, 140)
    if view.phase == "guide":
        draw_arrow(painter, theme, positions.figure, view)
    elif view.phase == "ready":
        draw_clock(
            painter, theme, part(positions.figure, 0.1, 0.17, 0.9, 0.9), view.remaining or 0, (view.remaining or 0) % 1
        )
    elif view.phase == "result":
        top = max(view.players, key=lambda player: player.score)
        write(
            painter,
            part(positions.figure, 0.05, 0, 0.95, 1),
            str(top.score),
            theme.players[view.players.index(top)],
            300,
        )
    else:
        shown = view.action or ("wave" if view.phase == "greet" else "")
        action, elapsed = turn_of(config, view.elapsed)
        if shown in config.actions:
            action, elapsed = config.actions[shown], view.elapsed
        draw_figure(painter, theme, positions.figure, action, elapsed, theme.text)
    if view.phase == "round":
        draw_clock(painter, theme, positions.clock, view.remaining or 0, (view.remaining or 0) / config.game.seconds)
    elif view.new_best or (view.phase == "mirror" and view.action):
        write_pill(painter, positions.detail, detail, theme.accent, theme.background)
    else:
        write(painter, positions.detail, detail, faded(theme.text, 0.85), 60, bold=False)


def _panel_layout(layout: KioskLayout) -> _PanelLayout:
    if layout.portrait:
        rows = (0.08, 0.2), (0.21, 0.66), (0.71, 0.87), (0.68, 0.98)
        left, figure = 0.47, part(layout.panel, 0.02, 0.12, 0.46, 0.92)
    else:
        rows = (0.1, 0.17), (0.16, 0.33), (0.81, 0.9), (0.81, 0.98)
        left, figure = 0.05, part(layout.panel, 0.05, 0.27, 0.95, 0.79)
    lead, title, detail, clock = (part(layout.panel, left, top, 0.95, bottom) for top, bottom in rows)
    return _PanelLayout(lead, title, figure, detail, clock)


def _words(config: KioskConfig, view: KioskView) -> tuple[str, str, str]:
    """Small above, large, and small below."""
    text_for, name = config.text_for, config.title(view.action or "")
    count = text_for("round", round=view.round, rounds=config.game.rounds)
    if view.phase == "round":
        return f"{text_for('ask')}   {count}", name, ""
    if view.phase == "verdict":
        return count, text_for("hit" if any(player.gained for player in view.players) else "miss"), name
    if view.step:
        return "", text_for(view.step), ""
    if view.phase == "result":
        return "", _outcome(config, view), text_for("new_best") if view.new_best else ""
    if view.phase == "mirror" and view.action:
        return "", text_for("mirror"), text_for("start", action=name)
    return "", text_for(view.phase), text_for(f"{view.phase}_detail")


def _outcome(config: KioskConfig, view: KioskView) -> str:
    scores = [player.score for player in view.players]
    if len(scores) == 1:
        return config.text_for("result")
    return (
        config.text_for("draw")
        if len(set(scores)) == 1
        else config.text_for("winner", player=scores.index(max(scores)) + 1)
    )
