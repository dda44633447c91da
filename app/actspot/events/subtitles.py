"""SubRip subtitles, to watch events over the original video in any player."""

import re

from actspot.core.records import Event
from actspot.core.text import one_line

_MARKUP = re.compile(r"[<{\\]")
_WORD_JOINER = "\u2060"  # invisible; SubRip has no escapes, and this keeps players from seeing a tag


def encode(events: list[Event], picture_start: float) -> bytes:
    cues = (
        f"{number}\n{_clock(picture_start + event.start)} --> {_clock(picture_start + event.end)}\n"
        f"{_plain(event.person_name) or f'Person {event.person}'}: {_plain(event.action)}\n\n"
        for number, event in enumerate(sorted(events, key=lambda event: event.start), 1)
    )
    return "".join(cues).encode()


def _plain(text: str) -> str:
    return _MARKUP.sub(rf"\g<0>{_WORD_JOINER}", one_line(text))


def _clock(time: float) -> str:
    seconds, milliseconds = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds:03}"
