"""Correcting an event, or describing a new one."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from actspot.core.records import Event
from actspot.core.text import action_title
from actspot.desktop.widgets.parts import column, label

Button = QDialogButtonBox.StandardButton


class EventDialog(QDialog):
    """Edits one event. The action may be any text, for what the model does not know."""

    def __init__(self, parent: QWidget, title: str, event: Event, actions: Iterable[str], duration: float) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._event = event
        self._names = {action_title(name).casefold(): name for name in sorted({*actions, event.action} - {""})}
        self.action = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.action.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.action.setMinimumContentsLength(22)
        self.action.setAccessibleName("Action")
        self.action.addItems([action_title(name) for name in self._names.values()])
        self.action.setCurrentIndex(self.action.findText(action_title(event.action)))
        if completer := self.action.completer():  # inline, it would turn a new "bow" into "Bowling"
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.person = QSpinBox(minimum=min(event.person, 1), maximum=2**31 - 1, value=min(event.person, 2**31 - 1))
        self.start, self.end = (
            QDoubleSpinBox(decimals=3, maximum=max(duration, event.end), singleStep=0.1, suffix=" s") for _ in range(2)
        )
        self.start.setValue(event.start)
        self.end.setValue(event.end)
        self._first = self.start.value(), self.end.value()
        self.comment = QLineEdit(event.comment)
        self.tier = QLineEdit(event.tier, placeholderText="optional")
        self.problem = label(role="error")
        buttons = QDialogButtonBox(Button.Ok | Button.Cancel, self)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout()
        for text, field in (
            ("&Action", self.action),
            ("&Person", self.person),
            ("&Start", self.start),
            ("&End", self.end),
            ("&Comment", self.comment),
            ("&Tier", self.tier),
        ):
            form.addRow(text, field)
        self.setLayout(column(form, self.problem, buttons, margins=(16, 16, 16, 14)))
        self.action.setFocus()  # so that typing replaces the action
        if editor := self.action.lineEdit():
            editor.selectAll()

    def result_event(self) -> Event:
        """Equal to the one given, if nothing was changed."""
        typed = self.action.currentText().strip()
        event = replace(self._event, action=self._names.get(action_title(typed).casefold(), typed))
        if (times := (self.start.value(), self.end.value())) != self._first:
            event = replace(event, start=times[0], end=times[1])
        return replace(event, person=self.person.value(), comment=self.comment.text(), tier=self.tier.text().strip())

    def accept(self) -> None:
        event = self.result_event()
        if not event.action:
            self.problem.setText("Choose an action, or type a name.")
        elif event.end < event.start:
            self.problem.setText("The end must come after the start.")
        else:
            super().accept()
