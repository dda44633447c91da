"""A frame's images, decoded and ready to draw."""

from dataclasses import dataclass

from actspot.core.records import Color, Frame
from actspot.render.depth_colors import colorize_depth
from actspot.sources.base import SourceInfo

HOLD = 0.5  # seconds for which a stream's last image stands in for missing ones, which would else flicker


@dataclass(frozen=True, eq=False)
class PreviewImages:
    """One frame's images in RGB, ready to draw."""

    time: float
    color: Color | None
    depth: Color | None


def shown_streams(info: SourceInfo, view: str) -> tuple[str, ...]:
    """Of "color" and "depth". A source with one stream shows it in every view."""
    present = tuple(name for name, stream in (("color", info.color), ("depth", info.depth)) if stream)
    return (view,) if view in present else present


class PreviewDecoder:
    """Turns frames into preview images. Decodes only what is shown. Use it on one thread; any may assign `streams`."""

    def __init__(self, streams: tuple[str, ...]) -> None:
        self.streams = streams
        self._last: dict[str, tuple[float, Color]] = {}

    def decode(self, frame: Frame) -> PreviewImages:
        streams = self.streams
        if "color" in streams and frame.color is not None:
            self._last["color"] = frame.time, frame.color
        if "depth" in streams and frame.depth is not None:
            self._last["depth"] = frame.time, colorize_depth(frame.depth)
        held = {name: image for name, (time, image) in self._last.items() if abs(frame.time - time) <= HOLD}
        return PreviewImages(frame.time, held.get("color"), held.get("depth"))
