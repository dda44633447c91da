"""Ctrl-C, for commands that have something to finish."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Ctrl-C, a request to terminate, a closed terminal, and Windows' Ctrl-Break.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Any of STOP_SIGNALS asks the work to stop in good order. A second Ctrl-C does not wait."""
    stop = threading.Event()
    request_times: list[float] = []

    def request_stop(number: int, _: object) -> None:
        request_times.append(time.monotonic())
        if len(request_times) == 1:
            stop.set()
        elif number in (signal.SIGINT, signal.SIGTERM) and request_times[-1] - request_times[0] > 1:
            raise KeyboardInterrupt  # not sooner: wrappers such as `timeout` pass one request on twice

    # Under `nohup`, SIGHUP is ignored and must stay so.
    wanted = [
        number for number in STOP_SIGNALS if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN
    ]
    before = {number: signal.signal(number, request_stop) for number in wanted}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
