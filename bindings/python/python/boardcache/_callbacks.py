"""The host's callbacks. Each runs on a Python thread of its own, which pulls what the core has queued for it."""

from __future__ import annotations

import json
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from . import _native
from ._json import encode
from .types import LogRecord


class Callback(threading.Thread):
    def __init__(self, role: str, function: Callable[[Any], Any]) -> None:
        if not callable(function):
            raise TypeError(f"{role} has to be callable, and a {type(function).__name__} is not")
        super().__init__(name=f"boardcache-{role}", daemon=True)
        self.queue = _native.CallbackQueue()
        self._function = function
        self._loop = None
        if "asyncio" in sys.modules:
            with suppress(RuntimeError):
                self._loop = sys.modules["asyncio"].get_running_loop()

    def run(self) -> None:
        for message in self.queue:
            if isinstance(message, _native.Request):
                self._respond(message)
            else:
                self._log(LogRecord(*message))
        # It may refer to its cache, which could then never be collected.
        del self._function

    def _call(self, argument: object, is_cancelled: Callable[[], bool]) -> Any:
        result = self._function(argument)
        if isinstance(result, Awaitable):
            from ._loop import result_of

            return result_of(result, self._loop, is_cancelled)
        return result

    def _log(self, record: LogRecord) -> None:
        try:
            self._call(record, lambda: False)
        except BaseException as raised:
            # It is reported as any thread's uncaught exception is, but the thread goes on.
            threading.excepthook(threading.ExceptHookArgs((type(raised), raised, raised.__traceback__, self)))

    def _respond(self, request: _native.Request) -> None:
        if request.is_cancelled():
            return
        try:
            answer = self._call(json.loads(request.json), request.is_cancelled)
            request.answer(encode({} if answer is None else answer))
        except BaseException as raised:
            import traceback

            cause = "".join(traceback.format_exception_only(type(raised), raised)).strip()
            request.fail(cause.encode(errors="backslashreplace").decode())
