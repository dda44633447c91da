"""The table of repetitions."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QComboBox, QWidget

from actspot.core.text import action_title
from actspot.desktop.presenters.kinematics import KinematicsResult
from actspot.desktop.presenters.wording import format_time
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.parts import column, label, named, row, tool
from actspot.desktop.widgets.signal_plot import GEOMETRY
from actspot.desktop.widgets.tables import RowList, RowModel
from actspot.kinematics.angles import ANGLE_JOINTS
from actspot.kinematics.repetitions import Repetition

_SIDE_VIEW = " Knees, hips and the trunk need a view from the side."


class MeasurePanel(QWidget):
    """The Measure tab: the current person's repetitions, with the details of the chosen one."""

    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: tuple[KinematicsResult | None, int] | None = None
        self.joint = named(QComboBox(), "Joint to measure")
        self.joint.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for joint in ("", *ANGLE_JOINTS):
            self.joint.addItem(joint.title() or "Joint that moves most", joint)
        self.joint.activated.connect(lambda: workspace.change(joint=self.joint.currentData()))
        self.table = RowModel(self, ("Action", "Secs", "/min", "Left", "Right", "Sym."), _cells, _details)
        self.list = RowList("Repetitions", self.table, {1: "00.0", 2: "/min", 3: "000°", 4: "Right", 5: "100%"})
        self.list.selectionModel().currentRowChanged.connect(self._pick)
        self.list.clicked.connect(self._pick)
        self.details, self.note = label(wrap=True), label(role="muted", wrap=True)
        top = row(self.joint, None, tool(commands.show_angles, worded=True))
        self.setLayout(column(top, self.list, self.details, self.note, margins=(8, 8, 6, 8)))

    def refresh(self) -> None:
        file = self._workspace.file
        result, person = (file.kinematics.result, file.person) if file else (None, 1)
        self.joint.setCurrentIndex(self.joint.findData(self._workspace.preferences.joint))
        if (result, person) != self._shown:
            self._shown = result, person
            self.list.selectionModel().clear()
            self.list.present([each for each in result.repetitions if each.event.person == person] if result else [])
        chosen = self.list.currentIndex()
        self.details.setVisible(chosen.isValid())
        self.details.setText(_details(self.table.items[chosen.row()]) if chosen.isValid() else "")
        if not file:
            self.note.setText("Record the camera and open the recording, to measure it.")
        elif not result or person not in result.angles:
            self.note.setText("Measurements come when the analysis ends." if file.analysing else "Nobody to measure.")
        else:
            geometry, who = result.angles[person].geometry, file.event_store.identities.title(person)
            self.note.setText(f"{who}. {GEOMETRY[geometry]}.{_SIDE_VIEW * (geometry == 'picture')}")

    def _pick(self, index: QModelIndex) -> None:
        if (file := self._workspace.file) and index.isValid():
            repetition = self.table.items[index.row()]
            file.event_store.selection = (repetition.event.id,)
            file.player.seek(repetition.start, forward=True)


def _figure(value: float | None, unit: str) -> str:
    return "\u2013" if value is None else f"{value:.0f}{unit}"


def _cells(each: Repetition) -> tuple[str, ...]:
    ranges = _figure(each.left, "°"), _figure(each.right, "°"), _figure(each.symmetry, "%")
    title = action_title(each.event.action) + f", {each.joint}" * bool(each.joint)
    return title, f"{each.duration:.1f}", _figure(each.tempo, ""), *ranges


def _details(each: Repetition) -> str:
    lines = [f"{action_title(each.event.action)} at {format_time(each.start, 1)}, repetition {each.number}"]
    if each.seconds_out is not None:
        lines.append(f"{each.seconds_out:.1f} s out, {each.seconds_back:.1f} s back")
    if each.joint:
        lines.append(f"Range of the {each.joint}: left {_figure(each.left, '°')}, right {_figure(each.right, '°')}")
    return "\n".join(lines)
