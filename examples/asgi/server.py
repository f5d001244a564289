"""Serves a project's board and its changes with Starlette and uvicorn: server.py ROOT [PORT]"""

from __future__ import annotations

import contextlib
import socket
import sys

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Mount

import boardcache
import boardcache.asgi


def create_app(cache: boardcache.Cache) -> Starlette:
    routes = boardcache.asgi.App(cache, path="/graph", on_error=lambda error: print(error, file=sys.stderr))
    return Starlette(
        routes=[Mount("/api", routes)],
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
