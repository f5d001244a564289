"""The streams of frames and of notices."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar, Union, cast

from . import _native
from ._errors import ClosedError
from ._frame import DeltaFrame, FullFrame, frame_of
from .types import Notice

_Item = TypeVar("_Item")
_Self = TypeVar("_Self", bound="_Stream[Any]")


class _Stream(ABC, Generic[_Item]):
    def __init__(self, native: _native.Subscription, cache: object) -> None:
        self._native = native
        # Collecting the cache would end the stream.
        self._cache = cache

    @abstractmethod
    def next(self, timeout: float | None = None) -> _Item | None: ...

    def fileno(self) -> int:
        """A descriptor for `select`, which is readable while `next(0)` has an item or the end to give.

        Closing the subscription closes the descriptor, and this then gives -1, as for a socket.
        """
        return self._native.fileno()

    def close(self) -> None:
        """Unsubscribes, and wakes whoever waits for an item. Closing again does nothing."""
        self._native.close()

    async def aclose(self) -> None:
        """`close`, for `contextlib.aclosing`."""
        self.close()

    def __iter__(self: _Self) -> _Self:
        return self

    def __next__(self) -> _Item:
        try:
            while (item := self.next()) is None:
                pass
        except ClosedError:
            raise StopIteration from None
        return item

    def __aiter__(self: _Self) -> _Self:
        return self

    async def __anext__(self) -> _Item:
        from ._loop import readable

        try:
            # An item is taken only after the last await, so a cancelled task loses none.
            while (item := self.next(0)) is None:
                # Another thread may have closed it since, and then the next turn says so.
                if (descriptor := self.fileno()) >= 0:
                    await readable(descriptor)
        except ClosedError:
            raise StopAsyncIteration from None
        return item

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    async def __aenter__(self: _Self) -> _Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        self.close()


class Subscription(_Stream[Union[FullFrame, DeltaFrame]]):
    """The whole board and then a patch per change, with `for` or `async for`, until it or its cache is closed.

    A subscriber that falls behind delays nobody: its queue is bounded, and collapses to one full frame.
    """

    def next(self, timeout: float | None = None) -> FullFrame | DeltaFrame | None:
        """The next frame, or `None` if none comes within `timeout` seconds. At the end it raises `ClosedError`."""
        frame = self._native.next_frame(timeout)
        return frame_of(frame) if frame else None


class NoticeSubscription(_Stream[Notice]):
    """The present state of what no frame shows, and then each later one. It is used as a `Subscription` is.

    A subscriber that falls behind gets only the newest notice.
    """

    def next(self, timeout: float | None = None) -> Notice | None:
        """The next notice, or `None` if none comes within `timeout` seconds. At the end it raises `ClosedError`."""
        return cast("Notice | None", json.loads(self._native.next_notice(timeout) or "null"))
