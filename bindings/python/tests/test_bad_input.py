import math
import pickle

import pytest

import boardcache
from boardcache import Cache


@pytest.mark.parametrize(
    "option", ["root", "watch", "index_path", "threads", "timeout", "share", "log", "provider", "colour"]
)
def test_an_option_of_the_wrong_type_is_named(root, option):
    with pytest.raises(TypeError, match=option):
        Cache(**{"root": root, option: []})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"root": "a\0b"}, "NUL"),
        ({"root": ""}, "path"),
        ({"home": "\ud800"}, "home"),
        ({"threads": -1}, "threads"),
        ({"timeout": -1}, "timeout"),
        ({"patrol": math.nan}, "patrol"),
    ],
)
def test_an_option_out_of_range_is_named(root, options, words):
    with pytest.raises(boardcache.InvalidArgumentError, match=words):
        Cache(**{"root": root, **options})


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda cache: cache.invalidate("half"), ValueError, "neither full nor sessions"),
        (lambda cache: cache.invalidate(None), TypeError, "scope"),
        (lambda cache: cache.get_board("soon"), ValueError, "stale-ok"),
        (lambda cache: cache.get_board(forge_revision=-1), ValueError, "forge_revision"),
        (lambda cache: cache.get_board(timeout="1"), TypeError, "timeout"),
        (lambda cache: cache.index("burn"), ValueError, "rebuild"),
        (lambda cache: cache.set_host_inputs(None), TypeError, "mapping"),
        (lambda cache: cache.set_host_inputs({"rows": {1}}), TypeError, "set"),
        (lambda cache: cache.set_host_inputs({"rows": 7}), ValueError, "rows"),
        (lambda cache: cache.set_host_inputs({"rows": math.nan}), ValueError, "JSON"),
        (lambda cache: cache.set_host_inputs(b'"\xff"'), ValueError, "UTF-8"),
        (lambda cache: cache.set_host_inputs('"\ud800"'), ValueError, "UTF-8"),
        (lambda cache: cache.subscribe_deltas().next(-1), ValueError, "timeout"),
        (lambda cache: cache.get_board().node_review(7), TypeError, "id"),
        (lambda cache: cache.get_board().frame_since(None), TypeError, "Board"),
    ],
)
def test_a_bad_argument_is_refused_and_harms_nothing(cache, call, kind, words):
    with pytest.raises(kind, match=words):
        call(cache)
    assert len(cache.get_board().data["nodes"]) == 4


def test_a_folder_outside_git_fails_the_read(root):
    with Cache(root.parent) as cache, pytest.raises(boardcache.NotARepositoryError) as raised:
        cache.get_board()
    assert pickle.loads(pickle.dumps(raised.value)).code == "NOT_A_REPOSITORY"


def test_a_closed_cache_says_so(cache):
    deltas = cache.subscribe_deltas()
    cache.close()
    cache.close()
    calls = cache.get_board, cache.invalidate, cache.subscribe_deltas, cache.index, deltas.next
    for call in *calls, lambda: cache.set_host_inputs({}):
        with pytest.raises(boardcache.ClosedError):
            call()
    assert cache.stats()["subscribers"] == 0
