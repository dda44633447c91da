"""Numbers and times as spreadsheets write them, in any country."""

import re
import unicodedata

_SPACERS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3})")  # 1 234,5 and 1'234.5
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # 1,234: a little over one, or over a thousand
_LAST_MARK = re.compile(r"([.,])\d*(?:[eE][+-]?\d+)?%?$")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_GROUPED = {".": re.compile(r"\d{1,3}(,\d{3})+\.\d*"), ",": re.compile(r"\d{1,3}(\.\d{3})+,\d*")}


class NumberReader:
    """Reads one file's numbers, with the decimal mark that its unambiguous cells show."""

    def __init__(self, cells: list[str], separator: str) -> None:
        clear = (cell for cell in cells if not _EITHER_WAY.fullmatch(cell))
        self._shown = {mark[1] for cell in clear if (mark := _LAST_MARK.search(cell))}
        self._usual = "," if separator == ";" else "."  # spreadsheets use semicolons where the comma is decimal

    def read(self, cell: str, name: str) -> float:
        """Raises ValueError."""
        text = _SPACERS.sub("", unicodedata.normalize("NFKC", cell).removeprefix("'")).replace("\u2212", "-")
        if clock := _CLOCK.fullmatch(text):
            return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
        if _EITHER_WAY.fullmatch(text) and (self._shown or {self._usual}) != {text[-4]}:
            small, large = text.replace(",", "."), re.sub("[.,]", "", text)
            raise ValueError(f"{name} is {cell}, which may mean {small} or {large}. Write {text}0 or {large}.")
        for decimal, grouped in _GROUPED.items():
            if grouped.fullmatch(text):
                text = text.replace("," if decimal == "." else ".", "")
        try:
            number = float(text.removesuffix("%").replace(",", "."))
        except ValueError:
            wanted = "seconds, or h:mm:ss" if name in ("start", "end", "duration", "time") else "a number"
            raise ValueError(f"{name} is {cell!r}. Give {wanted}.") from None
        return number / 100 if text.endswith("%") else number
