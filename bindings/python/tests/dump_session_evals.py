"""Prints every session's evals for the conformance cases: dump_session_evals.py ROOT"""

import json
import sys

import boardcache


def printed(cache: boardcache.Cache, id: str) -> dict[str, object]:
    try:
        evals = cache.session_evals(id)
    except boardcache.RepositoryError:
        return {"error": True}
    assert evals
    return {"summary": evals["summary"], "model": evals["model"]}


with boardcache.Cache(sys.argv[1]) as cache:
    json.dump({row["id"]: printed(cache, row["id"]) for row in cache.get_board().data["sessions"]}, sys.stdout)
