"""Parses only what differs from the board before."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any, cast

from . import _native
from ._frame import TaggedBoard, apply_frame, frame_of
from ._json import SharedDict, SharedList, parse_shared
from .types import BoardData, Review

# How long the review rows are parsed for before other threads get a turn.
_SLICE_SECONDS = 0.002


def _in_slices(items: Iterable[Any]) -> Iterator[Any]:
    started = time.monotonic()
    for item in items:
        yield item
        if time.monotonic() - started > _SLICE_SECONDS:
            time.sleep(0)
            started = time.monotonic()


class LastBoard:
    """What a series of boards was last parsed to. Each part is replaced whole, so reading it needs no lock."""

    __slots__ = ("_parsed", "_parsing_review", "_review", "_text")

    def __init__(self) -> None:
        self._parsing_review = threading.Lock()
        self.clear()

    def clear(self) -> None:
        self._text = ("", b"")
        self._parsed: tuple[_native.Board, BoardData] | None = None
        self._review: tuple[_native.Review, Review] | None = None

    def json_of(self, board: _native.Board) -> bytes:
        text = self._text
        if not board.etag or text[0] != board.etag:
            text = self._text = (board.etag, board.json())
        return text[1]

    def data_of(self, board: _native.Board) -> BoardData:
        parsed = self._parsed
        frame = board.frame_since(parsed[0]) if parsed else None
        if parsed and frame is None:
            data = parsed[1]
        elif parsed and frame and frame.event == "graph-delta":
            data = apply_frame(parsed[1], frame_of(frame))
        else:
            data = cast(BoardData, TaggedBoard(parse_shared(self.json_of(board)), board.tag))
        self._parsed = (board, data)
        return data

    def review_of(self, board: _native.Board) -> Review:
        # It raises in the child of a fork, before the lock, which a thread of the parent may have held.
        pieces = board.review_pieces()
        # Those who wait leave the GIL to the one who parses and to the event loop, and then find the work done.
        with self._parsing_review:
            earlier, rows = self._review or (None, cast(Review, {}))
            new_issues = pieces.new_issues(earlier)
            issues = rows["issues"] if new_issues is None else SharedList(_in_slices(map(parse_shared, new_issues)))
            nodes = SharedList(
                parse_shared(pieces.node(place)) if earlier_place is None else rows["evalNodes"][earlier_place]
                for place, earlier_place in _in_slices(enumerate(pieces.places_in(earlier)))
            )
            review = cast(Review, SharedDict(issues=issues, evalNodes=nodes, forgeRevision=board.forge_revision))
            self._review = (pieces, review)
            return review
