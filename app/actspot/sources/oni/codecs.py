"""OpenNI's own image codecs. numba checks no index, so every read and write is bounded here by hand."""

import numpy as np
from numpy.typing import NDArray

from actspot.core import simd
from actspot.core.jit import kernel

_PADDING, _ESCAPE = 13, 15  # nibbles with a special meaning
_PLAIN, _AFTER_ESCAPE, _LOW_BYTE = 0, 8, 16  # states of the 16z decoder; they double as shifts and offsets
_BLOCK = 256  # bytes
_LONGEST_RUN = 2 * simd.WIDTH  # values that one byte writes; at most 60 of them count


def decode_16z(payload: bytes, pixels: int, with_table: bool) -> NDArray[np.uint16] | None:
    """Decode 16zP, or 16zT, whose values index a table. None unless it gives exactly this many pixels."""
    entries = int.from_bytes(payload[:2], "little")
    start = 2 + 2 * entries if with_table else 0
    if start + 2 > len(payload):
        return None
    if with_table:
        table = np.zeros(1 << 16, np.uint16)  # any 16-bit index is safe, and a wrong one reads "not measured"
        table[:entries] = np.frombuffer(payload, "<u2", entries, 2)
    else:
        table = np.arange(1 << 16, dtype=np.uint16)
    out = np.empty(pixels + (_BLOCK + 1) * _LONGEST_RUN, np.uint16)  # the end is checked only once a block
    data = np.frombuffer(payload, np.uint8, offset=start)
    return out[:pixels] if _unpack_16z(data, _STEPS, _SUCCESSORS, table, out, pixels) else None


def decode_8z(payload: bytes, size: int) -> NDArray[np.uint8] | None:
    """Decode Im8z. None unless it gives exactly this many bytes."""
    out = np.empty(size + 32, np.uint8)  # one step may write 30 values
    return out[:size] if _unpack_8z(np.frombuffer(payload, np.uint8), out, size) == size else None


def _step_16z(byte: int, state: int) -> tuple[int, int, int, int, int]:
    """What a byte does: a mask on the value, what the first and the rest add, how many come out, and the next state."""
    high, low = divmod(byte, 16)
    if state == _AFTER_ESCAPE:
        return (-1, 192 - byte, 192 - byte, 1, _PLAIN) if byte & 0x80 else (0, 0, byte << 8, 0, _LOW_BYTE)
    if state == _LOW_BYTE:
        return -1, byte, byte, 1, _PLAIN
    if byte == 0xFF:
        return -1, 0, 0, 0, _AFTER_ESCAPE
    if byte >= 0xE0:
        return -1, 0, 0, 2 * (byte - 0xE0), _PLAIN
    if low in (_PADDING, _ESCAPE):
        return -1, 6 - high, 6 - high, 1, _AFTER_ESCAPE if low == _ESCAPE else _PLAIN
    return -1, 6 - high, 12 - high - low, 2, _PLAIN


def _tabulate_16z() -> tuple[NDArray[np.uint16], NDArray[np.uint32]]:
    """Each step's first four numbers at [32 * byte + state:], and its next state in the bits from `state` on."""
    steps, successors = np.zeros(256 * 32, np.uint16), np.zeros(256, np.uint32)
    for byte in range(256):
        for state in _PLAIN, _AFTER_ESCAPE, _LOW_BYTE:
            *numbers, successor = _step_16z(byte, state)
            steps[32 * byte + state :][:4] = [number & 0xFFFF for number in numbers]
            successors[byte] |= successor << state
    return steps, successors


_STEPS, _SUCCESSORS = _tabulate_16z()


@kernel
def _unpack_16z(
    data: NDArray[np.uint8],
    steps: NDArray[np.uint16],
    successors: NDArray[np.uint32],
    table: NDArray[np.uint16],
    out: NDArray[np.uint16],
    pixels: int,
) -> bool:
    """A state machine without branches, which noisy depth would mispredict: that makes it twice as fast.

    Each byte writes a whole run of values, and the next byte overwrites those that did not count. Indices are unsigned,
    so that numba does not test them for being negative.
    """
    index = np.uint64
    value = index(data[0]) | index(data[1]) << index(8)  # only its low 16 bits mean anything
    out[0] = table[value]
    written, state = index(1), index(_PLAIN)  # and of this, the low 8
    for start in range(2, len(data), _BLOCK):
        for read in range(index(start), index(min(start + _BLOCK, len(data)))):
            byte = index(data[read])
            step = byte * index(32) + index(np.uint8(state))
            state = index(successors[byte]) >> (state & index(63))
            kept, count = value & index(steps[step]), index(steps[step + index(3)])
            value = kept + index(steps[step + index(2)])
            rest = simd.repeat(int(table[np.uint16(value)]))
            simd.store(out, int(written), rest)
            out[written] = table[np.uint16(kept + index(steps[step + index(1)]))]
            if count > index(simd.WIDTH):
                simd.store(out, int(written + index(simd.WIDTH)), rest)
            written += count
        if written > index(pixels):
            return False
    return bool(written == index(pixels) and np.uint8(state) == _PLAIN)


@kernel
def _byte(data: NDArray[np.uint8], index: int) -> int:
    return int(np.int64(data[index]))  # numba would keep it unsigned, and turn sums into floats


@kernel
def _unpack_8z(data: NDArray[np.uint8], out: NDArray[np.uint8], limit: int) -> int:
    size = len(data)
    if size < 1:
        return -1
    value = _byte(data, 0)
    out[0] = value
    read, written = 1, 1
    while read < size and written <= limit:
        code = _byte(data, read)
        read += 1
        if code < 0xE0:
            value += 6 - (code >> 4)
            tail = code & 0xF
        elif code < 0xF0:
            run = 2 * (code - 0xE0)
            out[written : written + run] = value & 0xFF
            written += run
            continue
        elif read < size:
            value = (code & 0xF) << 4 | _byte(data, read) >> 4
            tail = _byte(data, read) & 0xF
            read += 1
        else:
            return -1
        out[written] = value & 0xFF
        written += 1
        if tail == _PADDING:
            continue
        if tail != _ESCAPE:
            value += 6 - tail
        elif read < size:
            value = _byte(data, read)
            read += 1
        else:
            return -1
        out[written] = value & 0xFF
        written += 1
    return written
