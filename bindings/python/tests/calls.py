"""The driver for tests/calls/run."""

import contextlib
import json
import sys

import boardcache

state, call, argument = [*sys.argv[1:], None][:3]
cache, cancel = boardcache.Cache("missing" if state == "missing" else "."), boardcache.Cancel()
with contextlib.suppress(boardcache.NotARepositoryError):
    board = cache.get_board().with_cancel(cancel)
if state == "closed":
    cache.close()
if state == "cancelled":
    cancel.cancel()

revision = {"staged": True} if argument == "staged" else {"rev": argument}
calls = {
    "review": lambda: board.review(),
    "review_tag": lambda: board.review_tag(),
    "diagnostics_tag": lambda: board.diagnostics_tag,
    "all_diagnostics": lambda: board.all_diagnostics(),
    "full_frame": lambda: board.full_frame().data,
    "get_board": lambda: cache.get_board().data,
    "invalidate": lambda: cache.invalidate(argument),
    "session_evals": lambda: cache.session_evals(argument, cancel=cancel),
    "commit_at": lambda: cache.board_at(**revision, cancel=cancel).commit,
    "check": lambda: cache.check(argument, cancel=cancel),
    "lint": lambda: cache.lint(cancel=cancel),
    "owners": lambda: cache.owners(argument, cancel=cancel),
    "first_frame": lambda: cache.subscribe_deltas(from_tag=argument).next().data,
    "first_notice": lambda: next(cache.subscribe_notices(review=argument == "review", lint=argument == "lint")),
}
try:
    print(json.dumps(calls[call]() if call in calls else getattr(board, call)(argument)))
except boardcache.Error as error:
    print(error.code)
except TypeError:
    # That is how Python refuses a value of the wrong type.
    print("INVALID_ARGUMENT")
