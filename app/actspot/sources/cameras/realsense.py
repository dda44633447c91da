"""RealSense cameras, through pyrealsense2."""

from contextlib import suppress
from functools import cache, reduce
from typing import Any

from actspot.core.errors import ActspotError
from actspot.core.records import Frame
from actspot.sources.base import SourceInfo
from actspot.sources.cameras.device import CameraInfo, Device, parse_number, parse_options
from actspot.sources.realsense.streams import COLOR_FORMATS, RealSenseStream, load_sdk, usable_profiles
from actspot.sources.timing import joined

OPTIONS = {  # asked for; a camera gives the nearest that it has
    "depth": ["848x480", "640x480", "640x360", "480x270", "1280x720"],
    "color": ["1280x720", "640x480", "1920x1080", "off"],
    "fps": ["30", "15", "60"],
}
_WAIT_MS = 200


class RealSense(Device):
    """The depth and colour of one RealSense camera."""

    silence_remedy = "close other programs that use it, and give it a USB 3 port"

    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        which, self._options = parse_options(spec, OPTIONS)
        self._number = parse_number(spec, which) or 0
        self._serial: str | None = None
        self._pipeline: Any = None

    @staticmethod
    def find() -> list[CameraInfo]:
        name = load_sdk().camera_info.name
        return [CameraInfo(f"realsense:{n}", device.get_info(name)) for n, device in enumerate(_devices().values())]

    def connect(self) -> SourceInfo:
        sdk = load_sdk()
        try:
            profiles = usable_profiles(self._find())
            if "depth" not in profiles:
                raise ActspotError(f"{self.name} has no depth sensor: open it as a webcam.")
            modes = [self._nearest(kind, found) for kind, found in profiles.items() if self._options[kind] != "off"]
            config = sdk.config()
            config.enable_device(self._serial)
            for _, mode in modes:
                layout = mode.width(), mode.height(), mode.format(), mode.fps()
                config.enable_stream(mode.stream_type(), mode.stream_index(), *layout)
            depth_mode = self._nearest("depth", profiles["depth"])[1]
            streams = (RealSenseStream(self.name, *mode, depth_mode) for mode in modes)
            self._streams = {stream.kind: stream for stream in streams}
            pipeline = sdk.pipeline(_context())
            pipeline.start(config)
        except RuntimeError as error:
            remedy = "close other programs that use it; `actspot doctor` checks permissions"
            raise ActspotError(f"{self.name} cannot be opened ({str(error).strip()}): {remedy}.") from error
        self._pipeline, color = pipeline, self._streams.get("color")
        return SourceInfo(
            self.name, "realsense", True, None, self._streams["depth"].info, color.info if color else None
        )

    def read(self) -> Frame | None:
        try:
            success, frames = self._pipeline.try_wait_for_frames(_WAIT_MS)
            if not success:
                return None
            images = {"depth": frames.get_depth_frame(), "color": frames.get_color_frame()}
            parts = [self._streams[kind].partial_frame(image) for kind, image in images.items() if image]
        except RuntimeError as error:
            raise ActspotError(f"{self.name} stopped sending: check its USB cable.") from error
        return reduce(joined, parts) if parts else None

    def disconnect(self) -> None:
        pipeline, self._pipeline = self._pipeline, None
        if pipeline:
            with suppress(RuntimeError):
                pipeline.stop()

    def _find(self) -> Any:
        """Numbers shift when cameras come and go, so after the first time the serial number decides."""
        devices = _devices()
        if self._serial is None and self._number < len(devices):
            self._serial = list(devices)[self._number]
        if self._serial is None or self._serial not in devices:
            which = f"{self.name} is not" if devices else "No RealSense is"
            raise ActspotError(f"{which} connected: plug it in; `actspot doctor` lists what it finds.")
        return devices[self._serial]

    def _nearest(self, kind: str, modes: list[tuple[Any, Any]]) -> tuple[Any, Any]:
        """The frame rate matters most. Over USB 2, a camera offers few modes."""
        width, height = map(int, self._options[kind].split("x"))

        def distance(mode: tuple[Any, Any]) -> tuple[int, int, int]:
            profile = mode[1]
            size = abs(profile.width() - width) + abs(profile.height() - height)
            return (
                abs(profile.fps() - int(self._options["fps"])),
                size,
                ["z16", *COLOR_FORMATS].index(profile.format().name),
            )

        return min(modes, key=distance)


@cache
def _context() -> Any:
    return load_sdk().context()


def _devices() -> dict[str, Any]:
    """By serial number, in its order. On Windows the SDK also lists ordinary webcams."""
    info, found, devices = load_sdk().camera_info, _context().query_devices(), {}
    for index in range(len(found)):
        with suppress(RuntimeError):  # one that we may not use must not hide the others
            if (device := found[index]).get_info(info.name) != "Platform Camera":
                devices[device.get_info(info.serial_number)] = device
    return dict(sorted(devices.items()))
