"""The progress bar of `actspot detect`. It is drawn on standard error, and only on a terminal."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from actspot.core.text import one_line


class ProgressBar:
    """Shows progress, counted in sources: 1.5 is one finished and another half done."""

    def __init__(self, bar: tqdm) -> None:
        self._bar = bar

    def show(self, done: float) -> None:
        self._bar.update(done - self._bar.n)

    def show_live(self) -> None:
        self._bar.bar_format = "{desc} live for {elapsed}"
        self._bar.update(0)

    def suspended(self) -> AbstractContextManager[None]:
        """Takes the bar away while events are printed."""
        return tqdm.external_write_mode()  # type: ignore[no-any-return]


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[ProgressBar]:
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    label = one_line(label if len(label) <= 40 else "..." + label[-37:])
    with (
        tqdm(desc=label, total=total, bar_format=layout, miniters=0, leave=False, disable=None) as bar,
        logging_redirect_tqdm([logging.getLogger("actspot")]),
    ):
        yield ProgressBar(bar)
