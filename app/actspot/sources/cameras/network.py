"""Cameras on the network: RTSP, and MJPEG or other video over HTTP."""

import threading
import time
from collections import deque
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.sources import urls
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.sources.cameras.device import Device, Timeouts
from actspot.sources.containers import TEXT_FORMATS
from actspot.sources.decoding import ImageDecoder, RgbConverter
from actspot.sources.limits import MAX_PIXELS, check_size
from actspot.sources.timing import usable_rate

MAX_LAG = 0.25  # seconds that a packet may wait for the decoder, if a later key frame could take its place
_SCHEMES = "rtsp://", "rtsps://", "http://", "https://"
_OPTIONS = {
    "protocol_whitelist": "http,https,httpproxy,rtp,tcp,tls",  # a server may not point us at a local file
    "rtsp_transport": "tcp",  # UDP loses packets, which smears the picture, and firewalls block it
    "allowed_media_types": "video",
    "formatprobesize": "16384",  # bytes
    "probesize": "65536",
    "analyzeduration": "500000",  # microseconds
    "max_pixels": str(MAX_PIXELS),
}
_WAIT = 0.2  # seconds
_LOGIN = "refuses the login: give its user and password, as in rtsp://USER:PASSWORD@HOST/PATH"
_REASONS: tuple[tuple[Any, str], ...] = (
    ((av.HTTPUnauthorizedError, av.HTTPForbiddenError), _LOGIN),
    ((av.HTTPNotFoundError, av.HTTPBadRequestError), "has no such stream: look up its path in the camera's manual"),
    (ConnectionRefusedError, "refuses the connection: check its port, and that streaming is switched on"),
    (av.InvalidDataError, "sends no video: give the address of the stream, not of the camera's web page"),
)


class NetworkCamera(Device):
    """A video stream at a URL."""

    timeouts = Timeouts(opening=25, first_frame=12, silence=4, retry=1)  # a key frame may be ten seconds away
    silence_remedy = "check that the camera is streaming, and sends a key frame at least every ten seconds"

    def __init__(self, spec: str) -> None:
        super().__init__(urls.without_secrets(spec))
        self._url = urls.escaped(spec) or ""
        if not self._url.startswith(_SCHEMES):
            raise ActspotError(f"{self.name} is no camera's address: use rtsp://HOST/PATH or http://HOST/PATH.")
        self._reader: _PacketReader | None = None
        self._jpeg_decoder, self._to_rgb = ImageDecoder("mjpeg"), RgbConverter()

    def connect(self) -> SourceInfo:
        timeout, began = 2 * self.timeouts.silence, time.monotonic()
        try:
            container = av.open(self._url, options=dict(_OPTIONS), timeout=timeout)
        except av.FFmpegError as error:
            known = (reason for kinds, reason in _REASONS if isinstance(error, kinds))
            reason = next(known, f"cannot be reached: {error.strerror}")
            if time.monotonic() - began >= timeout:  # whatever the error, which varies
                reason = "does not answer: check its address, and that it is on this network"
            raise ActspotError(f"{self.name} {reason}.") from None  # FFmpeg's error quotes the password
        try:
            stream = self._choose_stream(container)
        except BaseException:
            container.close()
            raise
        self._codec = stream.codec_context
        self._codec.options = {"max_pixels": str(MAX_PIXELS)}
        self._codec.thread_type = "SLICE"  # a thread for each frame would hold frames back
        self._stamped = self._codec.name != "mjpeg" and container.format.name not in ("h264", "hevc")
        fps = usable_rate(float(stream.average_rate or stream.guessed_rate or 0) if self._stamped else None)
        self._time_base, self._images = float(stream.time_base or 0), deque[av.VideoFrame]()
        self._reader = _PacketReader(container, stream)
        width, height = self._codec.width, self._codec.height
        deadline = time.monotonic() + self.timeouts.first_frame
        while not width and time.monotonic() < deadline:  # some state their size only with a key frame
            self.read()
            width, height = self._codec.width, self._codec.height
        check_size(self.name, "color", width, height)
        return SourceInfo(self.name, "network", True, None, None, StreamInfo(width, height, fps))

    def read(self) -> Frame | None:
        assert self._reader
        if not self._images:
            received = self._reader.take(_WAIT)
            if received is None:
                if self._reader.ended:
                    raise ActspotError(f"{self.name} ended its stream: check that the camera is streaming.")
                return None
            if self._codec.name == "mjpeg":
                jpeg = bytes(received.packet)
                return Frame(received.time, load_color=partial(self._jpeg_decoder.color, jpeg), jpeg=jpeg)
            with suppress(av.FFmpegError):  # damaged, or before the first key frame
                self._images.extend(self._codec.decode(received.packet))
        if not self._images:
            return None
        image = self._images.popleft()
        stamp = (image.pts or 0) * self._time_base if self._stamped else time.monotonic()
        return Frame(stamp, load_color=partial(self._to_rgb, image))

    def disconnect(self) -> None:
        receiver, self._reader = self._reader, None
        if receiver:
            receiver.stop()

    def _choose_stream(self, container: InputContainer) -> VideoStream:
        if container.format.name in TEXT_FORMATS:
            raise ActspotError(f"{self.name} is a playlist or text: give the camera's RTSP or MJPEG stream.")
        if (container.size or 0) > 0:
            raise ActspotError(f"{self.name} is a file, not a stream: download it, or give the camera's stream.")
        stream = next((stream for stream in container.streams.video if stream.codec_context), None)
        if stream is None:
            raise ActspotError(f"{self.name} sends no video that FFmpeg can decode: set the camera to H.264.")
        return stream


class _Received(NamedTuple):
    packet: "av.Packet[Any]"
    time: float  # time.monotonic() on arrival


class _PacketReader:
    """Empties the socket on a thread of its own, so that a slow decoder's backlog is here, where it can be dropped."""

    def __init__(self, container: InputContainer, stream: VideoStream) -> None:
        self.ended = False
        self._container, self._stream = container, stream
        self._packets: deque[_Received] = deque(maxlen=1000)  # bounded even if no key frame ever comes
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="actspot-network", daemon=True)
        self._thread.start()

    def take(self, timeout: float) -> _Received | None:
        with self._changed:
            self._changed.wait_for(lambda: self._packets or self.ended, timeout)
            if self._packets and time.monotonic() - self._packets[0].time > MAX_LAG:
                keys = [index for index, received in enumerate(self._packets) if received.packet.is_keyframe]
                for _ in range(max(keys, default=0)):
                    self._packets.popleft()
            return self._packets.popleft() if self._packets else None

    def stop(self) -> None:
        """A read that hangs is left to its time-out."""
        self._stopping.set()
        self._thread.join(1)

    def _run(self) -> None:
        with self._container:
            with suppress(av.FFmpegError):
                for packet in self._container.demux(self._stream):
                    if self._stopping.is_set():
                        break
                    if packet.size:
                        with self._changed:
                            self._packets.append(_Received(packet, time.monotonic()))
                            self._changed.notify()
            with self._changed:
                self.ended = True
                self._changed.notify()
            self._stopping.wait()  # closing frees the stream, which may still be decoding
