"""A user's program, which only has to pass `mypy --strict`."""

from __future__ import annotations

import boardcache
from boardcache.asgi import App
from boardcache.types import BoardData, BoardNode


def follow(cache: boardcache.Cache, held: str | None) -> App:
    mirror: BoardData | None = None
    for frame in cache.subscribe_deltas(from_tag=held):
        mirror = boardcache.apply_frame(mirror, frame)
        if frame.event == "graph-full":
            node: BoardNode = frame.data["graph"]["nodes"][0]
            print(node["id"])
        else:
            print(frame.data["set"], frame.data["graph"])  # type: ignore[typeddict-item]
    return App(cache, on_error=print)


async def notice_failures(cache: boardcache.Cache) -> None:
    async with cache.subscribe_notices(review=True) as notices:
        async for notice in notices:
            print(notice["error"] and notice["error"]["code"], notice.get("review"))
