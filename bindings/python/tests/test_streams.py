import asyncio
import gc
import os
import select
import threading

import pytest

import boardcache
from boardcache import Cache


def test_frames_chain_and_the_descriptor_follows_them(cache, retitle):
    with cache.subscribe_deltas() as deltas:
        full = next(deltas)
        assert (full.event, full.from_tag) == ("graph-full", None)
        assert deltas.next(0.01) is None and select.select([deltas], [], [], 0)[0] == []
        retitle("Find")
        assert select.select([deltas], [], [], 60)[0] == [deltas]
        delta = deltas.next(0)
        assert (delta.from_tag, delta.to_tag) == (full.to_tag, cache.get_board().tag)
        assert delta.data["set"]["node:search"]["title"] == "Find"
    assert cache.stats()["subscribers"] == 0


def test_closing_the_cache_ends_a_loop_on_another_thread(cache):
    deltas = cache.subscribe_deltas()
    next(deltas)
    threading.Timer(0.05, cache.close).start()
    assert list(deltas) == []


def test_a_subscription_keeps_its_cache_and_dropping_it_unsubscribes(root, cache, retitle):
    deltas = Cache(root).subscribe_deltas()
    next(deltas)
    gc.collect()
    retitle("Find")
    assert next(deltas).event == "graph-delta"
    next(cache.subscribe_deltas())
    assert cache.stats()["subscribers"] == 0


def test_asyncio_reads_and_iterates(root, retitle):
    async def main():
        events = []
        async with Cache(root) as cache, cache.subscribe_deltas() as deltas:
            boards = await asyncio.gather(*(cache.get_board_async() for _ in range(20)))
            assert len({board.tag for board in boards}) == 1 and cache.stats()["builds"] == 1
            async for frame in deltas:
                events.append(frame.event)
                await cache.aclose() if frame.from_tag else retitle("Find")
        return events

    assert asyncio.run(main()) == ["graph-full", "graph-delta"]


def test_a_cancelled_task_loses_no_frame_and_leaks_no_descriptor(cache, retitle):
    async def main():
        deltas = cache.subscribe_deltas()
        await deltas.__anext__()
        deltas.fileno()
        descriptors = len(os.listdir("/dev/fd"))
        waits = [deltas.__anext__(), deltas.__anext__(), cache.get_board_async(forge_revision=9)]
        cancelled, patient, fenced = map(asyncio.ensure_future, waits)
        await asyncio.sleep(0.01)
        retitle("Find")
        cache.get_board()
        cancelled.cancel()
        fenced.cancel()
        assert b"Find" in (await patient).json
        await asyncio.wait([cancelled, fenced])
        assert cancelled.cancelled() and fenced.cancelled()
        del waits, cancelled, fenced
        gc.collect()
        assert len(os.listdir("/dev/fd")) <= descriptors

    asyncio.run(main())


def test_closing_fails_a_waiting_task(cache):
    async def main():
        fenced = asyncio.ensure_future(cache.get_board_async(forge_revision=9))
        await asyncio.sleep(0)
        await cache.aclose()
        with pytest.raises(boardcache.ClosedError):
            await fenced

    asyncio.run(main())
