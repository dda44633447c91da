"""The light and the dark look."""

from dataclasses import dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QWidget


@dataclass(frozen=True)
class Theme:
    """The colours of one look."""

    window: str
    panel: str
    raised: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    danger: str
    danger_ground: str


DARK = Theme(
    "#14171e", "#1a1e27", "#262b37", "#313746", "#e8eaf0", "#98a0b3", "#56dcbe", "#0c1a17", "#ff8589", "#3d1d22"
)
LIGHT = Theme(
    "#f3f4f7", "#ffffff", "#e6e9ef", "#d2d7e0", "#1a1e27", "#5c6577", "#087f6b", "#ffffff", "#c62a31", "#fde7e8"
)

_SHEET = Template("""
QMenuBar { background: $window; }
QMenuBar::item { padding: 4px 9px; border-radius: 5px; }
QMenuBar::item:selected { background: $raised; }
QStatusBar { background: $window; border-top: 1px solid $line; }
QStatusBar::item { border: none; }
QStatusBar QLabel { color: $muted; padding: 0 6px; }
QLabel[role="muted"] { color: $muted; }
QLabel[role="error"] { color: $danger; }
QLabel[role="title"] { font-weight: 600; }
QLabel[role="heading"] { color: $muted; font-weight: 600; }
QLabel[role="page_title"] { font-size: 19px; font-weight: 600; }
QLabel[role="hero"] { font-size: 30px; font-weight: 600; }
QPushButton { background: $raised; border: 1px solid $line; border-radius: 6px; padding: 5px 14px; }
QToolButton { background: transparent; border: 1px solid transparent; border-radius: 6px; padding: 4px; }
QPushButton:hover, QToolButton:hover { background: $line; }
QPushButton:focus, QToolButton:focus { border-color: $accent; }
QPushButton:default, QPushButton[role="primary"] { background: $accent; border-color: $accent; color: $on_accent; }
QPushButton:disabled { background: $window; border-color: $line; color: $muted; }
QToolButton:checked { background: $raised; border-color: $line; }
QToolButton[role="worded"] { padding: 4px 9px; }
QToolButton[role="behaviour"] { background: $raised; padding: 2px 7px; }
QToolButton[role="behaviour"]:checked { background: $accent; color: $on_accent; }
QToolButton[role="reviewed"] { padding: 4px 9px; }
QToolButton[role="reviewed"]:checked { color: $accent; border-color: $accent; }
QToolButton::menu-indicator { image: none; }
QPushButton[role="card"] { background: $panel; border-radius: 9px; padding: 0; }
QPushButton[role="card"]:hover { border-color: $accent; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QLineEdit { background: $panel; border: 1px solid $line; border-radius: 5px; padding: 3px 5px; }
QLineEdit:focus { border-color: $accent; }
QCheckBox::indicator { width: 10px; height: 10px; padding: 2px; border: 1px solid $muted; border-radius: 3px; }
QCheckBox::indicator:checked { border-color: $accent; background: $accent; background-clip: content; }
QFrame#notice { background: $raised; border: 1px solid $line; border-radius: 7px; }
QFrame#problem { background: $danger_ground; border: 1px solid $danger; border-radius: 7px; }
QTabWidget::pane { border: none; border-top: 1px solid $line; }
QFrame#side { background: $panel; border-left: 1px solid $line; }
QTabBar::tab { padding: 10px 4px 9px; color: $muted; border-bottom: 2px solid transparent; }
QTabBar::tab:selected { color: $text; border-bottom-color: $accent; }
QTabBar::tab:hover { color: $text; }
QAbstractItemView#plain, QScrollArea, QScrollArea > QWidget > QWidget#page { background: transparent; border: none; }
QTableView#plain { outline: none; }
QTableView#plain::item:selected { background: $raised; color: $text; }
QSplitter::handle { background: $window; }
QSplitter::handle:hover { background: $accent; }
QHeaderView { background: transparent; }
QHeaderView::section { background: transparent; color: $muted; border: none; padding: 4px 3px; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $line; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::handle:hover { background: $muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSlider { min-height: 20px; }
QSlider::groove:horizontal { height: 4px; background: $line; border-radius: 2px; }
QSlider::sub-page:horizontal { background: $accent; border-radius: 2px; }
QSlider::handle:horizontal { background: $accent; width: 14px; margin: -5px 0; border-radius: 7px; }
QSlider::handle:horizontal:focus { background: $text; }
QProgressBar { background: $line; border: none; border-radius: 2px; max-height: 4px; }
QProgressBar::chunk { background: $accent; border-radius: 2px; }
""")

_current = DARK


def color(name: str) -> QColor:
    """One of `Theme`'s, as it is now."""
    return QColor(getattr(_current, name))


def line_darkening() -> int:
    """For `QColor.darker`: colours that are made for the dark canvas are too pale for lines and text on white."""
    return 135 if _current is LIGHT else 100


def apply_theme(window: QWidget, choice: str) -> None:
    """`choice` is "light", "dark" or "system". A desktop that states no preference gets dark, as video players do."""
    global _current
    system_light = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
    _current = LIGHT if choice == "light" or (choice == "system" and system_light) else DARK
    role = QPalette.ColorRole
    palette = QPalette(color("raised"), color("window"))
    text_roles = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for name, roles in {
        "text": text_roles,
        "panel": (role.Base, role.ToolTipBase),
        "window": (role.AlternateBase,),
        "muted": (role.PlaceholderText,),
        "accent": (role.Highlight, role.Accent, role.Link),
        "on_accent": (role.HighlightedText,),
    }.items():
        for each in roles:
            palette.setColor(each, color(name))
    dimmed = color("muted")
    dimmed.setAlphaF(0.6)
    for each in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, each, dimmed)
    QGuiApplication.setPalette(palette)
    window.setStyleSheet(_SHEET.substitute(vars(_current)))
