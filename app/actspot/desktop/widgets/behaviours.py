"""A study's behaviours: the dialog that lists them, and the keys that code them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QCheckBox,
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QScrollArea,
    QToolButton,
    QWidget,
)

from actspot.core.errors import ActspotError
from actspot.core.text import action_title, one_line
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.parts import clear_layout, column, container_for, label, menu_text, named, row, scrolling
from actspot.study.behaviours import Behaviour, check_behaviours

_HELP = (
    "While a recording plays, a key starts its behaviour, and stops it the next time. A moment takes one press. "
    "These keys replace the app's own on the same letters. Empty a name to remove it."
)


class BehavioursDialog(QDialog):
    """Edits the list of behaviours. There is always an empty row at its end."""

    def __init__(self, parent: QWidget, behaviours: Sequence[Behaviour], actions: Iterable[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Behaviours")
        self._names = {action_title(name).casefold(): name for name in (*actions, *(each.name for each in behaviours))}
        self._rows: list[tuple[QLineEdit, QLineEdit, QCheckBox, QLineEdit]] = []
        self._grid = QGridLayout()
        for index, heading in enumerate(("Behaviour", "Key", "Moment", "Tier")):
            self._grid.addWidget(label(heading, "heading"), 0, index)
        self._grid.setColumnStretch(0, 2)
        self._grid.setColumnStretch(3, 1)
        self.problem = label(role="error", wrap=True)
        self._buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, self
        )
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        rows = scrolling(container_for(column(self._grid, None)))
        self.setLayout(
            column(label(_HELP, "muted", wrap=True), rows, self.problem, self._buttons, margins=(16, 16, 16, 14))
        )
        for behaviour in (*behaviours, Behaviour("", "")):
            self._add_row(behaviour)
        self.resize(520, 400)
        self._rows[-1][0].setFocus()

    def behaviours(self) -> list[Behaviour]:
        """A name that is one of the model's actions, however it is spelt, is that action."""
        return [
            Behaviour(
                self._names.get(action_title(text).casefold(), text),
                key.text().upper(),
                moment.isChecked(),
                tier.text().strip(),
            )
            for name, key, moment, tier in self._rows
            if (text := name.text().strip())
        ]

    def accept(self) -> None:
        try:
            check_behaviours(self.behaviours())
        except ActspotError as error:
            self.problem.setText(str(error))
        else:
            super().accept()

    def _add_row(self, behaviour: Behaviour) -> None:
        name = named(QLineEdit(action_title(behaviour.name)), "Behaviour")
        name.setCompleter(
            QCompleter(
                [action_title(each) for each in self._names.values()],
                name,
                caseSensitivity=Qt.CaseSensitivity.CaseInsensitive,
            )
        )
        key = named(QLineEdit(behaviour.key, maxLength=1), "Key")
        key.setFixedWidth(44)
        moment = named(QCheckBox(), "Moment")
        moment.setChecked(behaviour.moment)
        fields = name, key, moment, named(QLineEdit(behaviour.tier, placeholderText="optional"), "Tier")
        before: QWidget | None = self._rows[-1][-1] if self._rows else None
        self._rows.append(fields)
        for index, field in enumerate(fields):
            self._grid.addWidget(field, len(self._rows), index)
            if before:
                self.setTabOrder(before, field)
            before = field
        name.textEdited.connect(self._keep_an_empty_row)

    def _keep_an_empty_row(self) -> None:
        if self._rows[-1][0].text():
            self._add_row(Behaviour("", ""))


class BehaviourBar(QScrollArea):
    """A button and a shortcut for each of the study's behaviours. One that is running is lit."""

    def __init__(self, workspace: Workspace, commands: Commands, changed: Callable[[], None]) -> None:
        super().__init__(widgetResizable=True)
        self._workspace, self._commands, self._changed = workspace, commands, changed
        self._buttons: dict[Behaviour, QToolButton] = {}
        self._shortcuts: list[QShortcut] = []
        self._row = row(spacing=4)
        page = container_for(row(self._row, None, margins=(0, 0, 0, 0)))
        page.setObjectName("page")
        self.setWidget(page)
        self.setFixedHeight(38)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def refresh(self) -> None:
        study, file = self._workspace.study, self._workspace.file
        behaviours = study.behaviours if study and file else ()
        if behaviours != tuple(self._buttons):
            self._rebuild(behaviours)
        self.setVisible(bool(behaviours))
        running = {event.action for event in file.coder.running if event.person == file.person} if file else set()
        for behaviour, button in self._buttons.items():
            button.setChecked(behaviour.name in running)

    def _rebuild(self, behaviours: Sequence[Behaviour]) -> None:
        clear_layout(self._row)
        for shortcut in self._shortcuts:
            shortcut.setEnabled(False)
            shortcut.deleteLater()
        self._buttons, self._shortcuts = {}, []
        self._commands.give_up_keys({behaviour.key.upper() for behaviour in behaviours})
        for behaviour in behaviours:
            self._buttons[behaviour] = button = QToolButton()
            button.setCheckable(True)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setText(menu_text(one_line(f"{behaviour.key.upper()}   {action_title(behaviour.name)}")))
            button.setProperty("role", "behaviour")
            button.clicked.connect(partial(self._press, behaviour))
            self._row.addWidget(button)
            self._shortcuts.append(shortcut := QShortcut(QKeySequence(behaviour.key.upper()), self.window()))
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(partial(self._press, behaviour))

    def _press(self, behaviour: Behaviour, _: bool = False) -> None:
        if file := self._workspace.file:
            file.coder.press(behaviour, file.person, file.position)
            self._changed()
