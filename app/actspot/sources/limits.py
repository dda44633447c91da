"""The largest images that actspot accepts. They keep a damaged header from claiming all the memory."""

from actspot.core.errors import ActspotError

MAX_SIDE = {"depth": 2048, "color": 8192}  # the largest sensors give 1024 and 4096; 8K video is 7680 wide
MAX_PIXELS = MAX_SIDE["color"] ** 2


def check_size(name: str, stream: str, width: int, height: int) -> None:
    """Refuse a "depth" or "color" stream whose images are empty or too large."""
    side, kind = MAX_SIDE[stream], stream.replace("color", "colour")
    if min(width, height) < 1:  # also how FFmpeg reports a size past MAX_PIXELS
        raise ActspotError(
            f"{name} states no size within the limit of {side}x{side} for its {kind}: it may be damaged."
        )
    if max(width, height) > side:
        raise ActspotError(
            f"{name} has {kind} pictures of {width}x{height}, past the limit of {side}x{side}: use a smaller size."
        )
