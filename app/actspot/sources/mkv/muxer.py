"""A small Matroska muxer for images that stand alone.

PyAV's refuses the fast lossless codec that depth needs, and rounds timestamps to milliseconds.
"""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from actspot.sources.base import StreamInfo

# Element ids, from RFC 9559.
SEGMENT, CLUSTER = 0x18538067, 0x1F43B675
_EBML, _DOC_TYPE, _DOC_TYPE_VERSION, _DOC_TYPE_READ_VERSION, _VOID = 0x1A45DFA3, 0x4282, 0x4287, 0x4285, 0xEC
_SEEK_HEAD, _SEEK, _SEEK_ID, _SEEK_POSITION = 0x114D9B74, 0x4DBB, 0x53AB, 0x53AC
_INFO, _TIMESTAMP_SCALE, _DURATION, _MUXING_APP, _WRITING_APP = 0x1549A966, 0x2AD7B1, 0x4489, 0x4D80, 0x5741
_TRACKS, _TRACK_ENTRY, _TRACK_NUMBER, _TRACK_UID, _TRACK_TYPE, _NAME = 0x1654AE6B, 0xAE, 0xD7, 0x73C5, 0x83, 0x536E
_FLAG_DEFAULT, _DEFAULT_DURATION, _CODEC_ID, _CODEC_PRIVATE = 0x88, 0x23E383, 0x86, 0x63A2
_VIDEO, _PIXEL_WIDTH, _PIXEL_HEIGHT = 0xE0, 0xB0, 0xBA
_ATTACHMENTS, _ATTACHED_FILE, _FILE_UID = 0x1941A469, 0x61A7, 0x46AE
_FILE_NAME, _FILE_MEDIA_TYPE, _FILE_DATA = 0x466E, 0x4660, 0x465C
_TIMESTAMP, _SIMPLE_BLOCK = 0xE7, 0xA3
_CUES, _CUE_POINT, _CUE_TIME = 0x1C53BB6B, 0xBB, 0xB3
_CUE_TRACK_POSITIONS, _CUE_TRACK, _CUE_CLUSTER_POSITION = 0xB7, 0xF7, 0xF1

_VIDEO_TRACK, _SUBTITLE_TRACK, _KEY_FRAME = 1, 17, 0x80
_UNKNOWN_SIZE = b"\x01" + b"\xff" * 7
_SUMMARY_SIZE = 192  # kept free at the start, for what is known only at the end
_CUE_SPACING = 2_000_000  # microseconds


@dataclass(frozen=True)
class TrackEntry:
    """What a file's header says of one track."""

    name: str
    codec: str
    images: StreamInfo | None = None  # None for a track of text
    codec_private: bytes = b""


def bitmap_header(fourcc: bytes, images: StreamInfo, bits: int, extradata: bytes) -> bytes:
    """The private data of the codec "V_MS/VFW/FOURCC", which carries codecs that Matroska has no name for."""
    return struct.pack("<IiiHH4s20x", 40 + len(extradata), images.width, images.height, 1, bits, fourcc) + extradata


class Muxer:
    """Each `write` is one cluster, flushed, so the file is playable whenever the process dies."""

    def __init__(self, file: BinaryIO, tracks: Sequence[TrackEntry], json_files: Mapping[str, bytes]) -> None:
        self._file = file
        self._numbers = {track.name: number for number, track in enumerate(tracks, 1)}
        self._cues = bytearray()
        self._next_cue = dict.fromkeys((track.name for track in tracks if track.images), 0)
        self._period = min(1e6 / track.images.fps for track in tracks if track.images)
        self._latest = 0
        versions = _element(_DOC_TYPE_VERSION, 4), _element(_DOC_TYPE_READ_VERSION, 2)
        start = _element(_EBML, _element(_DOC_TYPE, "matroska"), *versions) + SEGMENT.to_bytes(4) + _UNKNOWN_SIZE
        self._segment_at = len(start)
        entries = _element(_TRACKS, *(_track(track, self._numbers[track.name]) for track in tracks))
        attached = (_attachment(number, *file) for number, file in enumerate(json_files.items(), 1))
        file.write(start + _summary() + entries + _element(_ATTACHMENTS, *attached))

    def write(self, microseconds: int, packets: Mapping[str, bytes]) -> None:
        """The packets of one moment, by the name of their track."""
        position = _element(_CUE_CLUSTER_POSITION, self._file.tell() - self._segment_at)
        blocks = (
            _element(_SIMPLE_BLOCK, struct.pack(">BhB", 0x80 | self._numbers[name], 0, _KEY_FRAME), data)
            for name, data in packets.items()
        )
        self._file.write(_element(CLUSTER, _element(_TIMESTAMP, microseconds), *blocks))
        self._file.flush()
        self._latest = microseconds
        for name, due in self._next_cue.items():
            if name in packets and microseconds >= due:
                positions = _element(_CUE_TRACK_POSITIONS, _element(_CUE_TRACK, self._numbers[name]), position)
                self._cues += _element(_CUE_POINT, _element(_CUE_TIME, microseconds), positions)
                self._next_cue[name] = microseconds + _CUE_SPACING

    def finish(self) -> None:
        """Add the index and the length that players use."""
        cues_at = self._file.tell() - self._segment_at
        self._file.write(_element(_CUES, bytes(self._cues)))
        size = self._file.tell() - self._segment_at
        self._file.seek(self._segment_at - len(_UNKNOWN_SIZE))
        self._file.write(_size(size, len(_UNKNOWN_SIZE)) + _summary(self._latest + self._period, cues_at))


def _summary(duration: float | None = None, cues_at: int | None = None) -> bytes:
    """The segment's first elements, of the same length whether or not the file is finished."""
    facts = [_element(_TIMESTAMP_SCALE, 1000), _element(_MUXING_APP, "actspot"), _element(_WRITING_APP, "actspot")]
    summary = _element(_INFO, *facts, _element(_DURATION, struct.pack(">d", duration)) if duration else b"")
    if cues_at:
        seek = _element(_SEEK, _element(_SEEK_ID, _CUES), _element(_SEEK_POSITION, cues_at))
        summary = _element(_SEEK_HEAD, seek) + summary
    padding = _SUMMARY_SIZE - len(summary) - 3
    return summary + _VOID.to_bytes() + _size(padding, 2) + bytes(padding)


def _track(track: TrackEntry, number: int) -> bytes:
    parts = [
        _element(_TRACK_NUMBER, number),
        _element(_TRACK_UID, number),
        _element(_TRACK_TYPE, _VIDEO_TRACK if track.images else _SUBTITLE_TRACK),
        _element(_FLAG_DEFAULT, int(number == 1)),
        _element(_NAME, track.name),
        _element(_CODEC_ID, track.codec),
    ]
    if track.codec_private:
        parts.append(_element(_CODEC_PRIVATE, track.codec_private))
    if images := track.images:
        parts.append(_element(_DEFAULT_DURATION, round(1e9 / images.fps)))
        parts.append(_element(_VIDEO, _element(_PIXEL_WIDTH, images.width), _element(_PIXEL_HEIGHT, images.height)))
    return _element(_TRACK_ENTRY, *parts)


def _attachment(number: int, name: str, data: bytes) -> bytes:
    label = _element(_FILE_NAME, name), _element(_FILE_MEDIA_TYPE, "application/json")
    return _element(_ATTACHED_FILE, *label, _element(_FILE_DATA, data), _element(_FILE_UID, number))


def _element(element_id: int, *parts: bytes | str | int) -> bytes:
    data = [_unsigned(p) if isinstance(p, int) else p.encode() if isinstance(p, str) else p for p in parts]
    length = sum(map(len, data))
    return b"".join([_unsigned(element_id), _size(length, (length + 1).bit_length() // 7 + 1), *data])


def _unsigned(number: int) -> bytes:
    return number.to_bytes(max(1, (number.bit_length() + 7) // 8))


def _size(length: int, width: int) -> bytes:
    return (1 << 7 * width | length).to_bytes(width)
