"""Users' text, on its way in and out."""

import json
import re

# Control characters, and the stand-ins for a file name's undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def decode_text(content: bytes) -> str:
    """UTF-8 or UTF-16. A few letters in an older code page cannot show which one it is. Raises ValueError."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(f'line {line} is not UTF-8. Save the file as UTF-8 (in Excel, "CSV UTF-8").') from error


def one_line(text: str) -> str:
    """Safe for a terminal, a subtitle or XML."""
    return _UNPRINTABLE.sub(" ", text)


def action_title(name: str) -> str:
    words = one_line(name).replace("_", " ")
    return words[:1].upper() + words[1:]
