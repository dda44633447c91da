"""Keeps a take's depth joints in step with the network that will find the live ones."""

import hashlib
import zlib
from dataclasses import replace
from math import prod

import numpy as np
from numpy.typing import NDArray

from actspot.core.errors import ActspotError
from actspot.features.body_grid import CELLS, CHANNELS
from actspot.model.kinds import TrainedModel
from actspot.model.takes import Grids, KeypointTrack, Take
from actspot.recognition.neural.networks import Networks

_SHAPE = (CHANNELS, CELLS, CELLS)


def reader_of(trained: TrainedModel) -> str:
    return hashlib.sha256(trained.graphs.get("edmm", b"")).hexdigest()[:16]


def maps_of(grids: Grids) -> NDArray[np.uint8]:
    shape = (len(grids.centres), *grids.shape)
    try:
        return np.frombuffer(zlib.decompressobj().decompress(grids.packed, prod(shape)), np.uint8).reshape(shape)
    except (zlib.error, ValueError) as error:
        raise ActspotError("The takes in the model are damaged. Copy or make it again.") from error


def read_again(take: Take, networks: Networks, reader: str) -> Take:
    """Each network has errors of its own, and like is best compared with like."""
    grids = take.grids
    if not grids or grids.reader == reader or grids.shape != _SHAPE:
        return take
    readings = [networks.run_edmm(each) for each in maps_of(grids)]
    joints = np.array([reading.joints for reading in readings]) + grids.centres[:, None]
    return replace(take, depth=KeypointTrack(joints, np.array([reading.visible for reading in readings])))
