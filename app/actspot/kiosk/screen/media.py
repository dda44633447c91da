"""The exhibit's own pictures and clips. They are read on threads, so that a bad or slow one never stops the show."""

import logging
import threading
import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import av
import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QImageReader

from actspot.audio import read_audio
from actspot.core.errors import ActspotError
from actspot.drawing.canvas import image_over
from actspot.kiosk.engine.config import KioskConfig
from actspot.sources.containers import open_container

_FORMAT = QImage.Format.Format_ARGB32_Premultiplied
_FIT, _COVER = Qt.AspectRatioMode.KeepAspectRatio, Qt.AspectRatioMode.KeepAspectRatioByExpanding
_SHORTEST_FRAME, _LONGEST_FRAME = 1 / 40, 5.0  # seconds; faster frames are skipped, and longer gaps cut short

log = logging.getLogger("actspot")


class MediaPlayer:
    """Shows a picture or plays a clip. `image` is None until there is one, and for ever if the file has none."""

    def __init__(self, path: Path, size: QSize, cover: bool = False, loop: bool = False) -> None:
        self.image: QImage | None = None
        self.still = self.finished = self.failed = False
        self._stopping = threading.Event()
        threading.Thread(target=self._run, args=(path, size, cover, loop), name="actspot-media", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def _run(self, path: Path, size: QSize, cover: bool, loop: bool) -> None:
        try:
            while (count := self._play(path, size, cover)) > 1 and loop and not self._stopping.is_set():
                pass
            self.still = count == 1
        except Exception as error:  # whatever a decoder makes of the file
            self.failed = True
            log.warning("%s cannot be shown. %s", path, error)
        self.finished = True

    def _play(self, path: Path, size: QSize, cover: bool) -> int:
        """Once through. Returns the number of images."""
        count, due = 0, time.monotonic()
        with closing(read_images(path, size, cover)) as images:
            for gap, image in images:
                due = max(due + gap, time.monotonic() - 0.1)  # a machine that is too slow plays it slowly
                if self._stopping.wait(max(due - time.monotonic(), 0)):
                    break
                self.image, count = image, count + 1
        return count


def read_images(path: Path, size: QSize, cover: bool = False) -> Generator[tuple[float, QImage], None, None]:
    """Each image, scaled to fit or to `cover` that size, with the seconds since the one before. Sounds have none."""
    mode = _COVER if cover else _FIT
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    reader.setAutoTransform(True)
    if reader.canRead() and reader.imageCount() <= 1:
        side = max(size.width(), size.height())
        reader.setScaledSize(reader.size().scaled(side, side, mode))  # square, since it may yet be turned
        if (image := reader.read()).isNull():
            raise ActspotError(f"{reader.errorString()}.")
        yield 0, image.scaled(size, mode, Qt.TransformationMode.SmoothTransformation).convertToFormat(_FORMAT)
        return
    try:
        container = open_container(path, path.name)
    except ActspotError as error:
        raise ActspotError("It is no picture, video or sound that can be read.") from error
    with container:
        streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
        shown: float | None = None
        for frame in container.decode(streams[0]) if streams else ():
            gap = 1 / 30 if shown is None or frame.time is None else frame.time - shown
            if 0 <= gap < _SHORTEST_FRAME:
                continue
            shown, turns = frame.time, round(frame.rotation / 90)
            scaled = QSize(frame.width, frame.height).scaled(size.transposed() if turns % 2 else size, mode)
            pixels = frame.to_ndarray(width=max(scaled.width(), 1), height=max(scaled.height(), 1), format="bgra")
            upright = np.ascontiguousarray(np.rot90(pixels, turns), np.uint8)
            image = image_over(upright)
            image.reinterpretAsFormat(QImage.Format.Format_ARGB32)
            yield min(max(gap, _SHORTEST_FRAME), _LONGEST_FRAME), image.convertToFormat(_FORMAT)


def media_problems(config: KioskConfig) -> list[str]:
    """For `--check`: each file that is there but is not what its key needs."""
    wanted = [
        *([("screen.logo", config.screen.logo, "picture")] if config.screen.logo else []),
        *((f"backdrops.{state}", path, "picture") for state, path in config.backdrops.items()),
        *((f"sounds.{cue}", path, "sound") for cue, path in config.sounds.items() if path),
        *((f"media.{action}", path, "picture or sound") for action, paths in config.media.items() for path in paths),
    ]
    problems = []
    for key, path, need in wanted:
        try:
            has_picture = any(True for _ in zip(range(30), read_images(path, QSize(64, 64)), strict=False))
            if not (has_picture and "picture" in need) and not ("sound" in need and _has_sound(path)):
                problems.append(f"{key}: {path} holds no {need}.")
        except (ActspotError, av.FFmpegError, ValueError) as error:
            problems.append(f"{key}: {path} cannot be used. {error}")
    return problems


def _has_sound(path: Path) -> bool:
    with closing(read_audio(path)) as blocks:
        return next(blocks, None) is not None
