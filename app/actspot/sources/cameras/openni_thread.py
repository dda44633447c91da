"""One thread that never ends, for a library that cannot outlive its callers.

OpenNI 2 remembers each thread that calls it, and crashes when it later looks at one that has ended.
"""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial, wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_CALLS: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
_starting = threading.Lock()


def on_openni_thread(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Callers wait for the result, so one such function must not call another."""

    @wraps(function)
    def submit(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
        future: Future[Result] = Future()
        _CALLS.put((partial(function, *args, **options), future))
        with _starting:
            _start()
        return future.result()

    return submit


@cache
def _start() -> None:
    # Not an executor, whose threads end before the library is unloaded at exit.
    threading.Thread(target=_serve, name="actspot-openni", daemon=True).start()


def _serve() -> None:
    while True:
        call, future = _CALLS.get()
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)
