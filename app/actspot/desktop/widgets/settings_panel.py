"""The model, the sensitivity, and whose actions count."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QPushButton, QSlider, QSpinBox, QWidget

from actspot.core.options import MAX_PEOPLE
from actspot.desktop.presenters.wording import counted, source_title
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.parts import ShortenedLabel, column, label, row


class SettingsPanel(QWidget):
    """The Settings tab: the model and the options of recognition."""

    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: object = None
        self.model, self._about_model, self._triggers = ShortenedLabel(), label(role="muted"), ShortenedLabel()
        choose, self._built_in, triggers = QPushButton("Choose…"), QPushButton("Use built-in"), QPushButton("Set up…")
        teach = QPushButton("Teach…")
        teach.clicked.connect(commands.teach.trigger)
        choose.clicked.connect(commands.choose_model.trigger)
        self._built_in.clicked.connect(commands.built_in_model.trigger)
        triggers.clicked.connect(commands.triggers.trigger)

        # No control reports until the user lets go, since each change analyses a file again.
        self.sensitivity = QSlider(Qt.Orientation.Horizontal)
        self.sensitivity.setRange(0, 100)
        self.sensitivity.setSingleStep(5)
        self.sensitivity.setTracking(False)
        self.sensitivity.setAccessibleName("Sensitivity")
        self._level = label(role="muted")
        self.people = QSpinBox(minimum=1, maximum=MAX_PEOPLE)
        self.max_distance = QDoubleSpinBox(decimals=1, singleStep=0.5, suffix=" m")
        self.max_distance.setSpecialValueText("Any")
        self.cooldown = QDoubleSpinBox(decimals=1, maximum=3600, singleStep=0.5, suffix=" s")
        self.nearest_only = QCheckBox("Only the nearest person")
        self.sensitivity.valueChanged.connect(lambda percent: self._change("sensitivity", percent / 100))
        self.sensitivity.sliderMoved.connect(self._show_level)
        self.nearest_only.toggled.connect(partial(self._change, "nearest_only"))
        form = QFormLayout()
        for text, name in (("Most people", "people"), ("Greatest distance", "max_distance"), ("Cooldown", "cooldown")):
            box = getattr(self, name)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(partial(self._change, name))
            form.addRow(text, box)

        model = label("Model", "heading"), self.model, self._about_model, row(choose, self._built_in, teach, None)
        scale = row(label("Only if certain", "muted"), None, label("Also if likely", "muted"))
        sensitivity = row(label("Sensitivity", "heading"), None, self._level), self.sensitivity, scale
        people = label("People", "heading"), form, self.nearest_only
        sending = label("Live triggers", "heading"), row(self._triggers, triggers)
        self.setLayout(column(*model, 12, *sensitivity, 12, *people, 12, *sending, None, margins=(14, 12, 14, 12)))

    def refresh(self) -> None:
        workspace = self._workspace
        model, preferences = workspace.model, workspace.preferences
        self.model.setText(source_title(preferences.model) or "Built-in")
        self._about_model.setText(
            f"{counted(len(model.actions), 'action')}; {' and '.join(model.streams)}" if model else ""
        )
        self._built_in.setEnabled(bool(preferences.model))
        self._triggers.setText(workspace.triggers.summary or "Off")
        if preferences is not self._shown:
            self._shown = None  # so that setting a control is not taken for the user's doing
            self.sensitivity.setValue(round(preferences.sensitivity * 100))
            self._show_level(self.sensitivity.value())
            self.people.setValue(preferences.people)
            self.max_distance.setValue(preferences.max_distance)
            self.cooldown.setValue(preferences.cooldown)
            self.nearest_only.setChecked(preferences.nearest_only)
            self._shown = preferences

    def _show_level(self, percent: int) -> None:
        self._level.setText(f"{percent / 100:.2f}")

    def _change(self, name: str, value: object) -> None:
        if self._shown:
            self._workspace.change(**{name: value})
