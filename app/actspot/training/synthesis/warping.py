"""Aligns two performances in time, so that they can be averaged or blended."""

import numpy as np
from scipy.spatial.distance import cdist

from actspot.core.arrays import Floats
from actspot.core.jit import kernel
from actspot.simulation.geometry import sample


def warped_onto(reference: Floats, motion: Floats) -> Floats:
    """`motion`, retimed to follow `reference`."""
    return sample(motion, _alignment(cdist(reference.reshape(len(reference), -1), motion.reshape(len(motion), -1))))


@kernel
def _alignment(costs: Floats) -> Floats:
    """Dynamic time warping: for each row, the mean of the columns that it is matched with."""
    rows, columns = costs.shape
    totals = np.full((rows + 1, columns + 1), np.inf)
    totals[0, 0] = 0
    for row in range(rows):
        for column in range(columns):
            before = min(totals[row, column], totals[row, column + 1], totals[row + 1, column])
            totals[row + 1, column + 1] = costs[row, column] + before
    sums, counts = np.zeros(rows, np.float32), np.zeros(rows, np.float32)
    while rows and columns:
        sums[rows - 1] += columns - 1
        counts[rows - 1] += 1
        both, up, left = totals[rows - 1, columns - 1], totals[rows - 1, columns], totals[rows, columns - 1]
        rows, columns = rows - int(min(both, up) <= left), columns - int(min(both, left) <= up)
    return sums / counts
