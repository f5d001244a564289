"""Serves the board of the current folder from WSGI workers that are forked: gunicorn --preload --workers 2 wsgi:app"""

from __future__ import annotations

import threading
from collections.abc import Callable

import boardcache

_opening = threading.Lock()
_cache: boardcache.Cache | None = None


def cache() -> boardcache.Cache:
    """It is opened on first use, since one that was opened before the fork would not work in the worker."""
    global _cache
    with _opening:
        if _cache is None:
            _cache = boardcache.Cache(".")
        return _cache


def app(_environ: dict[str, object], start_response: Callable[[str, list[tuple[str, str]]], object]) -> list[bytes]:
    board = cache().get_board()
    start_response("200 OK", [("content-type", "application/json")])
    return [board.json]
