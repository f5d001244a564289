import asyncio

import boardcache
from boardcache.asgi import App


async def start(app, path, method="GET"):
    """Gives the task, the messages that it sends, and a function by which the client leaves."""
    sent, has_left = asyncio.Queue(), asyncio.Event()

    async def receive():
        await has_left.wait()
        return {"type": "http.disconnect"}

    scope = {"type": "http", "method": method, "path": path, "query_string": b"", "headers": []}
    return asyncio.ensure_future(app(scope, receive, sent.put)), sent, has_left.set


def answer(app, path, method="GET"):
    async def run():
        task, sent, _ = await start(app, path, method)
        await task
        head = sent.get_nowait()
        return head["status"], dict(head["headers"]), sent.get_nowait()["body"]

    return asyncio.run(run())


def test_methods_paths_and_origins(cache):
    app, open_app = App(cache), App(cache, allow_origin="*")
    status, headers, body = answer(app, "/api/graph")
    assert (status, body, b"access-control-allow-origin" in headers) == (200, cache.get_board().json, False)
    assert answer(app, "/api/graph", "HEAD") == (200, headers, b"")
    assert answer(app, "/api/graph/stream", "HEAD")[::2] == (200, b"")
    assert [answer(app, "/api/graphs")[0], answer(app, "/api/graph", "OPTIONS")[0]] == [404, 405]
    status, headers, _ = answer(open_app, "/api/graph", "OPTIONS")
    assert (status, headers[b"access-control-allow-origin"]) == (204, b"*")


def test_with_no_board_the_host_is_told_why_and_the_client_is_not(tmp_path):
    errors = []
    with boardcache.Cache(tmp_path, index=False) as cache:
        status, headers, body = answer(App(cache, on_error=errors.append), "/api/graph")
    assert (status, b"etag" in headers, body) == (500, False, b"Internal Server Error")
    assert [error.code for error in errors] == ["NOT_A_REPOSITORY"]


def test_a_plain_client_gets_pings_and_a_signal_for_each_change(cache, retitle):
    async def run():
        task, sent, leave = await start(App(cache, heartbeat=0.01), "/api/graph/stream")
        await sent.get()
        events = [(await sent.get())["body"] for _ in range(4)]
        assert events == [b"event: ready\ndata: x\n\n", *[b"event: ping\ndata: x\n\n"] * 3]
        retitle("Find")
        while b"graph-changed" not in (await sent.get())["body"]:
            pass
        leave()
        await task

    asyncio.run(asyncio.wait_for(run(), 60))
    assert cache.stats()["subscribers"] == 0
