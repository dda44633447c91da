"""Label Studio's JSON and JSON-MIN exports: labels on a video's time line, in frames, or on its sound, in seconds."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from actspot.events.annotations import Annotations
from actspot.events.fields import event_from
from actspot.events.media import find_media, matching_sources, video_timing

_DEFAULT_FPS = 24  # of its Video tag. An export does not say what the project set.
_UPLOAD = re.compile(r"^/data/upload/\d+/[0-9a-f]{8}-|^/data/local-files/\?d=")


def is_task(item: dict[str, Any]) -> bool:
    return {"annotations", "data"} <= item.keys() or {"annotation_id", "annotator"} <= item.keys()


def read_task(task: dict[str, Any], recording: str, folder: Path, result: Annotations) -> None:
    """Adds to `result`. Several annotations of one task, as by two annotators, are its tiers."""
    result.player_clock = True
    try:
        data = task.get("data", task)
        url = data.get("video") or data.get("video_url") or data.get("audio") or next(iter(data.values()), "")
        source = unquote(_UPLOAD.sub("", str(url)).partition("?")[0])
        for tier, region in _regions(task):
            names = region.get("timelinelabels") or region.get("labels") or ()
            if "ranges" in region:
                fps = _frame_rate(source, recording, folder, result)
                # Frames count from 1, and a range includes its last.
                spans = [((each["start"] - 1) / fps, each["end"] / fps) for each in region["ranges"]]
            elif "start" in region and "text" not in region:
                spans = [(region["start"], region["end"])]
            else:
                result.notes.append("Label Studio's results without a span of time, such as boxes, are left out")
                continue
            for start, end in spans:
                fields = {"source": source, "tier": tier, "start": round(start, 3), "end": round(end, 3)}
                result.events += [event_from(fields | {"action": name}) for name in names]
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("this is not a task as Label Studio exports it. Export the project again as JSON.") from error


def _regions(task: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    if "annotations" in task:
        kept = [each for each in task["annotations"] if not each.get("was_cancelled")]
        for number, annotation in enumerate(kept, 1):
            tier = f"annotation {number}" if len(kept) > 1 else ""
            yield from ((tier, each["value"]) for each in annotation["result"] if "value" in each)
    else:
        lists = (value for value in task.values() if isinstance(value, list))
        yield from (
            (f"annotator {task['annotator']}", each) for value in lists for each in value if isinstance(each, dict)
        )


def _frame_rate(source: str, recording: str, folder: Path, result: Annotations) -> float:
    fps = video_timing(find_media(source, folder)).fps
    if recording and (not fps or matching_sources({source}, recording, folder)):
        fps = video_timing(Path(recording)).fps
    if not fps:
        raise ValueError(f"Label Studio counts frames, and their rate is unknown. Put {source} beside this file.")
    if abs(fps - _DEFAULT_FPS) > 0.05:
        result.notes.append(
            f"frames are counted at the video's {fps:g} a second, which is right only if Label Studio's frameRate "
            f"was set to that, and not left at {_DEFAULT_FPS}"
        )
    return fps
