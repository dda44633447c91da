"""16-bit pictures that are depth, but say nothing of their unit or their lens."""

from math import radians, tan

import numpy as np

from actspot.core.intrinsics import KINECT_V1_FOCAL, Intrinsics
from actspot.core.options import SourceOptions
from actspot.core.records import Depth
from actspot.sources.notices import SourceNotices


def to_millimetres(depth: Depth | None, units_per_metre: float) -> Depth | None:
    """What is too far for 16 bits becomes "not measured"."""
    if depth is None or round(units_per_metre, 2) == 1000:
        return depth
    scaled = np.rint(depth * np.float32(1000 / units_per_metre))
    return np.where(scaled > 65535, 0, scaled).astype(np.uint16)


def depth_geometry(width: int, height: int, options: SourceOptions, notices: SourceNotices) -> tuple[float, Intrinsics]:
    """Units per metre, and the lens: as the user states them or, with a notice, as the first Kinect has them."""
    if options.depth_scale is None:
        notices.warn("its 16-bit pictures are taken as depth in millimetres; state another unit with --depth-scale")
    if options.fov is None:
        notices.warn("it has no calibration, so the view is taken as 58.5 degrees wide; state the true one with --fov")
    focal = width / 2 / tan(radians(options.fov) / 2) if options.fov else KINECT_V1_FOCAL * width / 320
    return options.depth_scale or 1000, Intrinsics(width, height, focal, focal, width / 2, height / 2)
