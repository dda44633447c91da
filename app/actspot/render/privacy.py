"""Hiding who is in a picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from actspot.core import skeleton
from actspot.core.records import Color, Pose
from actspot.core.skeleton import BONES, HEAD, HIPS, SHOULDERS

_CELLS = 20  # across the image's shorter side: a face of a third of that keeps about 7
_HEAD_CELLS = 4  # across a head that is tracked
_HEAD_RADIUS, _LIMB_WIDTH = 0.24, 0.2  # metres; with room for hair, and for a pose that is one frame old


def blur_faces(image: Color, poses: Sequence[Pose]) -> Color:
    """Only the bodies of these poses stay sharp, from the neck down. So a face that nobody tracks is blurred too."""
    height, width = image.shape[:2]
    result, sharp, heads = _blurred(image, min(height, width) / _CELLS), np.zeros((height, width), np.uint8), []
    for pose in poses:
        points = np.clip(pose.points, -4, 5) * (width, height)
        neck = points[SHOULDERS].mean(0)
        scale = max(  # pixels to a metre. Any one length may be foreshortened
            float(np.linalg.norm(neck - points[HIPS].mean(0))) / skeleton.TORSO,
            float(np.linalg.norm(np.diff(points[SHOULDERS], axis=0))) / skeleton.SHOULDER_WIDTH,
            float(np.linalg.norm(neck - points[HEAD])) / _HEAD_RADIUS,
        )
        pixels = points.round().astype(np.int32)
        heads.append((pixels[HEAD].tolist(), max(round(_HEAD_RADIUS * scale), 2)))
        if not pose.visible[HEAD]:  # then the face could be anywhere
            continue
        for first, second in BONES:
            if pose.visible[first] and pose.visible[second]:
                cv2.line(sharp, pixels[first].tolist(), pixels[second].tolist(), 1, max(round(_LIMB_WIDTH * scale), 1))
        cv2.fillConvexPoly(sharp, pixels[[*SHOULDERS, *HIPS[::-1]]], 1)
    cv2.copyTo(image, sharp, result)
    for (x, y), radius in heads:  # last, since one person's head may be in front of another's body
        rows, columns = (slice(max(centre - radius, 0), max(centre + radius + 1, 0)) for centre in (y, x))
        if (area := result[rows, columns]).size:
            disc = np.zeros(area.shape[:2], np.uint8)
            cv2.circle(disc, (x - columns.start, y - rows.start), radius, 1, cv2.FILLED)
            area[disc > 0] = _blurred(area, 2 * radius / _HEAD_CELLS)[disc > 0]
    return result


def _blurred(image: Color, cell: float) -> Color:
    """One colour is kept for each cell, so no filter can bring the detail back."""
    height, width = image.shape[:2]
    small = cv2.resize(image, (max(round(width / cell), 1), max(round(height / cell), 1)), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(small, (width, height), interpolation=cv2.INTER_LINEAR), np.uint8)
