"""Opening and demuxing files through FFmpeg."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Stream
from av.video.stream import VideoStream

from actspot.core.errors import ActspotError
from actspot.sources.files import no_frames, unreadable
from actspot.sources.limits import MAX_PIXELS
from actspot.sources.notices import DAMAGED, UNFINISHED, SourceNotices
from actspot.sources.registry import FORMAT_HELP

# Text that FFmpeg would draw as an image, or follow to other files.
TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf", "concat", "hls", "dash"}
# Not even while it is being told apart from a video may a playlist make FFmpeg reach the network.
_OPTIONS = {"protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)}
_OPTIONS["correct_ts_overflow"] = "0"  # it takes a clock that starts again for one that wrapped, and adds 26 hours


def open_container(path: Path, name: str) -> InputContainer:
    try:
        container = av.open(f"file:{path.absolute()}", options=dict(_OPTIONS))
    except EOFError as error:
        raise no_frames(name) from error
    except av.FFmpegError as error:
        if not os.access(path, os.R_OK):  # FFmpeg gives the same errors for a playlist whose entries it may not open
            raise unreadable(name, OSError(error.errno, error.strerror)) from error
        raise _not_a_recording(path, name) from error
    if container.format.name in TEXT_FORMATS:
        container.close()
        raise _not_a_recording(path, name)
    return container


def packets(container: InputContainer, streams: list[Stream], notices: SourceNotices) -> Iterator["av.Packet[Any]"]:
    """The streams' packets, as far as the file makes sense. Raises OSError if the disk fails to give the rest."""
    try:
        yield from (packet for packet in container.demux(tuple(streams)) if packet.size)
    except av.FFmpegError as error:
        if isinstance(error, OSError):  # raised anew, since callers take any FFmpegError for damage
            raise OSError(error.errno, error.strerror) from error
        notices.warn(UNFINISHED)


def decode(stream: VideoStream, packet: "av.Packet[Any] | None", notices: SourceNotices) -> list[av.VideoFrame]:
    """The images that a packet completes. None stands for the end of the stream."""
    try:
        return stream.decode(packet)
    except av.FFmpegError:
        notices.warn(DAMAGED)
        return []


def _not_a_recording(path: Path, name: str) -> ActspotError:
    with path.open("rb") as file:
        head = file.read(64)
    if head.startswith(b"version https://git-lfs"):
        return ActspotError(f"{name} is not a recording but a Git LFS pointer: fetch the file with `git lfs pull`.")
    if head[4:8] == b"ftyp":
        return ActspotError(f"{name} is a video without its index: it was cut short, or its recorder never finished.")
    return ActspotError(f"{name} is not a recording: actspot reads {FORMAT_HELP}.")
