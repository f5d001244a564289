"""The change stream."""

from __future__ import annotations

from . import _native
from ._errors import ClosedError
from ._frame import DeltaFrame, FullFrame, frame_of


class Subscription:
    """The whole board and then a patch per change, with `for` or `async for`, until it or its cache is closed.

    A subscriber that falls behind delays nobody: its queue is bounded, and collapses to one full frame.
    """

    def __init__(self, native: _native.Subscription, cache: object) -> None:
        self._native = native
        # Collecting the cache would end the stream.
        self._cache = cache

    def next(self, timeout: float | None = None) -> FullFrame | DeltaFrame | None:
        """The next frame, or `None` if none comes within `timeout` seconds. At the end it raises `ClosedError`."""
        frame = self._native.next(timeout)
        return frame_of(frame) if frame else None

    def fileno(self) -> int:
        """A descriptor for `select`, which is readable while `next(0)` has a frame or the end to give.

        Closing the subscription closes the descriptor, and this then gives -1, as for a socket.
        """
        return self._native.fileno()

    def close(self) -> None:
        """Unsubscribes, and wakes whoever waits for a frame. Closing again does nothing."""
        self._native.close()

    async def aclose(self) -> None:
        """`close`, for `contextlib.aclosing`."""
        self.close()

    def __iter__(self) -> Subscription:
        return self

    def __next__(self) -> FullFrame | DeltaFrame:
        try:
            while (frame := self.next()) is None:
                pass
        except ClosedError:
            raise StopIteration from None
        return frame

    def __aiter__(self) -> Subscription:
        return self

    async def __anext__(self) -> FullFrame | DeltaFrame:
        from ._loop import readable

        try:
            # A frame is taken only after the last await, so a cancelled task loses none.
            while (frame := self.next(0)) is None:
                # Another thread may have closed it since, and then the next turn says so.
                if (descriptor := self.fileno()) >= 0:
                    await readable(descriptor)
        except ClosedError:
            raise StopAsyncIteration from None
        return frame

    def __enter__(self) -> Subscription:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Subscription:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        self.close()
