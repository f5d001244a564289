"""The cache."""

from __future__ import annotations

import json
import os
import threading
import weakref
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Union, cast

from . import _native
from ._board import Board
from ._callbacks import Callback
from ._errors import InvalidArgumentError
from ._json import encode
from ._last_board import LastBoard
from ._lifetime import Lifetime
from ._native import Cancel
from ._subscription import NoticeSubscription, Subscription
from .types import (
    CheckReport,
    Consistency,
    IndexAction,
    IndexStatus,
    LintReport,
    LogRecord,
    OptionValues,
    OwnersReport,
    ProviderRequest,
    Scope,
    SessionEvals,
    Stats,
    SummaryRequest,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
_Document = Union[Mapping[str, object], str, bytes]
_Reply = Union[_Document, None, Awaitable[Union[_Document, None]]]


class Cache:
    """One project's board, kept up to date. Any thread may use it.

    `root` is a folder in the project. Nothing is read yet: the first read reports a missing repository or a bad config.
    `types.OptionValues` lists the other options. Durations are in seconds, `math.inf` is no limit, and `None` is an
    option's default.

    `log`, `provider` and `summariser` each run on a thread of their own. One that is `async` is awaited in the event
    loop that opened the cache, if there is one.
    """

    def __init__(
        self,
        root: _Path,
        watch: bool = True,
        index: bool = True,
        *,
        log: Callable[[LogRecord], object] | None = None,
        provider: Callable[[ProviderRequest], _Reply] | None = None,
        summariser: Callable[[SummaryRequest], _Reply] | None = None,
        **options: Unpack[OptionValues],
    ) -> None:
        functions: dict[str, Any] = {"log": log, "provider": provider, "summariser": summariser}
        callbacks = {role: Callback(role, function) for role, function in functions.items() if function is not None}
        queues = [callbacks[role].queue if role in callbacks else None for role in functions]
        self._native = _native.Cache(root, {"watch": watch, "index": index, **options}, *queues)
        self._root = os.fsdecode(root)
        self._last, self._last_revision = LastBoard(), LastBoard()
        self._provider = callbacks.get("provider")
        self._lifetime = Lifetime(self._native, list(callbacks.values()))
        weakref.finalize(self, self._lifetime.begin_close).atexit = False
        for callback in callbacks.values():
            callback.start()

    def get_board(
        self, consistency: Consistency = "fresh", *, forge_revision: int = 0, timeout: float | None = None
    ) -> Board:
        """Waits for a board that was made with at least `forge_revision`. `timeout` is by default the cache's own."""
        last, read = self._last, self._native.begin_read(consistency, forge_revision, timeout)
        try:
            if self._provider and not read.is_ready() and threading.current_thread() is self._provider:
                raise InvalidArgumentError("the provider cannot wait for a board, since the board waits for it")
            return Board(read.wait(), last)
        finally:
            read.cancel()

    async def get_board_async(
        self, consistency: Consistency = "fresh", *, forge_revision: int = 0, timeout: float | None = None
    ) -> Board:
        """`get_board` for asyncio. Cancelling the task ends its wait, and not a refresh that others share."""
        last, read = self._last, self._native.begin_read(consistency, forge_revision, timeout)
        try:
            if not read.is_ready():
                from ._loop import readable

                await readable(read.fileno())
            return Board(read.wait(), last)
        finally:
            read.cancel()

    def session_evals(self, id: str, *, cancel: Cancel | None = None) -> SessionEvals | None:
        """The scenarios that one session's work affects, and their results, or `None` if there is no such session.

        It makes a fresh read. It raises `RepositoryError` if the session's record is unusable, its worktree is gone, or
        that shares no commit with the main branch.
        """
        self.get_board()
        return cast("SessionEvals | None", json.loads(self._native.session_evals(id, cancel)))

    def invalidate(self, scope: Scope = "full") -> None:
        """Says that something has changed, and returns at once. The work waits for a reader or a subscriber."""
        self._native.invalidate(scope)

    def board_at(
        self, rev: str | None = None, *, staged: bool = False, message: str | None = None, cancel: Cancel | None = None
    ) -> Board:
        """The board that a checkout of a commit would have, without sessions. It needs no work tree.

        `rev` is HEAD by default. With `staged` it is git's index instead, as if it were committed now with `message`.
        """
        return Board(self._native.board_at((rev, staged, message), cancel), self._last_revision)

    def check(
        self,
        base: str | None = None,
        *,
        rev: str | None = None,
        staged: bool = False,
        message: str | None = None,
        ref_transaction: str | None = None,
        fail_on: Sequence[str] = (),
        cancel: Cancel | None = None,
    ) -> CheckReport:
        """The findings that a revision, chosen as for `board_at`, adds to those of its merge base with `base`.

        By default, `base` is HEAD for the staged changes and the main branch for a commit. `ref_transaction` is the
        input of git's hook of that name. `fail_on` lists what fails the check besides errors: `warn`, or kinds. It
        raises `RepositoryError` if there is no merge base, or the clone is too shallow to tell.
        """
        revision = {"rev": rev, "staged": staged, "message": message}
        request = {**revision, "base": base, "refTransaction": ref_transaction, "failOn": fail_on}
        return cast(CheckReport, json.loads(self._native.check(encode(request), cancel)))

    def lint(
        self,
        *,
        evals: bool = False,
        changed: bool = False,
        pre_commit: bool = False,
        pending: str | None = None,
        only_if_claimed: bool = False,
        rev: str | None = None,
        staged: bool = False,
        message: str | None = None,
        cancel: Cancel | None = None,
    ) -> LintReport:
        """The findings of SpexCode's lint. By default they are those of the specs on disk. It builds no board.

        The arguments are the flags of `boardcache lint`.
        """
        of_evals = {"evals": evals, "changed": changed, "preCommit": pre_commit}
        revision = {"rev": rev, "staged": staged, "message": message}
        request = {**of_evals, **revision, "pending": pending, "onlyIfClaimed": only_if_claimed}
        return cast(LintReport, json.loads(self._native.lint(encode(request), cancel)))

    def owners(
        self,
        *paths: str | os.PathLike[str],
        scenarios: bool = True,
        rev: str | None = None,
        staged: bool = False,
        cancel: Cancel | None = None,
    ) -> OwnersReport:
        """The nodes that govern and reference each path, and the scenarios that depend on it.

        A path may end in `:LINE`. It reads no history.
        """
        request = {"paths": [os.fspath(path) for path in paths], "scenarios": scenarios, "rev": rev, "staged": staged}
        return cast(OwnersReport, json.loads(self._native.owners(encode(request), cancel)))

    def subscribe_deltas(self, *, from_tag: str | None = None) -> Subscription:
        """Subscribes to changes. While there is a subscriber, each change is built as soon as it is known.

        `from_tag` is the tag of a board that the subscriber still holds. If that is one of the cache's latest boards,
        the first frame is a patch from it. Otherwise it is the whole board.
        """
        return Subscription(self._native.subscribe_deltas(from_tag), self)

    def subscribe_notices(
        self, *, review: bool = False, diagnostics: bool = False, lint: bool = False, eval_lint: bool = False
    ) -> NoticeSubscription:
        """Subscribes to what no frame shows.

        The first notice has the present state. Another comes when a refresh fails or recovers, and when one of the tags
        that the arguments ask for changes.
        """
        request = {"review": review, "diagnostics": diagnostics, "lint": lint, "evalLint": eval_lint}
        return NoticeSubscription(self._native.subscribe_notices(encode(request)), self)

    def set_host_inputs(self, inputs: _Document) -> None:
        """Hands in any of `probes`, `rows`, `changedRows`, `evalSummaries` and `forge`, as a mapping or as JSON.

        A member that is left out keeps its value, and `None` puts it back to its default.
        """
        self._native.set_host_inputs(encode(inputs))

    def stats(self) -> Stats:
        """What the cache has done so far. It works on a closed cache too."""
        return cast(Stats, json.loads(self._native.stats()))

    def index(self, action: IndexAction = "status") -> IndexStatus:
        """Looks at the index or writes it, and gives its status afterwards. A write can take as long as a build."""
        return cast(IndexStatus, json.loads(self._native.index(action)))

    def close(self) -> None:
        """Fails the waiting reads, ends the subscriptions, flushes the index and frees the memory.

        Closing again does nothing.
        """
        self._lifetime.close()
        self._forget_boards()

    async def aclose(self) -> None:
        """`close` for asyncio. It does not wait for a callback that is still running."""
        from ._loop import readable

        if closing := self._lifetime.begin_close():
            await readable(closing.fileno())
            self._lifetime.finish()
        self._forget_boards()

    def _forget_boards(self) -> None:
        # Boards that the host keeps share the old object. They must not keep the last board alive through it, and this
        # cache must not keep theirs when they fill it again.
        self._last.clear()
        self._last_revision.clear()
        self._last, self._last_revision = LastBoard(), LastBoard()

    def __enter__(self) -> Cache:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Cache:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.aclose()

    def __repr__(self) -> str:
        return f"boardcache.Cache({self._root!r})"
