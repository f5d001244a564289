"""Ends each cache once: on `close()`, when it is collected, or when the interpreter exits."""

from __future__ import annotations

import atexit
import os
import threading
import time
from contextlib import suppress

from . import _native
from ._callbacks import Callback
from ._errors import ForkedError

# How long closing waits for a callback that is still running.
_PATIENCE = 2.0

# No lock guards these, since a finaliser can interrupt any code that holds one.
_unfinished: set[Lifetime] = set()


class Lifetime:
    def __init__(self, native: _native.Cache, callbacks: list[Callback]) -> None:
        self._native = native
        self._callbacks = callbacks
        self._closing: _native.Closing | None = None
        _unfinished.add(self)

    def begin_close(self) -> _native.Closing | None:
        """Never waits. It gives `None` in the child of a fork, where there is nothing to close."""
        for other in _unfinished.copy():
            if other._is_finished():
                other.finish()
        with suppress(ForkedError):
            closing = self._closing = self._native.begin_close()
            return closing
        return None

    def close(self) -> None:
        closing = self.begin_close()
        if closing is None:
            return
        closing.wait()
        # A callback that waited for callbacks could wait for itself, or for one that waits for it.
        if not isinstance(threading.current_thread(), Callback):
            give_up = time.monotonic() + _PATIENCE
            for callback in self._callbacks:
                if callback.is_alive():
                    callback.join(give_up - time.monotonic())
        self.finish()

    def finish(self) -> None:
        """For when closing has ended. It lets go of the descriptor that an event loop may have waited on."""
        self._closing = None
        _unfinished.discard(self)

    def _is_finished(self) -> bool:
        closing = self._closing
        return closing is not None and closing.is_ready()


@atexit.register
def _close_all() -> None:
    """Flushes the indexes."""
    for lifetime in _unfinished.copy():
        if closing := lifetime._closing:
            closing.wait()
        lifetime.close()


os.register_at_fork(after_in_child=_unfinished.clear)
