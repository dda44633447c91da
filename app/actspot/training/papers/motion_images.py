"""Each clip's DMM and EDMM, made once."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from actspot.features.motion_image import motion_image
from actspot.model.kinds import ClassifierModel
from actspot.training.cache import cached_array
from actspot.training.samples import Sample


def motion_images(samples: Sequence[Sample], cache: Path | None) -> NDArray[np.uint8]:
    """(samples, 2, SIDE, SIDE): the DMM, then the EDMM. Every sample must have frames."""
    progress = tqdm(samples, "motion maps", leave=False, disable=None)
    kind = "motion", ClassifierModel.FEATURE_VERSIONS[-1]
    return np.array([cached_array(cache, (kind, sample.name), partial(_images, sample)) for sample in progress])


def _images(sample: Sample) -> NDArray[np.uint8]:
    assert sample.frames
    frames = sample.frames()
    return np.stack([motion_image(frames, enhanced) for enhanced in (False, True)])
