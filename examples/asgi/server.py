"""Serves a project's board and its changes with Starlette and uvicorn: server.py ROOT [PORT]"""

from __future__ import annotations

import asyncio
import contextlib
import socket
import sys
from collections.abc import AsyncIterator

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

import boardcache

# Proxies close a connection that stays silent.
HEARTBEAT_SECONDS = 15


def client_has(request: Request, etag: str) -> bool:
    held = {tag.strip().removeprefix("W/") for tag in request.headers.get("if-none-match", "").split(",")}
    return etag in held or "*" in held


async def events(cache: boardcache.Cache, last_event_id: str | None) -> AsyncIterator[bytes]:
    """A browser sends the last id back when it reconnects, and then gets a patch instead of the whole board."""
    with contextlib.suppress(StopAsyncIteration, boardcache.ClosedError):
        async with cache.subscribe_deltas(from_tag=last_event_id) as frames:
            while True:
                try:
                    frame = await asyncio.wait_for(frames.__anext__(), HEARTBEAT_SECONDS)
                except asyncio.TimeoutError:
                    yield b": still here\n\n"
                else:
                    yield f"event: {frame.event}\nid: {frame.to_tag}\ndata: ".encode() + frame.json + b"\n\n"


def create_app(cache: boardcache.Cache) -> Starlette:
    async def graph(request: Request) -> Response:
        try:
            board = await cache.get_board_async()
        except boardcache.Error as error:
            print(f"server.py: {error}", file=sys.stderr)
            return Response("The board is not available.", 503, media_type="text/plain")
        headers = {"cache-control": "no-cache"}
        # It is empty if the tag does not tell this board from every other.
        if board.etag:
            headers["etag"] = board.etag
            if client_has(request, board.etag):
                return Response(status_code=304, headers=headers)
        return Response(board.json, headers=headers, media_type="application/json")

    async def stream(request: Request) -> Response:
        body = events(cache, request.headers.get("last-event-id"))
        return StreamingResponse(body, headers={"cache-control": "no-cache"}, media_type="text/event-stream")

    return Starlette(
        routes=[Route("/api/graph", graph), Route("/api/graph/stream", stream)],
        # Otherwise any web page could read the board, by pointing a name of its own at this address.
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])],
    )


class Server(uvicorn.Server):
    """Closes the cache as soon as it is told to stop, which ends every stream.

    The application's lifespan is too late for that: uvicorn first waits for all responses, and a stream never ends.
    """

    def __init__(self, cache: boardcache.Cache) -> None:
        # The time limit is for a client that has stopped reading.
        super().__init__(uvicorn.Config(create_app(cache), log_level="warning", timeout_graceful_shutdown=2))
        self.cache = cache

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self.cache.aclose()
        await super().shutdown(sockets)


def serve(root: str, port: int) -> None:
    with boardcache.Cache(root) as cache, socket.create_server(("127.0.0.1", port)) as listener:
        # A folder that is no project should stop the start, and not fail each request.
        cache.get_board()
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/api/graph", flush=True)
        Server(cache).run([listener])


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("usage: server.py ROOT [PORT]")
    try:
        with contextlib.suppress(KeyboardInterrupt):
            serve(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 8787)
    except (boardcache.Error, OSError) as error:
        sys.exit(f"server.py: {error}")
