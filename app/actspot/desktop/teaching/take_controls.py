"""The controls that add takes and delete them. They stand in the card that is selected."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QPushButton, QSpinBox, QWidget

from actspot.desktop.presenters.wording import counted, format_time
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.teaching.presenter import TeachingPresenter
from actspot.desktop.widgets.parts import column, container_for, label, row
from actspot.model.takes import MAX_TAKE_SECONDS, ActionKind, Take

_KINDS: dict[ActionKind, str] = {"movement": "A movement", "repetitive": "Repetitions", "pose": "A held pose"}


def button(text: str, work: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: work())
    return widget


class TakeControls(QWidget):
    """Records takes at a camera. In a recording it marks them, and goes through the matches that they lead to."""

    def __init__(self, workspace: Workspace, presenter: TeachingPresenter) -> None:
        super().__init__()
        self._workspace, self._presenter = workspace, presenter
        self.take: Take | None = None  # the one that is selected
        self._seconds = QSpinBox(minimum=2, maximum=MAX_TAKE_SECONDS - 1, value=4, suffix=" s each")
        self._seconds.setAccessibleName("Length of a take")
        self.kind = QComboBox()
        self.kind.setAccessibleName("Kind of action")
        self.kind.setStyleSheet("QComboBox { padding: 4px 8px; }")
        self.kind.addItems(list(_KINDS.values()))
        self.kind.activated.connect(lambda index: presenter.set_kind(list(_KINDS)[index]))
        self._record, self._mark = (
            button("", self._record_or_stop, "primary"),
            button("", presenter.mark_here, "primary"),
        )
        self._use, self._delete = button("Use the event", self._use_event), button("Delete the take", self._delete_take)
        self.found, self.question = label(wrap=True), label(role="title", wrap=True)
        self._review = button("Review", self.play_match)
        self.keys: dict[str, Callable[[], object]] = {
            "Y": lambda: presenter.answer(True),
            "N": lambda: presenter.answer(False),
            "S": lambda: presenter.answer(None),
            "R": self.play_match,
        }
        answers = [
            button(f"{text} ({key})", self.keys[key], "primary" * (key == "Y"))
            for key, text in zip(self.keys, ("Yes", "No", "Skip", "Replay"), strict=True)
        ]
        for answer in answers:
            answer.setStyleSheet("padding: 5px 4px")
        offer = row(self.found, self._review)
        offer.setStretch(0, 1)
        self._offer, self._asking = container_for(offer), container_for(column(self.question, row(*answers, spacing=4)))
        adding = row(self._record, self._seconds, self._mark, self._use, None)
        self._editing = container_for(column(adding, row(self.kind, self._delete, None)))
        self.setLayout(column(self._editing, self._offer, self._asking, margins=(0, 2, 0, 0)))

    def refresh(self) -> None:
        presenter, camera, file = self._presenter, self._workspace.camera, self._workspace.file
        taught = presenter.draft.find(presenter.selected) if presenter.selected else None
        recording, queue = bool(presenter.take_sequence), presenter.matches
        match, waiting = (queue.current, queue.waiting) if queue else (None, [])
        if not match and self._asking.isAncestorOf(self.window().focusWidget() or self):
            self.setFocus()
        if self.take not in presenter.takes:
            self.take = None
        for control, shown in (
            (self._record, camera),
            (self._seconds, camera and presenter.selected is not None),
            (self._mark, file),
            (self._use, file),
            (self.kind, taught and not recording),
            (self._delete, self.take and not recording),
            (self._editing, not match),
            (self._offer, queue and taught and not match),
            (self._review, waiting),
            (self._asking, match),
        ):
            control.setVisible(bool(shown))
        self._record.setText("Stop" if recording else f"Record {counted(presenter.takes_wanted, 'take')}")
        self._record.setEnabled(recording or not (presenter.busy or (camera and camera.stopped)))
        self._mark.setText("Mark the start" if presenter.mark is None else "Mark the end")
        self._use.setEnabled(bool(file and file.event_store.selected))
        if taught and not presenter.busy:
            self.kind.setCurrentText(_KINDS[taught.kind])
        looking = queue and (queue.searching or queue.file.analysing)
        nothing = "Looking for more…" if looking else "Nothing else in this recording is like it."
        self.found.setText(f"{len(waiting)} more like it in this recording" if waiting else nothing)
        if match:
            likeness = "A close match" if match.confidence >= 0.5 else "A near miss"
            place = f"at {format_time(match.start, 1)}, by person {match.person}"
            self.question.setText(f"{likeness} {place}. Is it the action? ({max(len(waiting), 1)} left)")

    def play_match(self) -> None:
        if self._presenter.matches:
            self._presenter.matches.play()
            self.setFocus()

    def _record_or_stop(self) -> None:
        if self._presenter.take_sequence:
            self._presenter.stop()
        else:
            self._presenter.record(self._seconds.value())

    def _delete_take(self) -> None:
        if self.take:
            self._presenter.delete_take(self.take)

    def _use_event(self) -> None:
        if (file := self._workspace.file) and (event := file.event_store.selected):
            middle = (event.start + event.end) / 2  # the user may have renumbered people, so go by the box
            box = next((person.box for person in file.people_at(middle) or () if person.id == event.person), None)
            person = next((person.id for person in file.analysis.people.smooth_at(middle) if person.box == box), None)
            self._presenter.use_span(self._presenter.selected, event.start, event.end, person)
