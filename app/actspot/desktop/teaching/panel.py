"""The teaching panel. It takes the side panel's place beside the picture, which the performer must see."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QDockWidget, QLineEdit, QWidget

from actspot.core.safe_files import unused_name
from actspot.desktop.presenters.wording import counted, format_time
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.teaching.action_card import ActionCard
from actspot.desktop.teaching.countdown import CountdownOverlay
from actspot.desktop.teaching.presenter import TeachingPresenter
from actspot.desktop.teaching.take_controls import TakeControls, button
from actspot.desktop.teaching.take_tile import TakeTile
from actspot.desktop.widgets.dialogs import Role, ask, file_to_save
from actspot.desktop.widgets.parts import clear_layout, column, container_for, label, row, scrolling
from actspot.desktop.widgets.player_page import PlayerPage
from actspot.model.kinds import Model
from actspot.model.takes import Take
from actspot.teaching.draft import SUFFIX

_WIDTH = 372
_WELCOME = "Teach any movement or pose of the arms or the body."
_STEPS = "1   Name it above.", "2   Show it three times, or mark it once in a recording.", "3   Try it, and save it."


class TeachPanel(QDockWidget):
    """A card for each taught action, above advice on what to do next, and Save."""

    closed = Signal()

    def __init__(self, window: QWidget, workspace: Workspace, model: Model, page: PlayerPage) -> None:
        super().__init__("Teach actions", window)
        self._workspace, self._page = workspace, page
        self.presenter = presenter = TeachingPresenter(workspace, model)
        self.cards: dict[str | None, ActionCard] = {}
        self.controls, self.countdown = TakeControls(workspace, presenter), CountdownOverlay(page.video_view)
        self.controls.setParent(self)
        self._shown_figures: object = None
        self._shown_layout: object = None
        self._theme, self._may_close = "", False
        self.name = QLineEdit(placeholderText="Name a new action")
        self.name.returnPressed.connect(self._add)
        self._card_list = column(spacing=8)
        examples = [TakeTile(action, action.name) for action in model.actions[:: len(model.actions) // 4 + 1]]
        for example in examples:
            example.setEnabled(False)
        steps = (label(step, "muted", wrap=True) for step in _STEPS)
        self._welcome = container_for(
            column(12, row(*examples, None), label(_WELCOME, "title", wrap=True), *steps, spacing=12)
        )
        self._scroller = scrolling(container_for(column(self._welcome, self._card_list, None, margins=(12, 4, 10, 8))))
        self.advice, self.problem = label(wrap=True), label(role="error", wrap=True)
        self._keep = QCheckBox("Keep the built-in actions too")
        self._keep.clicked.connect(presenter.keep_trained)
        self._try, self._save = button("Try it", presenter.try_it), button("Save…", self._choose_file, "primary")
        for narrow in (self._try, self._save):
            narrow.setStyleSheet("padding: 5px 9px")
        naming = row(self.name, button("Add", self._add), margins=(12, 2, 10, 2))
        ending = column(self.problem, self.advice, row(self._keep, None, self._try, self._save), margins=(12, 8, 10, 8))
        self.setWidget(container_for(column(naming, self._scroller, ending, spacing=4)))
        heading = label(self.windowTitle(), "title"), None, button("Close", self.close)
        self.setTitleBarWidget(container_for(row(*heading, margins=(12, 6, 10, 4))))
        self.setFixedWidth(_WIDTH)
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        window.installEventFilter(self)

    def refresh(self) -> None:
        presenter, workspace = self.presenter, self._workspace
        presenter.update()
        self.countdown.present(presenter.take_sequence.cue if presenter.take_sequence else None)
        self._refresh_cards()
        self.controls.refresh()
        self._page.timeline.set_spans(self._timeline_spans())
        self._welcome.setVisible(not presenter.names)
        self._welcome.update()
        if not presenter.busy:
            self._keep.setChecked(presenter.draft.base is not None)
        self._try.setVisible(not workspace.camera)
        self._try.setEnabled(presenter.untried and not presenter.busy)
        self._save.setEnabled(bool(presenter.draft.taught_actions) and not presenter.busy)
        for line, text in ((self.advice, self._advice()), (self.problem, presenter.problem)):
            line.setText(text)
            line.setVisible(bool(text))
        card = self.cards.get(presenter.selected)
        if card and self._shown_layout != (layout := (card, card.geometry(), self._scroller.height())):
            self._shown_layout = layout
            self._scroller.ensureWidgetVisible(self.controls, 0, 12)

    def before_leaving(self, then: Callable[[], object]) -> None:
        """Call `then` once what was taught is saved, or the user has agreed to lose it. That may be never."""

        def leave() -> None:
            self._may_close = True
            QTimer.singleShot(0, self, self.close)  # not now: it may be in the middle of closing
            then()

        self.presenter.stop()
        answers = [("Save…", Role.AcceptRole), ("Discard", Role.DestructiveRole)]
        answer = ask(self, "Save what you taught? Otherwise it is lost.", answers) if self.presenter.unsaved else 1
        if answer == 0:
            self._choose_file(leave)
        elif answer == 1:
            leave()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.presenter.unsaved and not self._may_close:
            event.ignore()
            self.before_leaving(lambda: None)
        else:
            self.presenter.leave()
            self.countdown.deleteLater()
            self._page.timeline.set_spans(())
            self.closed.emit()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """While a match is shown, its keys answer from anywhere in the window but a field of text."""
        queue = self.presenter.matches
        if not (isinstance(event, QKeyEvent) and queue and queue.current) or event.isAutoRepeat():
            return False
        work = self.controls.keys.get(event.text().upper())
        if not work or isinstance(QApplication.focusWidget(), QLineEdit):
            return False
        if event.type() == QEvent.Type.KeyPress:
            work()
        event.accept()
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        presenter = self.presenter
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif presenter.take_sequence or presenter.mark is not None or (presenter.matches and presenter.matches.current):
            presenter.stop()
        else:
            self.close()

    def _refresh_cards(self) -> None:
        presenter, workspace, scene = self.presenter, self._workspace, self._page.video_view.scene
        names: list[str | None] = [*presenter.names, None] if presenter.names else []
        if names != list(self.cards):
            if self._scroller.isAncestorOf(QApplication.focusWidget() or self):
                self.setFocus()  # or it would fall on some button
            self.controls.setParent(self)
            clear_layout(self._card_list)
            self.cards, self._shown_figures = {name: self._new_card(name) for name in names}, None
        if self._shown_figures is not presenter.figures or self._theme != workspace.preferences.theme:
            self._shown_figures, self._theme = presenter.figures, workspace.preferences.theme
            for name, card in self.cards.items():
                card.show_takes(presenter.figures.get(name, ()), self._verdict(name))
        scores = dict.fromkeys(scene.actions, 0.0) if presenter.in_use else {}
        for person in (person for person in scene.people if len(person.scores) == len(scores)):
            scores = {
                name: max(best, float(score)) for (name, best), score in zip(scores.items(), person.scores, strict=True)
            }
        for name, card in self.cards.items():
            score = None if name is None else scores.get(name)
            card.refresh(name == presenter.selected, self.controls.take, score, scene.mirror)
        if selected := self.cards.get(presenter.selected):
            selected.adopt(self.controls)
        self.controls.setVisible(bool(selected))

    def _new_card(self, name: str | None) -> ActionCard:
        self._card_list.addWidget(card := ActionCard(name))
        card.chosen.connect(partial(self.presenter.select, name))
        card.removed.connect(self._remove)
        card.take_chosen.connect(partial(self._choose_take, name))
        if name is not None:
            card.renamed.connect(partial(self.presenter.rename, name))
        return card

    def _timeline_spans(self) -> Iterator[tuple[float, float, str]]:
        presenter, file = self.presenter, self._workspace.file
        yield from ((span.start, span.end, name or "not this") for span, name in presenter.marked_takes())
        if file and presenter.mark is not None:
            yield min(presenter.mark, file.position), max(presenter.mark, file.position), "new take"
        if presenter.matches and (match := presenter.matches.current):
            yield match.start, match.end, "?"

    def _verdict(self, name: str | None) -> str:
        review = self.presenter.review
        if name is None or not (report := review.reports.get(name)):
            return ""
        lines = [f"{counted(report.repetitions, 'repetition')} found"] * (report.repetitions > report.takes)
        lines += [f"{'✓ ' * report.is_good}{report.summary}"] * bool(report.answers)
        return "\n".join([*lines, *(f"⚠ {warning.text}" for warning in review.warnings if warning.action == name)])

    def _advice(self) -> str:
        presenter, workspace = self.presenter, self._workspace
        if not presenter.names:
            return ""
        if presenter.take_sequence:
            return "At “Go!”, do it once and then keep still. Hold a pose until the take ends."
        if presenter.matches and presenter.matches.current:
            return "Yes makes it a take, and No makes it motion to ignore. Esc stops."
        if presenter.busy:
            return "Working on the takes…"
        if presenter.mark is not None:
            return f"It starts at {format_time(presenter.mark, 1)}. Go on to where it ends."
        if presenter.selected is None:
            return "Optional: show motion that is mistaken for an action, and none of the actions."
        if presenter.takes:
            return presenter.review.advice
        if workspace.camera:
            return "Stand so that your hands stay in the picture."
        return "Mark it once, and the others are found." if workspace.file else "Open a camera or a recording."

    def _add(self) -> None:
        self.presenter.add(self.name.text())
        self.name.clear()

    def _remove(self) -> None:
        takes = len(self.presenter.takes)
        question = f"Remove the action and its {counted(takes, 'take')}?"
        if not takes or ask(self, question, [("Remove", Role.DestructiveRole)]) == 0:
            self.presenter.remove()

    def _choose_take(self, name: str | None, take: Take) -> None:
        self.presenter.select(name)
        self.controls.take = None if take is self.controls.take else take

    def _choose_file(self, then: Callable[[], object] = lambda: None) -> None:
        suggestion = self.presenter.path or unused_name(Path.home() / f"my actions{SUFFIX}")
        if path := file_to_save(self, "Save the taught model", suggestion, {SUFFIX: "Models"}):
            self.presenter.save(path, then)
