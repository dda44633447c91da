"""How every numba kernel is compiled."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from actspot.core import compiling

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL. Indices are not checked.

    The cache is beside the source or, where that is read-only or inside a bundle, in the user's cache folder.
    """
    if getattr(sys, "frozen", False):
        # A bundle's code may have relative file names, from which numba would make a cache for each working directory.
        function.__code__ = function.__code__.replace(co_filename=function.__globals__["__file__"])
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # nowhere is writable, as on a locked-down kiosk: compile at every start
        if compiled is not function:  # NUMBA_DISABLE_JIT
            compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache sets up the whole compiler before it loads anything, which takes a third of a second."""

    def load_overload(self, signature: object, context: object) -> object:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        compiling.note_start()

    def on_end(self, _: object) -> None:
        compiling.note_end()


event.register("numba:compile", _Listener())
