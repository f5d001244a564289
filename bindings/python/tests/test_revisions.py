import subprocess
from pathlib import Path

import pytest

import boardcache


def test_a_revision_has_its_own_board_which_explains_its_nodes(cache: boardcache.Cache) -> None:
    assert cache.board_at().json == cache.get_board().json != cache.board_at("HEAD~").json
    commit = cache.board_at("HEAD~").why("cart")["versionCommit"]
    assert commit and commit["subject"] == "Open the shop"
    with pytest.raises(boardcache.InvalidArgumentError, match='did you mean "cart"'):
        cache.get_board().why("crat")
    with pytest.raises(boardcache.InvalidArgumentError, match="nowhere"):
        cache.board_at("nowhere")


def test_a_check_finds_what_the_staged_changes_make_worse(root: Path, cache: boardcache.Cache) -> None:
    (root / "src/cart.js").write_text("export function add() {}\n")
    subprocess.run(["git", "add", "src"], cwd=root, check=True)
    assert [finding["kind"] for finding in cache.check(staged=True)["findings"]] == ["drift", "stale"]
    acknowledged = cache.check("main", staged=True, message="Add nothing\n\nSpec-OK: cart\n")
    assert [finding["kind"] for finding in acknowledged["findings"]] == ["stale"]
    assert cache.board_at(staged=True).why("cart")["drift"][0]["commits"][0]["staged"]
    assert cache.check()["findings"] == []
