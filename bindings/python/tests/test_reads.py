import copy
import json
import os
import pickle
import shutil
import threading
import typing

import pytest

import boardcache
from boardcache import Cache, types


def test_a_quiet_read_copies_and_parses_nothing(cache):
    first = cache.get_board()
    assert first.data == json.loads(first.json)
    assert first.data["nodes"][0]["title"] == "Café"
    before = cache.stats()
    second = cache.get_board()
    assert second.json is first.json and second.data is first.data
    assert second.is_same_snapshot(first) and second.fresh and second.etag == f'"{first.tag}"'
    assert cache.stats()["files_read"] == before["files_read"] and before["boards_joined"] == 1


def test_only_changed_units_are_parsed_again(cache, root, retitle, rows):
    first = cache.get_board()
    changes = [
        lambda: retitle("Find"),
        lambda: retitle("New", node="pay"),
        lambda: cache.set_host_inputs(rows),
        lambda: (root / "spexcode.json").write_text('{"dashboard": {"title": "Renamed"}}'),
        lambda: shutil.rmtree(root / ".spec/shop/search"),
        lambda: cache.set_host_inputs({"rows": None}),
    ]
    tags = {first.tag}
    for change in changes:
        change()
        board = cache.get_board()
        tags.add(board.tag)
        assert board.data["nodes"][1] is first.data["nodes"][1]
        assert json.dumps(board.data) == json.dumps(json.loads(board.json))
    assert len(tags) == 1 + len(changes)
    assert first.data == json.loads(first.json)


def test_boards_with_repeated_ids_or_parsed_out_of_order_are_right(cache, retitle):
    boards = []
    for step, ids in enumerate(["ab", "aa", "ba", "b"]):
        retitle(f"Step {step}")
        cache.set_host_inputs({"rows": [{"id": id, "path": f"/nowhere/{n}"} for n, id in enumerate(ids)]})
        boards.append(cache.get_board())
    for place in 3, 0, 1, 2:
        assert boards[place].data == json.loads(boards[place].json)


@pytest.mark.parametrize("id", [r'"id": "\ud800"', '"id": "a", "id": "b"', '"id": "nodes#order"'])
def test_a_session_with_an_odd_id_is_patched_rightly(cache, id):
    for label in "first", "second":
        cache.set_host_inputs(f'{{"rows": [{{{id}, "path": "/nowhere", "label": "{label}"}}]}}')
        board = cache.get_board()
        assert board.data == json.loads(board.json)


def test_shared_data_cannot_be_changed_and_a_copy_can(cache):
    data = cache.get_board().data
    for change in data.clear, data["nodes"].reverse, data["nodes"][1]["code"].pop, lambda: data["identity"].update(a=1):
        with pytest.raises(TypeError, match="deepcopy"):
            change()
    for own in copy.deepcopy(data), pickle.loads(pickle.dumps(data)):
        own["nodes"][1]["code"].pop()
        assert type(own) is dict and own != data


def test_each_consistency_keeps_its_promise(root, retitle):
    with Cache(root, watch=False, index=False) as cache:
        first = cache.get_board()
        retitle("Unannounced")
        assert cache.get_board().tag == first.tag
        assert b"Unannounced" in cache.get_board("verified").json
        retitle("Told")
        cache.invalidate("full")
        stale = cache.get_board("stale-ok")
        assert (stale.fresh, stale.refreshing, stale.error) == (False, True, None)
        board = cache.get_board()
        assert list(board.frame_since(first).data["set"]) == ["node:search"]
        assert board.frame_since(board) is None
        assert board.full_frame().data == {"to": board.tag, "graph": board.data}


def test_a_stale_board_says_why(cache, root):
    cache.get_board()
    (root / "spexcode.json").write_text("{")
    with pytest.raises(boardcache.ConfigError, match=r"spexcode\.json"):
        cache.get_board()
    assert cache.get_board("stale-ok").error.code == "CONFIG"


def test_a_fence_times_out_or_is_met_by_another_thread(cache):
    with pytest.raises(TimeoutError) as raised:
        cache.get_board(forge_revision=4, timeout=0.01)
    assert raised.value.code == "TIMEOUT"
    # The timer can only run if the wait has released the GIL.
    threading.Timer(0.05, cache.set_host_inputs, ['{"forge": {"revision": 4}}']).start()
    assert cache.get_board(forge_revision=4).forge_revision == 4


def test_rows_and_diagnostics_outlive_the_cache(cache):
    board = cache.get_board()
    cache.close()
    review = board.review()
    assert board.node_review("cart") == review["evalNodes"][0]
    assert board.node_review("cart")["evals"][0]["fresh"] is True
    assert board.node_review("no such node") is None
    assert board.issues() == review["issues"] and board.issues()[0]["concern"] == "Login is slow"
    assert [(os.path.basename(found["path"]), found["line"]) for found in board.diagnostics] == [("evals.ndjson", 2)]
    assert any("gone" in found["cause"] for found in board.all_diagnostics())


def test_the_index_is_written_where_asked(root):
    file = os.fsencode(root.parent) + b"/\xff.db"
    with Cache(root, index_path=file, read_only=True) as cache:
        assert cache.index()["state"] == "absent"
        with pytest.raises(boardcache.IndexFileError):
            cache.index("update")
    with Cache(root, index_path=file) as cache:
        assert [cache.index(action)["state"] for action in ("update", "rebuild", "integrity-check")] == ["ready"] * 3
    assert os.path.exists(file)


def assert_shape(value, shape):
    if typing.is_typeddict(shape):
        members = typing.get_type_hints(shape)
        assert shape.__required_keys__ <= value.keys() <= members.keys(), shape
        for key in value:
            assert_shape(value[key], members[key])
    elif typing.get_origin(shape) is list:
        for item in value:
            assert_shape(item, typing.get_args(shape)[0])
    elif shape in (str, int, bool):
        assert type(value) is shape


def test_the_typed_dictionaries_match_what_comes(cache):
    board = cache.get_board()
    assert_shape(board.data, types.BoardData)
    assert_shape(board.review(), types.Review)
    assert_shape(board.diagnostics, list[types.Diagnostic])
    assert_shape(cache.stats(), types.Stats)
    assert_shape(cache.index("update"), types.IndexStatus)


def test_a_diagnostic_has_a_code_and_the_members_of_its_type(cache):
    diagnostics = cache.get_board().all_diagnostics()
    assert {diagnostic["code"] for diagnostic in diagnostics} == {"reading-malformed", "selector-dead"}
    assert set(diagnostics[0]) == set(types.Diagnostic.__annotations__)


def test_every_option_in_the_types_is_a_keyword(root):
    options = dict.fromkeys(types.OptionValues.__annotations__)
    assert {"build_timeout", "share"} <= set(options)
    with boardcache.Cache(root, **{**options, "share": False}) as cache:
        assert len(cache.get_board().data["nodes"]) == 4
