"""People, drawn over an image."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from actspot.core.records import Box, Person
from actspot.core.text import action_title, one_line
from actspot.drawing.canvas import Viewport
from actspot.drawing.colors import NEAR_BLACK, NEAR_WHITE, faded, person_color
from actspot.drawing.silhouette import draw_silhouette, silhouette_box
from actspot.drawing.skeleton import draw_skeleton
from actspot.drawing.tags import SHADE, draw_tag, place_tag, sized

_ROWS = (0, -1, -2, -3, -4, -5, 1, 2, 3, 4, 5, 6, 7)  # where a label goes when its place is taken, in text heights


def color_of(person: Person) -> QColor:
    return person_color(person.id) if person.attended else faded(NEAR_WHITE, 0.55)


def draw_body(
    painter: QPainter, viewport: Viewport, person: Person, on_depth: bool, highlighted: Collection[int] = ()
) -> QRectF | None:
    """Returns where the person is, or None if this image does not show them."""
    color, pose = color_of(person), person.depth_pose if on_depth else person.pose
    if on_depth:
        if person.silhouette is not None and (box := silhouette_box(person.silhouette)):
            draw_silhouette(painter, viewport, person.silhouette, color)
        elif pose:  # a saved analysis has no silhouettes
            box = Box(*pose.points.min(0).tolist(), *pose.points.max(0).tolist())
        else:
            return None
    elif pose or not person.depth_pose:
        box = person.box
    else:
        return None
    area = viewport.area(box)
    if pose:
        line = max(1.8, min(area.height(), viewport.rect.height()) / 105)
        joints, visible = viewport.points(pose.points), pose.visible.tolist()
        draw_skeleton(
            painter, joints, NEAR_WHITE if on_depth else color, line, visible=visible, highlighted=highlighted
        )
    elif not on_depth:
        painter.setPen(QPen(color, 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(area, 6, 6)
    return area


def draw_labels(painter: QPainter, bodies: Sequence[tuple[Person, QRectF]], within: QRectF, pixels: float) -> None:
    """Above each person: their action, or else their number and posture. `pixels` is the height of the text."""
    taken: list[QRectF] = []
    for person, body in sorted(bodies, key=lambda pair: not pair[0].action):
        color, name = color_of(person), one_line(person.name)
        if person.action:
            painter.setFont(sized(painter.font(), pixels, bold=True))
            doing = " + ".join(map(action_title, (*person.other_actions, person.action)))
            text, fill, foreground = f"{name}{': ' * bool(name)}{doing}  {person.confidence:.0%}", color, NEAR_BLACK
        else:
            painter.setFont(sized(painter.font(), max(11, 0.72 * pixels)))
            text, fill, foreground = (
                ", ".join(filter(None, (name or f"Person {person.id}", person.posture))),
                SHADE,
                color,
            )
        rows = (QPointF(body.center().x(), body.top() + (row - 1.3) * pixels) for row in _ROWS)
        rects = (place_tag(painter, text, at, within) for at in rows)
        tag = next((rect for rect in rects if not any(map(rect.intersects, taken))), body)
        taken.append(tag)
        draw_tag(painter, text, tag.center(), within, fill, foreground)
