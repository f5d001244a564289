import copy
import functools
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pydantic
import pytest

import boardcache
from boardcache.types import BoardData, Issue, Review


def measure(root, node):
    folder = root / ".spec/shop" / node
    folder.mkdir(exist_ok=True)
    (folder / "spec.md").write_text("---\ntitle: Measured\n---\n")
    (folder / "eval.md").write_text("---\nscenarios:\n  - name: works\n---\n")
    with open(folder / "evals.ndjson", "a") as readings:
        readings.write(json.dumps({"scenario": "works", "codeSha": "0" * 40, "verdict": {"status": "pass"}}) + "\n")


def test_a_review_shares_the_rows_that_have_not_changed(cache, root):
    measure(root, "first")
    measure(root, "second")
    (root / ".spec/.issues").mkdir(exist_ok=True)
    (root / ".spec/.issues/slow.md").write_text("---\nconcern: Slow\n---\n")
    before = cache.get_board().review()
    measure(root, "second")
    with ThreadPoolExecutor(4) as pool:
        after, *others = pool.map(lambda _: cache.get_board().review(), range(8))
    assert after == json.loads(cache.get_board().review_json()) != before
    changed = [new["id"] for old, new in zip(before["evalNodes"], after["evalNodes"]) if old is not new]
    assert changed == ["second"] and after["issues"] and after["issues"] is before["issues"]
    assert all(a is b for other in others for a, b in zip(other["evalNodes"], after["evalNodes"]))
    with pytest.raises(TypeError, match="deepcopy"):
        after["evalNodes"][0]["readings"].clear()
    copy.deepcopy(after)["evalNodes"].clear()

    assert pydantic.TypeAdapter(list[Issue]).validate_python(after["issues"]) == after["issues"]
    assert all(pydantic.TypeAdapter(shape).json_schema() for shape in (BoardData, Review))


def test_revisions_share_the_nodes_that_have_not_changed(cache, root, retitle):
    retitle("Find")
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.test", "commit", "-qam", "Find"], cwd=root)
    before, after = (cache.board_at(rev).data["nodes"] for rev in ("HEAD~1", "HEAD"))
    assert [new["id"] for old, new in zip(before, after) if old is not new] == ["search"]


def test_frames_lead_to_the_board_and_a_patch_for_another_is_refused(cache, retitle):
    boards = [cache.get_board()]
    for title, node in ("Find", "search"), ("New", "new"), ("Newer", "new"):
        retitle(title, node)
        boards.append(cache.get_board())
    frames = [boards[0].full_frame(), *(new.frame_since(old) for old, new in zip(boards, boards[1:]))]
    assert [type(frame) for frame in frames] == [boardcache.FullFrame, *[boardcache.DeltaFrame] * 3]
    for given in frames, [json.loads(frame.json) for frame in frames]:
        assert functools.reduce(boardcache.apply_frame, given, None) == json.loads(boards[-1].json)
    for board, frame in (boards[0].data, frames[2]), (json.loads(boards[0].json), frames[3]), (None, frames[1]):
        with pytest.raises(boardcache.InvalidArgumentError):
            boardcache.apply_frame(board, frame)
    with pytest.raises(TypeError):
        boardcache.apply_frame(None, {})
