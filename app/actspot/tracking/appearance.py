"""Appearance is an array of measures, of clothing or of build, with NaN for those that could not be taken."""

from collections.abc import Sequence

import numpy as np

from actspot.core.arrays import Floats


def median_appearance(sights: Sequence[Floats] | Floats) -> Floats:
    """Each measure's median over the sights that have it. This is `np.nanmedian`, less its warnings and slowness."""
    ranked = np.sort(sights, axis=0)  # NaN comes last
    known = (ranked == ranked).sum(0, keepdims=True)
    low, high = (np.take_along_axis(ranked, middle // 2, 0)[0] for middle in (known - 1, known))
    return np.asarray((low + high) / 2, np.float32)
