"""Leaves undecoded the H.264 images that nobody wants and that no other image refers to."""

import heapq
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import av
from av.video.stream import VideoStream

_REORDERING = 17  # the most packets that H.264 can store out of order, and one


class FrameSkipper:
    """Tells the decoder what it may skip, and says what it did skip. Only each slot's first image is wanted."""

    def __init__(self, stream: VideoStream, slot_of: Callable[[int], int]) -> None:
        self._context, self._slot_of = stream.codec_context, slot_of
        self._recent: deque[tuple[int, int]] = deque(maxlen=_REORDERING)  # slots and timestamps
        self._unwanted: list[int] = []
        self._shown: int | None = None  # the latest image's timestamp, if it was a whole image and not two fields

    def before_decoding(self, packet: "av.Packet[Any] | None") -> None:
        unwanted = False
        if packet is not None and (stamp := packet.pts) is not None and not packet.is_discard:
            slot = self._slot_of(stamp)
            follows = any(slot == other_slot and other < stamp for other_slot, other in self._recent)
            self._recent.append((slot, stamp))
            if unwanted := follows and self._shown is not None and stamp > self._shown and not packet.is_keyframe:
                heapq.heappush(self._unwanted, stamp)
        self._context.skip_frame = "NONREF" if unwanted else "DEFAULT"

    def skipped_before(self, image: av.VideoFrame | None) -> Iterator[int]:
        """Call it for each image that the decoder gives, and with None at the end."""
        stamp = image.pts if image else None
        self._shown = stamp if image and not image.interlaced_frame else None
        while self._unwanted and (stamp is None or self._unwanted[0] <= stamp):
            if (skipped := heapq.heappop(self._unwanted)) != stamp:
                yield skipped
