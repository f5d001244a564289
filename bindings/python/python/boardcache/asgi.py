"""SpexCode's two graph routes, as an ASGI application for asyncio. It needs no other package."""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any
from urllib.parse import parse_qs

from ._board import Board
from ._cache import Cache
from ._errors import ClosedError, Error, ReadTimeoutError
from ._subscription import Subscription

__all__ = ["App"]

_Message = MutableMapping[str, Any]
_Receive = Callable[[], Awaitable[_Message]]
_Send = Callable[[_Message], Awaitable[None]]

_JSON = "application/json; charset=UTF-8"
_METHODS = "GET, HEAD"


class _Exchange:
    """One request and its response."""

    def __init__(self, scope: _Message, send: _Send, common_headers: dict[str, str]) -> None:
        self.method: str = scope["method"]
        self.headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        self.query = {name: values[0] for name, values in parse_qs(scope["query_string"].decode("latin-1")).items()}
        self._send = send
        self._common_headers = common_headers

    async def start(self, status: int, headers: dict[str, str]) -> None:
        encoded = [(name.encode(), value.encode()) for name, value in {**self._common_headers, **headers}.items()]
        await self._send({"type": "http.response.start", "status": status, "headers": encoded})

    async def write(self, body: bytes, *, is_last: bool = False) -> None:
        sent = b"" if self.method == "HEAD" else body
        await self._send({"type": "http.response.body", "body": sent, "more_body": not is_last})

    async def respond(self, status: int, headers: dict[str, str], body: bytes = b"") -> None:
        await self.start(status, {**headers, "content-length": str(len(body))} if body else headers)
        await self.write(body, is_last=True)


class App:
    """Serves the board at `path`, and its changes as server-sent events at `path` plus `/stream`.

    A GET waits `patience` seconds for a refresh that is under way, before it answers with the old board. The stream
    has a `ping` each `heartbeat` seconds. `on_error` is told why a request failed; the client is not, since the cause
    names local paths. Closing the cache ends the streams.
    """

    def __init__(
        self,
        cache: Cache,
        *,
        path: str = "/api/graph",
        patience: float = 0.05,
        heartbeat: float = 10,
        allow_origin: str | None = None,
        on_error: Callable[[Error], object] | None = None,
    ) -> None:
        if not (patience >= 0 and heartbeat > 0):
            raise ValueError("patience must not be negative, and heartbeat must be positive")
        self._cache, self._path, self._on_error = cache, path, on_error
        self._patience, self._heartbeat = patience, heartbeat
        self._cors: dict[str, str] = {}
        if allow_origin is not None:
            self._cors["access-control-allow-origin"] = allow_origin
            self._cors["access-control-expose-headers"] = "etag, x-spexcode-graph"

    async def __call__(self, scope: _Message, receive: _Receive, send: _Send) -> None:
        # Servers take the early end of a lifespan to mean that there is nothing to start or stop.
        if scope["type"] != "http":
            return
        exchange, path = _Exchange(scope, send, self._cors), scope["path"].removeprefix(scope.get("root_path", ""))
        try:
            if path not in (self._path, f"{self._path}/stream"):
                await exchange.respond(404, {})
            elif exchange.method == "OPTIONS" and self._cors:
                headers = {"access-control-allow-headers": "authorization, if-none-match, last-event-id"}
                await exchange.respond(204, {"access-control-allow-methods": _METHODS, **headers})
            elif exchange.method not in ("GET", "HEAD"):
                await exchange.respond(405, {"allow": _METHODS})
            elif path == self._path:
                await self._graph(exchange)
            else:
                await self._stream(exchange, receive)
        except Error as error:
            # No failure has an ETag, or a client could get a 304 for it and take it for a board.
            if isinstance(error, ReadTimeoutError):
                await exchange.respond(503, {"content-type": _JSON}, b'{"error":"graph build timed out"}')
            else:
                await exchange.respond(500, {"content-type": "text/plain; charset=UTF-8"}, b"Internal Server Error")
            if self._on_error:
                self._on_error(error)

    async def _best_board(self) -> Board:
        """A refresh usually ends sooner than a client could ask again, so a stale board is the second choice."""
        held = await self._cache.get_board_async("stale-ok")
        if not held.refreshing or self._patience == 0:
            return held
        try:
            return await self._cache.get_board_async(timeout=self._patience)
        except Error:
            # Reading again gives the mark that is true now, which after a failure is no longer "refreshing".
            return await self._cache.get_board_async("stale-ok")

    async def _graph(self, exchange: _Exchange) -> None:
        board = await self._best_board()
        headers = {"x-spexcode-graph": "fresh" if board.fresh else "stale, refreshing" if board.refreshing else "stale"}
        held = {tag.strip().removeprefix("W/") for tag in exchange.headers.get("if-none-match", "").split(",")}
        # It is empty if the tag does not tell this board from every other.
        if board.etag:
            headers["etag"] = board.etag
            if board.etag in held or "*" in held:
                return await exchange.respond(304, headers)
        await exchange.respond(200, {"content-type": _JSON, **headers}, board.json)

    async def _stream(self, exchange: _Exchange, receive: _Receive) -> None:
        # A browser that reconnects repeats its first address, so the header is the newer of the two.
        held = exchange.headers.get("last-event-id") or exchange.query.get("from", "")
        with self._cache.subscribe_deltas(from_tag=held if re.fullmatch(r"\w+", held, re.ASCII) else None) as frames:
            headers = {"content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no"}
            await exchange.start(200, headers)
            if exchange.method != "HEAD":
                sending = asyncio.ensure_future(self._send_events(exchange, frames))
                leaving = asyncio.ensure_future(_until_disconnected(receive))
                try:
                    await asyncio.wait([sending, leaving], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    sending.cancel()
                    leaving.cancel()
                    await asyncio.wait([sending, leaving])
                if sending.cancelled():
                    return
                sending.result()
        await exchange.write(b"", is_last=True)

    async def _send_events(self, exchange: _Exchange, frames: Subscription) -> None:
        await exchange.write(b"event: ready\ndata: x\n\n")
        wants_deltas, known_etag = exchange.query.get("mode") == "delta", None
        if not wants_deltas:
            # The first frame is news to a plain client only if it differs from the board that it could have fetched.
            with contextlib.suppress(Error):
                known_etag = (await self._cache.get_board_async("stale-ok")).etag
        with contextlib.suppress(StopAsyncIteration, ClosedError):
            while True:
                try:
                    frame = await asyncio.wait_for(frames.__anext__(), self._heartbeat)
                except asyncio.TimeoutError:
                    await exchange.write(b"event: ping\ndata: x\n\n")
                    continue
                if wants_deltas:
                    parts = (frame.event.encode(), frame.json, frame.to_tag.encode())
                    await exchange.write(b"event: %s\ndata: %s\nid: %s\n\n" % parts)
                elif f'"{frame.to_tag}"' != known_etag:
                    await exchange.write(b"event: graph-changed\ndata: x\n\n")
                known_etag = None


async def _until_disconnected(receive: _Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
