"""Using the app's window as a person would: with keys, the mouse, menus and dialogs."""

import time
import warnings
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QMenu, QMessageBox

from actspot.desktop.window import MainWindow

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def pause(seconds):
    """With the event loop running, and the GIL free for the app's threads."""
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def button(parent, text):
    def words(each):
        return each.accessibleName() or each.text().replace("&", "")

    shown = (each for each in parent.findChildren(QAbstractButton) if each.isVisible())
    return next((each for each in shown if words(each) == text), None)


def press(text):
    """An answer to a dialog."""
    return lambda dialog: QTest.mouseClick(button(dialog, text), LEFT)


def keys(*typed):
    """Words, or single keys, to whatever has the focus at the time. It also serves as an answer to a dialog."""

    def answer(_=None):
        for each in typed:
            (QTest.keyClicks if isinstance(each, str) else QTest.keyClick)(QApplication.focusWidget(), each)
            QApplication.sendPostedEvents()

    return answer


def pick(path):
    """An answer to a file dialog."""

    def answer(dialog):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    return answer


class User:
    def __init__(self, preferences, source_access, launch=None):
        self.window = MainWindow(launch, preferences, source_access)
        self.workspace, self.page = self.window.workspace, self.window.player
        self.questions = []
        self.window.resize(1100, 680)
        self.window.show()
        self.until(lambda: self.workspace.model)

    @property
    def scene(self):
        return self.page.video_view.scene

    @property
    def actions(self):
        return [event.action for event in self.workspace.session.event_store.events]

    @property
    def notices(self):
        pause(0)  # a new banner is shown on the next turn of the event loop
        return " ".join(label.text() for label in self.window.notices.findChildren(QLabel) if label.isVisible())

    def until(self, condition):
        """The limit only keeps a failing test from hanging."""
        deadline = time.monotonic() + 120
        while True:
            self.window.refresh()
            if result := condition():
                return result
            assert time.monotonic() < deadline, f"it never happened; the window says: {self.notices}"
            pause(0.01)

    def activate(self):
        self.window.activateWindow()
        self.until(lambda: QApplication.activeWindow() is self.window)

    def type(self, *shortcuts):
        for key in shortcuts:
            self.activate()
            QTest.keySequence(self.window, QKeySequence(key))
        self.window.refresh()

    def click(self, text):
        QTest.mouseClick(self.until(lambda: button(self.window, text)), LEFT)
        self.window.refresh()

    def menu(self, *titles):
        self.window.refresh()
        menu = self.window.menuBar()
        for title in titles:
            (action,) = (each for each in menu.actions() if each.iconText().rstrip("…") == title)
            assert action.isEnabled(), f"{title} is disabled"
            if menu := self._submenu(action):
                menu.aboutToShow.emit()
        action.trigger()

    def tab(self, title):
        tabs = self.page.tabs
        tabs.setCurrentIndex([tabs.tabText(index) for index in range(tabs.count())].index(title))

    def drop(self, path):
        data, copy = QMimeData(), Qt.DropAction.CopyAction
        data.setUrls([QUrl.fromLocalFile(str(path))])
        middle = self.window.rect().center()
        with warnings.catch_warnings(action="ignore"):  # the newest Qt prefers a form that older ones lack
            QApplication.sendEvent(self.window, QDragEnterEvent(middle, copy, data, LEFT, PLAIN))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(middle), copy, data, LEFT, PLAIN))
        pause(0)

    def open(self, path, analysed=True):
        """And pause at its start."""
        before = self.workspace.session
        self.drop(path)
        file = self.until(lambda: self.workspace.file is not before and self.workspace.file)
        file.player.play(False)
        self.seek(0)
        self.until(lambda: not (analysed and file.analysing))
        return file

    def seek(self, seconds):
        self.workspace.file.player.seek(seconds)
        self.sees(seconds)

    def sees(self, seconds):
        self.until(lambda: self.scene.images and abs(self.scene.images.time - seconds) < 0.02)

    def on_timeline(self, seconds, person=None):
        """The place of a time on the ruler, or in a person's lane."""
        self.window.refresh()
        pause(0)
        self.window.refresh()
        timeline_layout = self.page.timeline.timeline_layout
        y = 10 if person is None else next(y for y in range(200) if timeline_layout.person_at(y) == person) + 12
        return self.page.timeline.viewport(), LEFT, PLAIN, QPointF(timeline_layout.x(seconds), y).toPoint()

    def pick_event(self, seconds, person):
        QTest.mouseClick(*self.on_timeline(seconds, person))

    def export(self, title, path):
        with self.answering(pick(path)):
            self.menu("File", "Export", title)
        self.until(lambda: not self.workspace.export)

    @contextmanager
    def answering(self, *answers):
        """Each function deals with the next dialog, once that has the keyboard. One more or fewer is a failure."""
        waiting, failures, timer = list(answers), [], QTimer(interval=5)

        def look():
            # Qt calls a dialog active as soon as its parent is, which is before the keyboard has come to it.
            if (dialog := QApplication.activeModalWidget()) and dialog is QApplication.activeWindow():
                if isinstance(dialog, QMessageBox):
                    self.questions.append(dialog.text())
                try:
                    waiting.pop(0)(dialog)
                except Exception as error:
                    failures.append(error)
                    dialog.reject()

        timer.timeout.connect(look)
        timer.start()
        try:
            yield
            self.until(lambda: not waiting or failures)
        finally:
            timer.stop()
        if failures:
            raise failures[0]

    def quit(self):
        if self.window:
            self.workspace.close()
            self.window.close()
            self.workspace.quit()
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window = None

    def _submenu(self, action):
        return next((menu for menu in self.window.findChildren(QMenu) if menu.menuAction() is action), None)
