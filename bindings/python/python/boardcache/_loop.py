"""Waiting in asyncio. It is imported on first use, since importing asyncio takes longer than most reads."""

from __future__ import annotations

import asyncio
import concurrent.futures
import os
from collections.abc import Awaitable, Callable
from typing import TypeVar

_T = TypeVar("_T")
_CANCEL_LATENCY = 0.05


async def readable(descriptor: int) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    # A loop has one reader for each descriptor, and several tasks may wait for this one.
    own = os.dup(descriptor)
    try:
        loop.add_reader(own, ready.set)
        await ready.wait()
    finally:
        loop.remove_reader(own)
        os.close(own)


def result_of(answer: Awaitable[_T], loop: asyncio.AbstractEventLoop | None, is_cancelled: Callable[[], bool]) -> _T:
    """Awaits in `loop`, which another thread runs, or else in a new one. It cancels what nobody waits for."""

    async def supervised() -> _T:
        task = asyncio.ensure_future(answer)
        while not task.done() and not is_cancelled():
            await asyncio.wait([task], timeout=_CANCEL_LATENCY)
        task.cancel()
        return await task

    if loop is None or not loop.is_running():
        return asyncio.run(supervised())
    future = asyncio.run_coroutine_threadsafe(supervised(), loop)
    while not (future.done() or is_cancelled() or loop.is_closed()):
        concurrent.futures.wait([future], _CANCEL_LATENCY)
    return future.result(0)
