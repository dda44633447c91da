"""Lossless depth codecs side by side, and the whole cost of recording and of reading a recording back.

    python benchmarks/recording.py

With ACTSPOT_DATA, real frames from an Azure Kinect and a first Kinect are measured too.
"""

import os
import sys
import tempfile
from pathlib import Path

import av
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from actspot.core.intrinsics import Intrinsics
from actspot.core.records import Frame
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.decoding import ImageDecoder
from actspot.sources.mkv.recorder import Recorder
from actspot.sources.mkv.writer import depth_encoder
from actspot.sources.opening import open_source
from support.sdks import best_times

CODECS = [("ffvhuff", {"pred": "plane"}), ("ffvhuff", {"pred": "median", "context": "1"}), ("jpegls", {}), ("ffv1", {})]


def noisy_room():
    """A floor and a wall that fill the image, with more noise and drop-outs than a real sensor has."""
    rng = np.random.default_rng(0)
    depth = np.minimum(550_000 / np.maximum(np.arange(576) - 288.0, 1), 4000)[:, None].repeat(640, 1)
    depth += rng.normal(0, 4, depth.shape) * (depth / 2500) ** 2
    return np.where(rng.random(depth.shape) < 0.005, 0, depth).astype(np.uint16)


def compare_codecs(label, depth):
    print(label)
    stream = StreamInfo(*depth.shape[::-1], 30)
    for codec, options in CODECS:
        encoder = depth_encoder(codec, options, stream)
        decoder = ImageDecoder(codec, stream.width, stream.height, extradata=encoder.extradata)

        def encode(encoder=encoder):
            return encoder.encode(av.VideoFrame.from_ndarray(depth, "gray16le"))

        coded = bytes(encode()[0])
        assert np.array_equal(decoder.depth(coded), depth)
        _, writing = best_times(lambda: len(encode()))
        _, reading = best_times(lambda decoder=decoder, coded=coded: decoder.depth(coded).size and 1)
        size = f"{depth.nbytes / len(coded):.1f}:1, {len(coded) * 30 * 3600 / 1e9:.0f} GB an hour"
        print(f"  {codec} {' '.join(options.values()):<9}\twrite {writing:5.1f} ms, read {reading:5.1f} ms, {size}")


def round_trip(depth, path):
    info = SourceInfo("room", "demo", False, None, StreamInfo(640, 576, 30), None)

    def write():
        path.unlink(missing_ok=True)
        with Recorder(path, info) as recorder:
            for number in range(90):
                recorder.write(Frame(number / 30, lambda: depth, intrinsics=Intrinsics.from_fov(640, 576, 1.3, 1.1)))
        return recorder.frames

    for label, work in ("Recording", write), ("Reading", lambda: sum(f.depth is not None for f in open_source(path))):
        _, cost = best_times(work, 3)
        print(
            f"{label} every frame of the noisy room: {cost:.1f} ms each, {1000 / 30 / cost:.0f}x real time on one core"
        )


if __name__ == "__main__":
    compare_codecs("Simulated noisy room, 640x576", noisy_room())
    for name in ("pyk4a_recording.mkv", "3dj_test.oni") if "ACTSPOT_DATA" in os.environ else ():
        compare_codecs(name, next(iter(open_source(Path(os.environ["ACTSPOT_DATA"], "recordings/real", name)))).depth)
    with tempfile.TemporaryDirectory() as folder:
        round_trip(noisy_room(), Path(folder, "a.mkv"))
