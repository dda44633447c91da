"""Takes as entries of a model's zip: plain arrays of numbers, described in the manifest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from actspot.core.actions import TICK_RATE
from actspot.core.arrays import Floats
from actspot.core.skeleton import JOINT_COUNT
from actspot.model.takes import MAX_COUNTEREXAMPLE_SECONDS, Grids, KeypointTrack, Take

_STORED = np.dtype("<i2")  # millimetres


def encode_take(take: Take, entries: dict[str, bytes]) -> dict[str, Any]:
    """Adds to `entries`, and returns the take's part of the manifest."""

    def entry(content: bytes) -> str:
        entries[name := f"takes/{len(entries)}"] = content
        return name

    facts: dict[str, Any] = {
        stream: entry(_encode(np.concatenate([track.joints, track.visible[..., None]], 2)))
        for stream, track in (("pose", take.pose), ("depth", take.depth))
        if track
    }
    if grids := take.grids:
        maps, centres = entry(grids.packed), entry(_encode(grids.centres))
        facts["grids"] = {"maps": maps, "shape": grids.shape, "centres": centres, "reader": grids.reader}
    return facts


def decode_take(facts: dict[str, Any], read: Callable[[str], bytes]) -> Take:
    """Raises ValueError, TypeError or LookupError if it is damaged."""
    rows = {stream: _decode(read(facts[stream]), JOINT_COUNT, 4) for stream in ("pose", "depth") if stream in facts}
    (ticks,) = set(map(len, rows.values()))
    if not 2 <= ticks <= (MAX_COUNTEREXAMPLE_SECONDS + 1) * TICK_RATE:
        raise ValueError("bad length")
    tracks = {stream: KeypointTrack(values[..., :3], values[..., 3] > 0) for stream, values in rows.items()}
    grids = None
    if kept := facts.get("grids"):
        centres = _decode(read(kept["centres"]), 3).reshape(len(rows["depth"]), 3)
        grids = Grids(read(kept["maps"]), tuple(map(int, kept["shape"])), centres, str(kept["reader"]))
    return Take(tracks.get("pose"), tracks.get("depth"), grids)


def _encode(metres: Floats) -> bytes:
    return np.rint(metres * 1000).clip(-32000, 32000).astype(_STORED).tobytes()


def _decode(content: bytes, *row: int) -> Floats:
    return np.frombuffer(content, _STORED).reshape(-1, *row) / np.float32(1000)
