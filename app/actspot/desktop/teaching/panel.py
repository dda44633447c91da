"""The teaching panel. It is docked beside the image, which the user must see while performing."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDockWidget,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSpinBox,
    QWidget,
)

from actspot.core.actions import TICK_RATE, Action
from actspot.core.safe_files import unused_name
from actspot.desktop.presenters.wording import clock, counted
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.teaching.presenter import TeachingPresenter
from actspot.desktop.teaching.take_preview import TakePreview
from actspot.desktop.widgets.dialogs import Role, ask, file_to_save
from actspot.desktop.widgets.parts import column, holder, label, row, scrolling
from actspot.model.kinds import Model
from actspot.model.takes import MAX_TAKE_SECONDS, Take
from actspot.recognition.taught.postures import postures
from actspot.teaching.draft import SUFFIX
from actspot.teaching.taught_actions import figure, trimmed

NOT_THIS = "Not this: motion to ignore"


class TeachPanel(QDockWidget):
    closed = Signal()

    def __init__(self, window: QWidget, workspace: Workspace, model: Model) -> None:
        super().__init__("Teach actions", window)
        self._workspace, self.teacher = workspace, TeachingPresenter(workspace, model)
        self._listed: object = None
        self._replays: list[tuple[Take, Action]] = []
        self._may_close = False
        teacher = self.teacher
        self.name = QLineEdit(placeholderText="Name a new action")
        self.name.returnPressed.connect(self._add)
        self.action_list, self.take_list, self.replay = QListWidget(), QListWidget(), TakePreview()
        for box, title, height in ((self.action_list, "Taught actions", 110), (self.take_list, "Takes", 160)):
            box.setAccessibleName(title)
            box.setFixedHeight(height)
            box.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.action_list.currentRowChanged.connect(self._select)
        self.action_list.itemChanged.connect(self._renamed)
        self.take_list.currentRowChanged.connect(self._replay)
        self._seconds = QSpinBox(minimum=2, maximum=MAX_TAKE_SECONDS - 1, value=4, suffix=" s each")
        self._seconds.setAccessibleName("Length of a take")
        self._held, self._keep = QCheckBox("A held pose"), QCheckBox("Keep the built-in actions too")
        self._held.clicked.connect(teacher.set_held)
        self._keep.clicked.connect(teacher.keep_trained)
        add = self._button("Add", self._add)
        self._rename = self._button("Rename", lambda: self.action_list.editItem(self.action_list.currentItem()))
        self._remove = self._button("Remove", teacher.remove)
        self._record = self._button(
            "", lambda: teacher.stop() if teacher.take_sequence else teacher.record(self._seconds.value())
        )
        self._mark, self._use = self._button("", teacher.mark_here), self._button("Use the event", self._use_event)
        self._delete = self._button("Delete the take", self._delete_take)
        self._try, self._save = self._button("Try it", teacher.try_it), self._button("Save…", self._choose_file)
        for button in (self._record, self._mark):
            button.setProperty("role", "primary")
        self._hint, self.problem, self.doubts = (
            label(role="muted", wrap=True),
            label(role="error", wrap=True),
            label(wrap=True),
        )
        self._editing = holder(column(row(self.name, add), self.action_list, row(self._rename, self._remove, None)))
        taking = self._hint, row(self._record, self._seconds, self._mark, self._use, None), self.problem
        takes = row(self.take_list, self.replay), row(self._delete, None, self._held), self.doubts
        ending = self._keep, row(None, self._try, self._save)
        page = holder(column(self._editing, 8, *taking, *takes, None, *ending, margins=(12, 8, 12, 12)))
        self.setWidget(scrolling(page))
        heading = label(self.windowTitle(), "title"), None, self._button("Close", self.close)
        self.setTitleBarWidget(holder(row(*heading, margins=(12, 6, 12, 2))))
        self.setFixedWidth(330)
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)

    def refresh(self) -> None:
        teacher, camera, file = self.teacher, self._workspace.camera, self._workspace.file
        teacher.update()
        if self._listed != (listed := (teacher.draft, tuple(teacher.names), teacher.selected)):
            self._listed = listed
            self._fill_lists()
        named, shooting = teacher.selected is not None, bool(teacher.take_sequence)
        taught_action = teacher.draft.find(teacher.selected) if teacher.selected else None
        self._editing.setEnabled(not shooting)
        for button in (self._rename, self._remove):
            button.setEnabled(named and not teacher.busy)
        for control, shown in (
            (self._record, camera),
            (self._seconds, camera and named),
            (self._mark, file),
            (self._use, file),
        ):
            control.setVisible(bool(shown and teacher.names))
        self._record.setText("Stop" if shooting else f"Record {counted(teacher.takes_wanted, 'take')}")
        self._record.setEnabled(shooting or not (teacher.busy or (camera and camera.stopped)))
        self._mark.setText("Mark the start" if teacher.mark is None else "Mark the end")
        self._use.setEnabled(bool(file and file.event_store.selected))
        self._delete.setEnabled(bool(self.replay.shown) and not shooting)
        self._held.setEnabled(bool(taught_action) and not shooting)
        if not teacher.busy:
            self._held.setChecked(bool(taught_action and taught_action.held))
            self._keep.setChecked(teacher.draft.base is not None)
        self._try.setVisible(not camera)
        self._try.setEnabled(teacher.untried and not teacher.busy)
        self._save.setEnabled(bool(teacher.draft.taught_actions) and not teacher.busy)
        self._hint.setText(self._advice())
        for line, text in (
            (self.problem, teacher.problem),
            (self.doubts, "\n".join(f"⚠ {d.text}" for d in teacher.doubts)),
        ):
            line.setText(text)
            line.setVisible(bool(text))
        self.replay.mirror = bool(camera) and self._workspace.preferences.mirror_cameras
        self.replay.update()

    def before_leaving(self, then: Callable[[], object]) -> None:
        """Call `then` once what was taught is saved, or the user has agreed to lose it. That may be never."""

        def leave() -> None:
            self._may_close = True
            QTimer.singleShot(0, self, self.close)  # not now: it may be in the middle of closing
            then()

        self.teacher.stop()
        answers = [("Save…", Role.AcceptRole), ("Discard", Role.DestructiveRole)]
        answer = ask(self, "Save what you taught? Otherwise it is lost.", answers) if self.teacher.unsaved else 1
        if answer == 0:
            self._choose_file(leave)
        elif answer == 1:
            leave()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.teacher.unsaved and not self._may_close:
            event.ignore()
            self.before_leaving(lambda: None)
        else:
            self.teacher.leave()
            self.closed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.teacher.take_sequence or self.teacher.mark is not None:
            self.teacher.stop()
        else:
            self.close()

    def _button(self, text: str, work: Callable[[], object]) -> QPushButton:
        button = QPushButton(text)
        button.clicked.connect(lambda: work())
        return button

    def _advice(self) -> str:
        teacher, workspace = self.teacher, self._workspace
        if not teacher.names:
            return "Name an action, and then show it three times."
        if not (workspace.camera or workspace.file):
            return "Open a camera or a recording to add takes."
        if teacher.take_sequence:
            return "At “Go!”, do it once and then keep still. Hold a pose until the take ends."
        if teacher.busy:
            return "Working on the take…"
        if teacher.mark is not None:
            return f"It starts at {clock(teacher.mark, 1)}. Go on to where it ends."
        if teacher.selected is None:
            return "Optional: show motion that is mistaken for an action, and none of the actions."
        if teacher.takes and not teacher.untried:
            return "It is in use: try it. More takes, or other people's, make it surer."
        return (
            "Stand so that your hands stay in the picture." if workspace.camera else "Mark each time that it is done."
        )

    def _fill_lists(self) -> None:
        teacher = self.teacher
        taught_action = teacher.draft.find(teacher.selected) if teacher.selected else None
        with QSignalBlocker(self.action_list):
            self.action_list.clear()
            for name in teacher.names:
                item = QListWidgetItem(name, self.action_list)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            if teacher.names:
                self.action_list.addItem(NOT_THIS)
                self.action_list.setCurrentRow([*teacher.names, None].index(teacher.selected))
        self.take_list.clear()
        self._replays = []
        odd = {doubt.take for doubt in teacher.doubts if doubt.action == teacher.selected}
        for index, take in enumerate(teacher.takes):
            poses = trimmed(take, taught_action.held) if taught_action else postures(take.track)
            self._replays.append(
                (take, Action("", False, False, taught_action.action.joints if taught_action else (), figure(poses)))
            )
            self.take_list.addItem(f"Take {index + 1}, {len(poses) / TICK_RATE:.1f} s{'  ⚠' * (index in odd)}")
        self.take_list.setCurrentRow(len(self._replays) - 1)
        self._replay(self.take_list.currentRow())

    def _add(self) -> None:
        self.teacher.add(self.name.text())
        self.name.clear()

    def _select(self, index: int) -> None:
        self.teacher.selected = [*self.teacher.names, None][index]

    def _renamed(self, item: QListWidgetItem) -> None:
        self.teacher.rename(self.teacher.names[self.action_list.row(item)], item.text())
        self._listed = None  # a name that was refused goes back

    def _replay(self, index: int) -> None:
        self.replay.play(self._replays[index][1] if 0 <= index < len(self._replays) else None)

    def _delete_take(self) -> None:
        self.teacher.delete_take(self._replays[self.take_list.currentRow()][0])

    def _use_event(self) -> None:
        if (file := self._workspace.file) and (event := file.event_store.selected):
            middle = file.people_at((event.start + event.end) / 2) or ()
            self.teacher.use_span(event.start, event.end, next((p.box for p in middle if p.id == event.person), None))

    def _choose_file(self, then: Callable[[], object] = lambda: None) -> None:
        suggestion = self.teacher.path or unused_name(Path.home() / f"my actions{SUFFIX}")
        if path := file_to_save(self, "Save the taught model", suggestion, {SUFFIX: "Models"}):
            self.teacher.save(path, then)
