"""Boards."""

from __future__ import annotations

import json
from typing import cast

from . import _native
from ._errors import Error
from ._frame import DeltaFrame, FullFrame, frame_of
from ._last_board import LastBoard
from .types import (
    BoardData,
    BoardNode,
    Diagnostic,
    EvalTimeline,
    Issue,
    NodeReview,
    ProjectLayout,
    Review,
    Spec,
    SpecContent,
    SpecText,
    SpecVersion,
    SpexcodeVersion,
    Why,
)


class Board:
    """One immutable board, and how current it was when it was read. It stays valid after its cache is closed."""

    __slots__ = ("_data", "_json", "_last", "_native", "_review")

    def __init__(self, native: _native.Board, last: LastBoard) -> None:
        self._native = native
        self._last = last
        self._json: bytes | None = None
        self._data: BoardData | None = None
        self._review: Review | None = None

    @property
    def json(self) -> bytes:
        """Compact UTF-8 JSON. It is the same object while the board is unchanged."""
        if self._json is None:
            self._json = self._last.json_of(self._native)
        return self._json

    @property
    def data(self) -> BoardData:
        """`json`, parsed on first use. Boards share the parts that have not changed, so it is read-only."""
        if self._data is None:
            self._data = self._last.data_of(self._native)
        return self._data

    def node_json(self, id: str) -> bytes | None:
        """One item of the board's `nodes` as JSON, or `None` if none has this id."""
        return self._native.node(id)

    def node(self, id: str) -> BoardNode | None:
        """One item of the board's `nodes`, or `None` if none has this id. Only that item is parsed."""
        return cast("BoardNode | None", json.loads(self.node_json(id) or b"null"))

    @property
    def commit(self) -> str | None:
        """The id of the commit that this is the board of. For the files on disk it is HEAD.

        It is `None` for the staged changes, and before the first commit.
        """
        return self._native.commit()

    @property
    def tag(self) -> str:
        """A hash of the content: equal boards have equal tags, in any process."""
        return self._native.tag

    @property
    def etag(self) -> str:
        """The tag in quotes, for an `ETag` header.

        It is empty for a board of SpexCode 0.7 in which an id is empty or repeated, which must be sent without one.
        """
        return self._native.etag

    @property
    def spexcode(self) -> SpexcodeVersion:
        """The version of SpexCode whose board this is."""
        return cast("SpexcodeVersion", self._native.spexcode)

    @property
    def forge_revision(self) -> int:
        """The revision of the host's forge data that the board was made with."""
        return self._native.forge_revision

    @property
    def fresh(self) -> bool:
        """Whether the board is current. It can be false only after a stale-ok read."""
        return self._native.fresh

    @property
    def refreshing(self) -> bool:
        """Whether it is stale, and a newer one was on its way."""
        return self._native.refreshing

    @property
    def error(self) -> Error | None:
        """For a stale board, why the last refresh failed."""
        return self._native.error

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """What the refresh found wrong in the project, in order of path."""
        return cast("list[Diagnostic]", json.loads(self._native.diagnostics()))

    @property
    def diagnostics_tag(self) -> str:
        """A hash of `diagnostics`: equal lists have equal tags, in any process."""
        return self._native.diagnostics_tag()

    def all_diagnostics(self) -> list[Diagnostic]:
        """`diagnostics`, and the result of checking every selector. It can take as long as a build."""
        return cast("list[Diagnostic]", json.loads(self._native.all_diagnostics()))

    def review_json(self) -> bytes:
        """The whole review as JSON. The first call derives the rows."""
        return self._native.review()

    def review(self) -> Review:
        """The whole review: `{issues, evalNodes, forgeRevision}`.

        Boards share the rows that have not changed, so it is read-only.
        """
        if self._review is None:
            self._review = self._last.review_of(self._native)
        return self._review

    def review_tag(self) -> str:
        """A hash of the review: equal reviews have equal tags, in any process. It derives the rows, and parses none."""
        return self._native.review_tag()

    def why(self, id: str) -> Why | None:
        """The commits that make a node drift, and why its readings are stale, or `None` if no node has this id."""
        return cast("Why | None", json.loads(self._native.why(id)))

    def node_review_json(self, id: str) -> bytes | None:
        """One node's review rows as JSON, or `None` if no node with evals has this id."""
        return self._native.node_review(id)

    def node_review(self, id: str) -> NodeReview | None:
        """One node's review rows, or `None` if no node with evals has this id."""
        return cast("NodeReview | None", json.loads(self.node_review_json(id) or b"null"))

    def issues_json(self) -> bytes:
        """The review's issues as JSON."""
        return self._native.issues()

    def issues(self) -> list[Issue]:
        """Every issue thread in full, newest first."""
        return cast("list[Issue]", json.loads(self.issues_json()))

    def eval_timeline(self, id: str) -> EvalTimeline | None:
        """All that has been recorded about one node's scenarios, or `None` if no node has this id."""
        return cast("EvalTimeline | None", json.loads(self._native.eval_timeline(id)))

    def spec_versions(self, id: str) -> list[SpecVersion] | None:
        """The commits that changed one node's `spec.md`, newest first, or `None` if no node has this id."""
        return cast("list[SpecVersion] | None", json.loads(self._native.spec_versions(id)))

    def spec_content(self, id: str) -> SpecContent | None:
        """The text of one node's `spec.md`, or `None` if only a ghost or no node has this id."""
        return cast("SpecContent | None", json.loads(self._native.spec_content(id)))

    def specs(self) -> list[Spec]:
        """Every node but the ghosts, with its text and with no overlays."""
        return cast("list[Spec]", json.loads(self._native.specs()))

    def spec_texts(self) -> list[SpecText]:
        """What a search needs of `specs`."""
        return cast("list[SpecText]", json.loads(self._native.spec_texts()))

    def layout(self) -> ProjectLayout:
        """Where the main checkout and the sessions' worktrees are, and what each session has changed."""
        return cast(ProjectLayout, json.loads(self._native.layout()))

    def with_cancel(self, cancel: _native.Cancel) -> Board:
        """The same board, whose calls that can take long raise `CancelledError` soon after `cancel` is cancelled."""
        return Board(self._native.with_cancel(cancel), self._last)

    def full_frame(self) -> FullFrame:
        """The frame that holds this whole board."""
        return FullFrame(self._native.full_frame())

    def frame_since(self, earlier: Board) -> FullFrame | DeltaFrame | None:
        """The frame that leads from `earlier` to this board, or `None` if the two are equal."""
        frame = self._native.frame_since(_native_of(earlier))
        return frame_of(frame) if frame else None

    def is_same_snapshot(self, other: Board) -> bool:
        """Two snapshots with one tag can still differ in their review rows."""
        return self._native.is_same_snapshot(_native_of(other))

    def __repr__(self) -> str:
        return f"<boardcache.Board {self.tag}{'' if self.fresh else ' stale'}>"


def _native_of(board: Board) -> _native.Board:
    if not isinstance(board, Board):
        raise TypeError(f"expected a Board, not {type(board).__name__}")
    return board._native
