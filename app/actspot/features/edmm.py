"""Enhanced depth motion maps (Rao et al. 2024), of a whole clip or over sliding windows.

A pixel's change between two frames is kept only where more than 60 % of its neighbourhood changed too.
"""

from collections.abc import Sequence
from math import prod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from actspot.core import simd
from actspot.core.errors import ActspotError
from actspot.core.jit import kernel

Images = NDArray[np.uint16]
PAPER_RADIUS = 3  # a 7x7 neighbourhood
_PAPER_SPAN = 2 * PAPER_RADIUS + 1
DENSE_SHARE = 0.6
_RUN = simd.WIDTH  # pixels
_BATCH = 128  # frame pairs of a clip that are summed before they join its 64-bit total


class SlidingEdmm:
    """EDMMs of the latest frames, for several window lengths at once. A step costs the same at any length.

    `noise` is the largest change that is not motion. With `dropouts`, a pixel going to or from 0 is a missed
    measurement, as in a raw frame; without, it is a moving outline, as in a frame with its background removed.
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        lengths: Sequence[int],
        *,
        noise: int = 0,
        dropouts: bool = False,
        radius: int = PAPER_RADIUS,
    ) -> None:
        if not 0 < min(lengths) <= max(lengths) < 2**16:  # so that a sum fits 32 bits
            raise ActspotError("An EDMM window must be from 1 to 65535 frame pairs long.")
        *planes, height, width = self._shape = shape
        padded = (prod(planes), height, _whole_runs(width))
        self._rule = _rule(noise, dropouts, radius)
        self._frame = simd.aligned_zeros(padded, np.uint16) if width % _RUN else None  # the latest, with whole runs
        self._previous = simd.aligned_zeros(padded, np.uint16)
        self._scratch = _scratch(radius, padded[2])
        # Only the runs that hold motion are kept, packed, so most of this memory is never touched.
        self._history = simd.aligned_zeros((max(lengths), prod(padded)), np.uint16)
        self._offsets = np.zeros(
            (max(lengths), 1 + prod(padded) // _RUN), np.int64
        )  # their number, and where each goes
        self._lengths = np.array(lengths, np.int64)
        self._sums = simd.aligned_zeros((len(lengths), prod(padded)), np.uint32)
        self._maps = self._sums.reshape(len(lengths), *planes, *padded[1:])[..., :width]
        self._steps = 0

    def push(self, frame: Images) -> NDArray[np.uint32]:
        """Add a frame. Returns one map for each length, in an array that the next push overwrites."""
        if frame.shape != self._shape:
            raise ActspotError(f"This EDMM takes frames shaped {self._shape}, not {frame.shape}.")
        if self._frame is None:
            planes = np.ascontiguousarray(frame, np.uint16).reshape(self._previous.shape)
        else:
            planes = self._frame
            planes[..., : self._shape[-1]] = frame.reshape(-1, *self._shape[-2:])
        if self._steps == 0:
            self._previous[:] = planes
        _slide(
            self._previous,
            planes,
            self._scratch,
            self._history,
            self._offsets,
            self._sums,
            self._lengths,
            self._steps,
            *self._rule,
        )
        self._steps += 1
        return self._maps


def edmm(frames: ArrayLike, *, noise: int = 0, dropouts: bool = False) -> NDArray[np.uint64]:
    """The enhanced depth motion map of a clip: its frame differences, summed where the neighbourhood changed too.

    Args:
        frames: A (T, H, W) uint16 array of depth.
        noise: The largest change that is not motion, in the frames' units.
        dropouts: Whether 0 is a missed measurement, as in raw frames, and not a removed background.

    Returns:
        An (H, W) uint64 array.

    Example:
        >>> motion = actspot.edmm(depth, noise=20, dropouts=True)
    """
    return _summed(frames, noise, dropouts, PAPER_RADIUS)


def dmm(frames: ArrayLike, *, noise: int = 0, dropouts: bool = False) -> NDArray[np.uint64]:
    """The plain depth motion map of a clip: the sum of its absolute frame differences.

    Args:
        frames: A (T, H, W) uint16 array of depth.
        noise: As for `edmm`.
        dropouts: As for `edmm`.

    Returns:
        An (H, W) uint64 array.

    Example:
        >>> motion = actspot.dmm(depth)
    """
    return _summed(frames, noise, dropouts, 0)


def _summed(frames: ArrayLike, noise: int, dropouts: bool, radius: int) -> NDArray[np.uint64]:
    clip = np.asarray(frames)
    if clip.ndim != 3 or clip.dtype != np.uint16:
        raise ActspotError(f"A clip must be a (T, H, W) uint16 array, not {clip.dtype} shaped {clip.shape}.")
    rule, (_, height, width) = _rule(noise, dropouts, radius), clip.shape
    total, padded = np.zeros((height, width), np.uint64), _whole_runs(width)
    runs, scratch = simd.aligned_zeros((height, padded), np.uint16), _scratch(radius, padded)
    for first in range(0, len(clip) - 1 if clip.size else 0, _BATCH):
        batch = clip[first : first + _BATCH + 1]
        batch = np.pad(batch, ((0, 0), (0, 0), (0, padded - width))) if padded > width else np.ascontiguousarray(batch)
        sums = simd.aligned_zeros((height, padded), np.uint32)
        _sum_maps(batch, scratch, runs, sums, *rule)
        total += sums[:, :width]
    return total


def _rule(noise: int, dropouts: bool, radius: int) -> tuple[int, bool, int]:
    """The last arguments of `_find_motion`."""
    if not 0 <= noise < 2**16:
        raise ActspotError(f"An EDMM's noise level must be from 0 to 65535, not {noise}.")
    if not 0 <= 2 * radius < _RUN:
        raise ActspotError(f"An EDMM's radius must be from 0 to {_RUN // 2 - 1}, not {radius}.")
    return noise, dropouts, int(DENSE_SHARE * (2 * radius + 1) ** 2)


def _whole_runs(width: int) -> int:
    return -(-width // _RUN) * _RUN


def _scratch(radius: int, width: int) -> Images:
    return simd.aligned_zeros((2 * radius + 2, width + 2 * _RUN), np.uint16)


@kernel
def _sum_maps(
    clip: Images, scratch: Images, runs: Images, sums: NDArray[np.uint32], noise: int, dropouts: bool, sparse: int
) -> None:
    """A whole clip's maps need no history, since none is ever taken out of the sum."""
    offsets = np.empty(1 + sums.size // _RUN, np.int64)
    for frame in range(1, len(clip)):
        _find_motion(
            clip[frame - 1 : frame], clip[frame : frame + 1], None, scratch, runs, offsets, noise, dropouts, sparse
        )
        for run in range(offsets[0]):
            simd.add_to(sums, offsets[1 + run], simd.load(runs, run * _RUN))


@kernel
def _slide(
    previous: Images,
    current: Images,
    scratch: Images,
    history: Images,
    offsets: NDArray[np.int64],
    sums: NDArray[np.uint32],
    lengths: NDArray[np.int64],
    step: int,
    noise: int,
    dropouts: bool,
    sparse: int,
) -> None:
    """Take each window's oldest map out of its sum, and put the newest in."""
    slots, size = history.shape
    for window in range(len(lengths)):
        oldest = (step + slots - lengths[window]) % slots
        for run in range(offsets[oldest, 0]):
            motion = simd.load(history, oldest * size + run * _RUN)
            simd.take_from(sums, window * size + offsets[oldest, 1 + run], motion)
    newest = step % slots
    _find_motion(previous, current, previous, scratch, history[newest], offsets[newest], noise, dropouts, sparse)
    for window in range(len(lengths)):
        for run in range(offsets[newest, 0]):
            motion = simd.load(history, newest * size + run * _RUN)
            simd.add_to(sums, window * size + offsets[newest, 1 + run], motion)


@kernel
def _find_motion(
    previous: Images,
    current: Images,
    copy: Images | None,
    scratch: Images,
    runs: Images,
    offsets: NDArray[np.int64],
    noise: int,
    dropouts: bool,
    sparse: int,
) -> None:
    """Pack the runs of one pair's map that are not empty, and put the current frame in any `copy`.

    A neighbourhood needs more than `sparse` changed pixels. `scratch` is a ring of the latest rows' changes, and then
    the number of changed pixels in each column of that ring, with a margin of zeros on both sides.
    """
    planes, height, width = current.shape
    span, stride = len(scratch) - 1, scratch.shape[1]
    radius, columns, found = span // 2, span * stride + _RUN, 0
    zero, one, limit, measured = simd.repeat(0), simd.repeat(1), simd.repeat(noise), simd.repeat(1 - dropouts)
    sparse_square, sparse_column = simd.repeat(sparse), simd.repeat(sparse // span)
    for plane in range(planes):
        for x in range(0, scratch.size, _RUN):
            simd.store(scratch, x, zero)
        entering, middle = 0, (span - radius) % span  # positions in the ring
        for row in range(height + radius):
            start, fullest = (plane * height + row) * width, zero
            for x in range(0, width, _RUN):
                change = zero
                if row < height:
                    old, new = simd.load(previous, start + x), simd.load(current, start + x)
                    if copy is not None:
                        simd.store(copy, start + x, new)
                    nearer = simd.smaller(old, new)
                    change = simd.minus(simd.larger(old, new), nearer)
                    change = simd.where_above(change, limit, change)
                    change = simd.where_above(simd.larger(nearer, measured), zero, change)
                left = simd.smaller(simd.load(scratch, entering * stride + x), one)
                counts = simd.plus(simd.minus(simd.load(scratch, columns + x), left), simd.smaller(change, one))
                simd.store(scratch, entering * stride + x, change)
                simd.store(scratch, columns + x, counts)
                fullest = simd.larger(fullest, counts)
            # A dense neighbourhood has at least one column that is dense itself.
            for x in range(0, width if row >= radius and simd.any_above(fullest, sparse_column) else 0, _RUN):
                first = columns + x - radius
                counts = simd.load(scratch, first)
                if span == _PAPER_SPAN:  # with a constant, the compiler unrolls the loop
                    for offset in range(1, _PAPER_SPAN):
                        counts = simd.plus(counts, simd.load(scratch, first + offset))
                else:
                    for offset in range(1, span):
                        counts = simd.plus(counts, simd.load(scratch, first + offset))
                motion = simd.where_above(counts, sparse_square, simd.load(scratch, middle * stride + x))
                simd.store(runs, found * _RUN, motion)
                offsets[1 + found] = start - radius * width + x
                found += simd.any_above(motion, zero)
            entering, middle = (entering + 1 if entering + 1 < span else 0), (middle + 1 if middle + 1 < span else 0)
    offsets[0] = found
