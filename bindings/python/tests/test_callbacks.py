import asyncio
import gc
import json
import queue
import sys
import threading
import weakref

import pytest

import boardcache
from boardcache import Cache


def test_the_provider_is_asked_on_a_python_thread_that_closing_ends(root, rows):
    asked = []

    def provider(request):
        asked.append((request, threading.current_thread()))
        return rows

    with Cache(root, provider=provider) as cache:
        assert cache.get_board().data["sessions"][0]["label"] == "from the host"
        rows["rows"][0]["label"] = "renamed"
        cache.invalidate("sessions")
        assert cache.get_board().data["sessions"][0]["label"] == "renamed"
    request, thread = asked[0]
    assert request == {"agedSessions": [], "changedSessions": None}
    assert thread.name == "boardcache-provider" and not thread.is_alive()


@pytest.mark.parametrize(
    ("provider", "words"),
    [
        (lambda _: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda _: sys.exit("\ud800"), "SystemExit"),
        (lambda _: 7, "not int"),
        (lambda _: b"\xff", "UTF-8"),
        (lambda _: {"row": []}, "expected one of `probes`"),
    ],
)
def test_a_failing_provider_fails_the_read(root, provider, words):
    with Cache(root, provider=provider) as cache, pytest.raises(boardcache.HostError, match=words):
        cache.get_board()


def test_a_provider_cannot_wait_for_the_board(root):
    cache = Cache(root, provider=lambda _: cache.get_board())
    with cache, pytest.raises(boardcache.HostError, match="cannot wait"):
        cache.get_board()


def test_a_provider_may_close_its_cache(root):
    cache = Cache(root, provider=lambda _: cache.close())
    with pytest.raises(boardcache.ClosedError):
        cache.get_board()


def test_a_closed_cache_is_collected_though_its_callback_refers_to_it(root):
    class Host:
        def provide(self, _):
            return None

    host = Host()
    host.cache = Cache(root, provider=host.provide)
    host.cache.close()
    watched = weakref.ref(host.cache)
    del host
    gc.collect()
    assert watched() is None


def test_an_async_provider_runs_in_the_loop_that_opened_the_cache(root, rows):
    loops = []

    async def provider(_):
        loops.append(asyncio.get_running_loop())
        await asyncio.sleep(0)
        return rows

    async def main():
        async with Cache(root, provider=provider) as cache:
            assert b"from the host" in (await cache.get_board_async()).json
        assert set(loops) == {asyncio.get_running_loop()}

    asyncio.run(main())
    with Cache(root, provider=provider) as cache:
        assert b"from the host" in cache.get_board().json


def test_an_async_provider_is_cancelled_when_nobody_waits(root):
    async def main():
        started, cancelled = asyncio.Event(), asyncio.Event()

        async def provider(_):
            started.set()
            try:
                await asyncio.Event().wait()
            finally:
                cancelled.set()

        async with Cache(root, provider=provider) as cache, cache.subscribe_deltas():
            await started.wait()
        await asyncio.wait_for(cancelled.wait(), 60)

    asyncio.run(main())


def test_a_summary_reaches_a_subscriber(root, rows):
    with Cache(root, summariser=lambda request: {"revision": "r7", "value": {"of": request["id"]}}) as cache:
        cache.set_host_inputs(rows)
        deltas = cache.subscribe_deltas()
        while b'"r7"' not in deltas.next(60).json:
            pass
        assert cache.get_board().data["sessions"][0]["evalSummary"]["value"] == {"of": "s1"}


def test_a_summariser_that_raises_costs_only_its_summary(root, rows):
    with Cache(root, summariser=lambda _: 1 / 0) as cache:
        cache.set_host_inputs(rows)
        deltas = cache.subscribe_deltas()
        while b'"phase":"error"' not in deltas.next(60).json:
            pass
        assert len(cache.get_board().data["nodes"]) == 4


def test_a_log_sink_that_raises_is_reported_and_called_again(root, retitle, monkeypatch):
    reported = queue.Queue()
    monkeypatch.setattr(threading, "excepthook", lambda arguments: reported.put(arguments.exc_value))

    def log(record):
        raise RuntimeError(record)

    with Cache(root, log=log, debug=True, budget=1000) as cache:
        for title in "One", "Two":
            retitle(title)
            cache.get_board()
            (record,) = reported.get(timeout=60).args
            assert record.kind == "cache-commit" and json.loads(record.message)


def test_a_log_sink_may_close_its_cache(root):
    cache = Cache(root, log=lambda _: cache.close(), debug=True)
    assert len(list(cache.subscribe_deltas())) <= 1
    with pytest.raises(boardcache.ClosedError):
        cache.invalidate()
