"""The files that `detect` can write frame by frame for each recording. A new one is an entry here, and an option."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from actspot.events.frame_file import FrameFile
from actspot.events.frame_table import FrameTable
from actspot.events.keypoint_file import KeypointFile, check_keypoint_target
from actspot.events.tables import table_format_of
from actspot.model.kinds import Model
from actspot.render import VideoStyle
from actspot.render.video import VideoRenderer, check_render_target
from actspot.sources.base import SourceInfo


@dataclass(frozen=True)
class FrameOutput:
    """One kind of file that takes every frame."""

    suffix: str  # of its name in an output folder
    check: Callable[[Path], object]  # refuses a path before any work
    open: Callable[[Path, SourceInfo, Model, Callable[[], bool]], FrameFile]  # the last says if the job is complete
    needs_images: bool = False


def _open_table(path: Path, info: SourceInfo, model: Model, complete: Callable[[], bool]) -> FrameFile:
    return FrameTable(path, info, model.action_names, complete, durable=info.live)


def _video(suffix: str, style: VideoStyle) -> FrameOutput:
    return FrameOutput(
        suffix, check_render_target, lambda path, info, _, complete: VideoRenderer(path, info, complete, style), True
    )


FRAME_OUTPUTS = {  # by the option's name
    "render": _video(".annotated.mp4", "picture"),
    "blurred": _video(".blurred.mp4", "blurred"),
    "figures": _video(".figures.mp4", "figures"),
    "frames": FrameOutput(".frames.csv", table_format_of, _open_table),
    "keypoints": FrameOutput(
        ".npz", check_keypoint_target, lambda path, info, model, complete: KeypointFile(path, info, complete)
    ),
}
