"""Which model is in use. It is always on show, because a taught one may lack the built-in actions."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton

from actspot.core.text import one_line
from actspot.desktop.presenters.wording import counted, source_title
from actspot.desktop.presenters.workspace import Workspace
from actspot.desktop.widgets.commands import Commands
from actspot.desktop.widgets.parts import menu_text
from actspot.model.kinds import TaughtModel

_NAME_WIDTH = 130  # pixels


class ModelButton(QToolButton):
    """Names the model in the status bar, and opens the commands that change it."""

    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._workspace, self._menu = workspace, QMenu(self)
        self._menu.addActions([commands.built_in_model, commands.choose_model, commands.teach])
        self.setMenu(self._menu)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setStyleSheet("QToolButton { padding: 0 6px; } QToolButton[own='true'] { color: palette(link); }")

    def refresh(self) -> None:
        model, name, detail = self._workspace.model, source_title(self._workspace.preferences.model), ""
        if isinstance(model, TaughtModel):
            name, taught = one_line(model.name), counted(len(model.taught_actions), "taught action")
            detail = (
                f" ({taught} and {len(model.actions) - len(model.taught_actions)} more)"
                if model.base
                else f" ({taught} only)"
            )
        shown = self.fontMetrics().elidedText(name or "built-in", Qt.TextElideMode.ElideMiddle, _NAME_WIDTH)
        if self.text() != (text := menu_text(f"Model: {shown}{detail}")):
            self.setText(text)
            self.setProperty("own", bool(name))
            self.style().polish(self)
