"""Everything that the user can ask for, with its words, shortcut and icon, and its place in the menus."""

from collections.abc import Collection

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from actspot.desktop.icons import icon
from actspot.desktop.presenters.exports import KINDS
from actspot.desktop.presenters.player import SPEEDS
from actspot.desktop.presenters.preferences import THEMES
from actspot.drawing.colors import RECORDING

Key = QKeySequence.StandardKey
SKIP = 5  # seconds


class Commands:
    """Every command of the window, as a `QAction`, and the menus that hold them."""

    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._icons: dict[QAction, str] = {}
        self._keys: dict[QAction, list[QKeySequence]] = {}
        new = self._action
        self.open = new("&Open a recording…", Key.Open)
        self.open_pictures, self.open_network = new("Open a folder of &pictures…"), new("Open a net&work camera…")
        self.loop_as_camera = new("&Loop this recording as a camera")
        self.open_study = new("Open a folder as a &study…", "Ctrl+Shift+O")
        self.demo = new("Play the &demo")
        self.close = new("&Close", "Ctrl+W", image="home")
        self.record = new("&Record", "Ctrl+R", image="record")
        self.recordings_folder = new("&Folder for recordings…")
        self.import_events = new("&Import events…", "Ctrl+I")
        self.exports = {kind.label: new(f"&{kind.title}…") for kind in KINDS}
        self.exports["events"].setShortcuts([QKeySequence("Ctrl+S"), QKeySequence("Ctrl+E")])
        self.exports["events"].setWhatsThis("Export events")  # its name away from its menu
        self.quit = new("&Quit", "Ctrl+Q")

        self.undo = new("&Undo", Key.Undo, image="undo")
        self.redo = new("&Redo", Key.Redo, "Ctrl+Shift+Z", "Ctrl+Y", image="redo")
        self.add_event = new("&Add an event…", "A", image="add")
        self.edit_event = new("&Correct the event…", "E", "F2", image="edit")
        self.delete_event = new("&Delete the event", "Del", "Backspace", image="delete")
        self.accept = new("Acce&pt, and go to the next", "Y", image="accept")
        self.split = new("&Split the event here", "S", image="split")
        self.merge = new("&Merge the events", "G", image="merge")
        self.start_here, self.end_here = new("S&tart the event here", "I"), new("E&nd the event here", "O")
        self.comment = new("C&omment…", "C")
        self.select_all = new("Se&lect all events", Key.SelectAll)
        self.least_certain = new("Least &certain event", "U", image="question")
        trimming = self.start_here, self.end_here, self.split, self.merge
        self.on_events = [self.accept, self.edit_event, self.delete_event, *trimming, self.comment, self.add_event]

        self.next_person = new("&Next person", "P")
        self.rename_person = new("Na&me the person…", "R")
        self.merge_people = new("&This is the same person as…")
        self.swap_people = new("&Swap with another from here on…")
        self.ignore_person = new("&Ignore the person", checkable=True)
        self.on_people = [self.rename_person, self.merge_people, self.swap_people, self.ignore_person]

        self.reviewed = new("&Reviewed", "Ctrl+Return", "Ctrl+Enter", image="reviewed", checkable=True)
        self.reviewed.setWhatsThis("Accept the rest, and go to the next recording")
        self.next_recording = new("&Next recording", "N", "Ctrl+PgDown", image="step")
        self.previous_recording = new("&Previous recording", "Shift+N", "Ctrl+PgUp", image="step_back")
        self.behaviours = new("&Behaviours…", "Ctrl+B", image="keys")
        self.export_study = new("&Export the study…", "Ctrl+Shift+S", image="export")

        self.play = new("&Play", "Space", "K", image="play")
        self.step_back = new("Frame &back", ",", image="step_back")
        self.step = new("Frame &forward", ".", image="step")
        self.skip_back = new(f"Back {SKIP} seconds", "Left", "J")
        self.skip = new(f"Forward {SKIP} seconds", "Right", "L")
        self.previous_event = new("Pre&vious event", "Ctrl+Left", image="previous")
        self.next_event = new("&Next event", "Ctrl+Right", image="next")
        self.to_start, self.to_end = new("To the &start", "Home"), new("To the &end", "End")
        self.slower, self.faster = new("Slower", "["), new("Faster", "]")
        self.speeds = {speed: new(f"{speed:g}\u00d7", checkable=True) for speed in SPEEDS}
        self.loop = new("&Loop", "Ctrl+L", image="loop", checkable=True)

        self.sound = new("So&und", "Ctrl+M", image="sound", checkable=True)

        views = {"color": "&Colour", "depth": "&Depth", "both": "&Both"}
        self.views = {name: new(text, str(key), checkable=True) for key, (name, text) in enumerate(views.items(), 1)}
        self.mirror_cameras = new("Show cameras as a &mirror", "M", checkable=True)
        self.zoom_in = new("Zoom &in on the timeline", Key.ZoomIn, "Ctrl+=")
        self.zoom_out = new("Zoom &out of the timeline", Key.ZoomOut)
        self.tall_timeline = new("Ta&ll timeline", "T", checkable=True)
        self.zoom_picture = new("&Zoom into the picture, or out again", "Z")
        self.overlay = new("&Skeletons and labels", "H", checkable=True)
        self.show_angles = new("&Angles", "Q", image="angle", checkable=True)
        self.side_panel = new("Side &panel", "F9", image="panel", checkable=True)
        self.full_screen = new("&Full screen", "F11", "F", checkable=True)
        self.leave_full_screen = new("Leave full screen", "Esc")
        self.themes = {name: new(f"&{name.title()}", checkable=True) for name in THEMES}

        self.choose_model, self.built_in_model = new("Choose a &model…"), new("Use the &built-in model")
        self.teach = new("T&each actions…", "Ctrl+T")
        self.analyse_again = new("&Analyse again")
        self.rotate = new("&Turn the source clockwise")
        self.mirrored = new("The source is a mirror &image", checkable=True)
        self.triggers = new("&Live triggers…")
        self.installation = new("Set up an i&nstallation…")
        self.shortcuts, self.about = new("&Keyboard shortcuts", "F1"), new("&About actspot")

        for choices in (self.speeds, self.views, self.themes):
            group = QActionGroup(window)
            for action in choices.values():
                group.addAction(action)
        self.cameras_menu, self.recent_menu = self._menu("Open a ca&mera"), self._menu("Open a rece&nt file")
        self.export_menu = self._menu("&Export", *self.exports.values())
        self.speed_menu = self._menu("Spee&d", *self.speeds.values(), None, self.slower, self.faster)
        self._icons[self.export_menu.menuAction()] = "export"
        self.export_menu.menuAction().setIconVisibleInMenu(False)

    def fill(self, bar: QMenuBar) -> None:
        cameras = self.cameras_menu, self.open_network, self.loop_as_camera
        opening = (
            self.open,
            self.open_study,
            self.open_pictures,
            self.recent_menu,
            None,
            *cameras,
            self.demo,
            self.close,
        )
        keeping = self.record, self.recordings_folder, None, self.import_events, self.export_menu
        moving = self.step_back, self.step, self.skip_back, self.skip, self.previous_event, self.next_event
        picture = self.mirror_cameras, self.overlay, self.show_angles, self.zoom_picture
        timeline = self.zoom_in, self.zoom_out, self.tall_timeline
        showing = *picture, None, *timeline, None, self.side_panel, self.full_screen
        jumping = self.least_certain, self.to_start, self.to_end
        going_on = self.reviewed, self.next_recording, self.previous_recording
        models = self.teach, None, self.choose_model, self.built_in_model, self.analyse_again
        for menu in (
            self._menu("&File", *opening, None, *keeping, None, self.quit),
            self._menu("&Edit", self.undo, self.redo, None, *self.on_events, None, self.select_all),
            self._menu("Pe&ople", self.next_person, None, *self.on_people),
            self._menu("&Study", *going_on, None, self.behaviours, self.export_study),
            self._menu("&Play", self.play, None, *moving, *jumping, None, self.speed_menu, self.loop, self.sound),
            self._menu("&View", *self.views.values(), *showing, self._menu("&Theme", *self.themes.values())),
            self._menu(
                "&Recognition", *models, None, self.rotate, self.mirrored, None, self.triggers, self.installation
            ),
            self._menu("&Help", self.shortcuts, self.about),
        ):
            bar.addMenu(menu)

    def reword(self, action: QAction, text: str, image: str) -> None:
        if action.text() != text:
            action.setText(text)
            self._icons[action] = image
            self._update_look(action)

    def give_up_keys(self, keys: Collection[str]) -> None:
        """Leave these plain keys to a study's behaviours, and take back any others."""
        self._keys = self._keys or {action: action.shortcuts() for action in self._window.actions()}
        for action, own in self._keys.items():
            action.setShortcuts([sequence for sequence in own if sequence.toString() not in keys])
        self.paint_icons()  # their tool tips name the keys

    def paint_icons(self) -> None:
        """In the present theme's colours."""
        for action in self._icons:
            self._update_look(action)

    def _update_look(self, action: QAction) -> None:
        action.setIcon(icon(self._icons[action], RECORDING if action is self.record else None))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        text = action.whatsThis() or action.iconText()
        action.setToolTip(f"{text}  ({keys})" if keys else text)

    def _action(self, text: str, *keys: str | Key, image: str = "", checkable: bool = False) -> QAction:
        action = QAction(text, self._window, checkable=checkable, iconVisibleInMenu=False)
        sequences = {QKeySequence(key).toString(): QKeySequence(key) for key in keys}  # twice would be ambiguous
        action.setShortcuts(list(sequences.values()))
        self._window.addAction(action)  # so that its shortcut works while the menu bar is hidden
        if image:
            self._icons[action] = image
        return action

    def _menu(self, title: str, *entries: QAction | QMenu | None) -> QMenu:
        menu = QMenu(title, self._window)
        for entry in entries:
            if isinstance(entry, QMenu):
                menu.addMenu(entry)
            elif entry:
                menu.addAction(entry)
            else:
                menu.addSeparator()
        return menu
