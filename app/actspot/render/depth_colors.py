"""Depth as an image that people can read."""

from functools import cache

import numpy as np

from actspot.core.records import Color, Depth

# Fixed, so that a colour means the same distance in every frame: warm is near, and deep blue is far.
_SCALE = {
    400: (255, 244, 200),
    1200: (255, 176, 84),
    2000: (226, 92, 112),
    2800: (132, 70, 168),
    4000: (48, 66, 140),
    8000: (20, 30, 62),
}


def colorize_depth(depth: Depth) -> Color:
    """RGB of the same size; black where nothing was measured."""
    return _palette().take(depth, axis=0)


@cache
def _palette() -> Color:
    channels = [np.interp(np.arange(1 << 16), list(_SCALE), levels) for levels in zip(*_SCALE.values(), strict=True)]
    palette = np.stack(channels, axis=1).astype(np.uint8)
    palette[0] = 0
    return palette
