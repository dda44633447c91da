"""The capture thread, which reads a source while its consumer is busy."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator

from actspot.core.records import Frame
from actspot.sources.base import Source

READ_AHEAD = 4  # frames of a file
POLL = 0.05  # seconds within which a cancellation is noticed
STALE = 0.05  # seconds; a live frame this old has a successor waiting, so preparing it would only add to the lag


def capture(
    source: Source, cancel: threading.Event | None = None, prepare: Callable[[Frame], object] | None = None
) -> Generator[Frame, None, None]:
    """Every frame of a file, or always the newest of a live source, until the source ends or `cancel` is set.

    `prepare` runs on the capture thread, so that decoding overlaps the consumer's work. Errors from that thread are
    raised here, after the frames that came before them. Closing the generator joins the thread.
    """
    live = source.info.live
    queue: deque[Frame] = deque(maxlen=1 if live else None)
    changed = threading.Condition()
    stop = threading.Event()
    outcome: list[BaseException | None] = []

    def read() -> None:
        failure = None
        try:
            for frame in source.frames_until(stop):
                if prepare and not (live and frame.captured_at and time.monotonic() - frame.captured_at > STALE):
                    prepare(frame)
                with changed:
                    changed.wait_for(lambda: len(queue) < READ_AHEAD or stop.is_set())
                    queue.append(frame)
                    changed.notify_all()
        except BaseException as error:
            failure = error
        with changed:
            outcome.append(failure)
            changed.notify_all()

    thread = threading.Thread(target=read, name="actspot-capture", daemon=True)
    thread.start()
    try:
        while not (cancel and cancel.is_set()):
            with changed:
                if not changed.wait_for(lambda: queue or outcome, POLL):
                    continue
                if not queue:
                    if outcome[0]:
                        raise outcome[0]
                    return
                frame = queue.popleft()
                changed.notify_all()
            yield frame
    finally:
        stop.set()
        with changed:
            changed.notify_all()
        thread.join()
