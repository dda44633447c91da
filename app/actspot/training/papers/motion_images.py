"""Each clip's DMM and EDMM, made once."""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from actspot.core.safe_files import write_whole
from actspot.features.motion_image import motion_image
from actspot.training.samples import Sample


def motion_images(samples: Sequence[Sample], cache: Path | None) -> NDArray[np.uint8]:
    """(samples, 2, SIDE, SIDE): the DMM, then the EDMM. Every sample must have frames."""
    progress = tqdm(samples, "motion maps", leave=False, disable=None)
    return np.array([_images(sample, cache) for sample in progress])


def _images(sample: Sample, cache: Path | None) -> NDArray[np.uint8]:
    name = hashlib.sha256(ascii(sample.name).encode()).hexdigest()[:24]
    entry = cache and cache / f"motion-{name}.npy"
    if entry and entry.exists():
        return np.asarray(np.load(entry))
    assert sample.frames
    frames = sample.frames()
    images = np.stack([motion_image(frames, enhanced) for enhanced in (False, True)])
    if entry:
        np.save(content := io.BytesIO(), images)
        write_whole(entry, content.getvalue())
    return images
