"""Addresses of network cameras, which often hold a password."""

import re
from urllib.parse import quote

SCHEME = r"[A-Za-z][\w+.-]+://"
# Passwords are pasted as they are, with any of @ / ? #. So the host is the first thing that can be one.
_URL = re.compile(
    rf"(?P<scheme>{SCHEME})(?:(?P<login>.*?)@)??(?P<host>(?:[\w.-]+|\[[\w:.%]+\])(?::\d+)?)(?P<path>[/?][^@=]*(?:=.*)?)?",
    re.DOTALL,
)


def without_secrets(url: str) -> str:
    """Less its login and all of its parameters, which some cameras take a password in."""
    if not (match := _URL.fullmatch(url)):
        return f"{url.partition('://')[0]}://..."
    return match["scheme"] + match["host"] + re.sub(r"(\?|[^/?]*=).*", "", match["path"] or "", flags=re.DOTALL)


def escaped(url: str) -> str | None:
    """As FFmpeg takes it, or None if it is malformed."""
    if not (match := _URL.fullmatch(url)):
        return None
    login = "" if match["login"] is None else f"{quote(match['login'], safe=':%', errors='surrogateescape')}@"
    return match["scheme"].lower() + login + match["host"] + (match["path"] or "")


def with_login(url: str, user: str, password: str) -> str:
    """The address of a camera that asks for these."""
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user or password else ""
    return url.replace("://", f"://{login}", 1)
