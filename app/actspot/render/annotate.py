"""Skeletons and labels, drawn on an image."""

from contextlib import suppress

import cv2
import numpy as np
from numpy.typing import NDArray

from actspot.core.records import Color, Person, Pose
from actspot.core.skeleton import BONES, HEAD
from actspot.core.text import one_line

PERSON_COLORS = ((86, 220, 190), (255, 200, 87), (120, 180, 255), (255, 140, 170), (190, 230, 100), (205, 160, 255))
_NEAR_BLACK, _NEAR_WHITE = (16, 18, 26), (225, 228, 235)
_FONT_PIXELS = 27  # of OpenCV's font, at a scale of 1


def draw_person(image: Color, person: Person, pose: Pose | None, with_name: bool = True) -> None:
    height, width = image.shape[:2]
    color = PERSON_COLORS[(person.id - 1) % len(PERSON_COLORS)] if person.attended else _NEAR_WHITE
    line = max(2, height // 240)

    def pixel(x: float, y: float) -> tuple[int, int]:
        return round(x * width), round(y * height)

    corner = pixel(person.box.left, person.box.top)
    cv2.rectangle(image, corner, pixel(person.box.right, person.box.bottom), color, line if person.action else 1)
    if pose:
        joints = {index: pixel(x, y) for index, (x, y) in enumerate(pose.points.tolist()) if pose.visible[index]}
        for first, second in BONES:
            if first in joints and second in joints:
                cv2.line(image, joints[first], joints[second], color, line, cv2.LINE_AA)
        for index, position in joints.items():
            cv2.circle(image, position, line * (3 if index == HEAD else 2), color, cv2.FILLED, cv2.LINE_AA)
    who = person.name if with_name and person.name else f"Person {person.id}"
    doing = f": {' + '.join((*person.other_actions, person.action))} {person.confidence:.0%}" if person.action else ""
    _draw_label(image, ", ".join(filter(None, (who, person.posture))) + doing, corner, color)


def draw_caption(image: Color, text: str) -> None:
    _draw_label(image, text, (0, image.shape[0]), _NEAR_WHITE)


def _draw_label(image: Color, text: str, corner: tuple[int, int], color: tuple[int, int, int]) -> None:
    """On a tag whose bottom left is at `corner`, or as near as keeps it in the image."""
    height, width = image.shape[:2]
    mask = _text_mask(one_line(text), min(height, width) / 800)
    mask = np.pad(mask, len(mask) // 4)[:height, :width, None]
    left, bottom = max(0, min(corner[0], width - mask.shape[1])), min(height, max(corner[1], len(mask)))
    image[bottom - len(mask) : bottom, left : left + mask.shape[1]] = (
        color + np.subtract(_NEAR_BLACK, color) * mask // 255
    )


def _text_mask(text: str, scale: float) -> NDArray[np.uint8]:
    if not text.isascii():
        with suppress(ImportError):  # a server may lack Qt's system libraries
            from actspot.render.text import text_mask

            if (mask := text_mask(text, round(_FONT_PIXELS * scale))) is not None:
                return mask
    (width, height), descent = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    mask = np.zeros((height + descent + 1, width + 1), np.uint8)
    cv2.putText(mask, text, (0, height), cv2.FONT_HERSHEY_SIMPLEX, scale, 255, 1, cv2.LINE_AA)
    return mask
