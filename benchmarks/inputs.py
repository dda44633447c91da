"""The recordings that the speed benchmarks run on, made from the public data when first asked for."""

from functools import cache
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
from staged_room import FPS, Setup, StagedSource

import actspot
from actspot.sources.base import StreamInfo
from actspot.sources.mkv.muxer import Muxer, TrackEntry, bitmap_header
from actspot.sources.mkv.recorder import Recorder
from support.images import jpeg_of, write_video
from support.mkv_files import capture, write_kinect_file
from support.oni_files import DEPTH, IMAGE, OniFile

SMALL, HD, LARGE = (160, 120), (1280, 720), (3840, 2160)
# One real person in each, who never stops moving.
FILMS = {
    SMALL: "KTH/person01_boxing_d1_uncomp.avi",
    HD: "video/exercise/squats.mp4",
    LARGE: "video/exercise/jumping_jacks.mp4",
}
STEP = 1_000_000 // FPS  # microseconds
LAP = 6 * FPS  # frames that differ; a longer recording repeats them
HOUR = 3600 * FPS


class Inputs:
    def __init__(self, data: Path, folder: Path, earlier: Path | None = None):
        self.data, self.folder, self.earlier = data, folder, earlier
        self.calibration = (data / "recordings/calibration/pyk4a_recording_attachment.json").read_bytes()
        self._video, self.depths = cache(self._video), cache(self.depths)

    def images(self, size, film=None, first=0, count=LAP):
        with actspot.open(self.data / (film or FILMS[size])) as source:
            images = [frame.color for frame in islice(source, first, first + count)]
        return (cv2.resize(image, size) for image in islice(cycle(images), count))

    def clip(self, path, images, size):
        """H.264 at 30 frames a second."""
        with av.open(path, "w") as file:
            stream = file.add_stream("libx264", FPS, {"preset": "veryfast"}, width=size[0], height=size[1])
            for image in images:
                file.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
            file.mux(stream.encode(None))
        return path

    def video(self, size, seconds=60):
        return self._video(size, seconds)

    def _video(self, size, seconds):
        if seconds * FPS == LAP:
            return self.clip(self.folder / f"{size[1]}p.mp4", self.images(size), size)
        return repeated(self.video(size, LAP // FPS), self.folder / f"{size[1]}p-{seconds}.mp4", seconds)

    def four_people(self, seconds):
        """One performer four times, side by side and each at another point of the exercise."""
        images = list(self.images(HD, FILMS[HD]))
        left = HD[0] * 27 // 40 - HD[0] // 8  # the performer stands right of the middle
        columns = [image[:, left : left + HD[0] // 4] for image in images]
        rows = (np.hstack([columns[(frame + 20 * n) % LAP] for n in range(4)]) for frame in range(LAP))
        return repeated(self.clip(self.folder / "row.mp4", rows, HD), self.folder / "four.mp4", seconds)

    def depths(self, mode, count=LAP):
        """Frames of a real performer who jogs, boxes and squats without a pause, in a staged room."""
        clips = [f"a{action}_s2_t2" for action in (22, 13, 27, 22)]
        return list(islice(StagedSource(self.data, clips, Setup(mode, distance=2200, rest=0), 0), count))

    def kinect(self, mode="NFOV_UNBINNED", seconds=60, color=False):
        """Uncompressed, as the Azure Kinect's own recorder writes it: 22 MB a second, so delete it soon."""
        depths = [frame.depth for frame in self.depths(mode)]
        streams = {"DEPTH": (b"b16g", 16, depths[0].shape[::-1], [each.astype(">u2").tobytes() for each in depths])}
        if color:
            streams["COLOR"] = b"MJPG", 24, HD, list(map(jpeg_of, self.images(HD)))
        tracks = [
            TrackEntry(name, "V_MS/VFW/FOURCC", info := StreamInfo(*size, FPS), bitmap_header(tag, info, bits, b""))
            for name, (tag, bits, size, _) in streams.items()
        ]
        path = self.folder / f"kinect-{seconds}.mkv"
        with path.open("wb") as file:
            muxer = Muxer(file, tracks, {"calibration.json": self.calibration})
            for number in range(seconds * FPS):
                muxer.write(number * STEP, {name: each[-1][number % LAP] for name, each in streams.items()})
            muxer.finish()
        return path

    def recorded(self, original):
        """As the app would have recorded it."""
        with actspot.open(original) as source, Recorder(self.folder / "own.mkv", source.info, True) as recorder:
            for frame in source:
                recorder.write(frame)
        return recorder.path

    def hours(self):
        """Each kind of file, an hour long. The images are tiny, so that they fit on any disk."""
        packets, oni = capture(0), OniFile().add_node(DEPTH, b"NONE").add_node(IMAGE, b"JPEG")
        for number in range(HOUR):
            oni.add_frame(DEPTH, number * STEP, packets["DEPTH"]).add_frame(IMAGE, number * STEP, packets["COLOR"])
        for finished, state in (True, ""), (False, " that was never closed"):
            yield f"`.oni`{state}", oni.save(self.folder / "hour.oni", finished)
            moments = zip(range(0, HOUR * STEP, STEP), cycle([packets]))
            yield f"`.mkv`{state}", write_kinect_file(self.folder / "hour.mkv", moments, finished=finished)
        lap = write_video(self.folder / "lap.mp4", LAP, fps=FPS)
        for suffix in "mp4", "ts":
            yield f"`.{suffix}`", repeated(lap, self.folder / f"hour.{suffix}", HOUR // FPS)


def repeated(lap, path, seconds):
    """A video over and over, without encoding it again."""
    with av.open(path, "w") as file:
        stream = None
        for start in range(0, seconds, LAP // FPS):
            with av.open(lap) as given:
                stream = stream or file.add_stream_from_template(given.streams.video[0])
                for packet in (packet for packet in given.demux() if packet.size):
                    shift = round(start / packet.time_base)
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    file.mux(packet)
    return path
