import subprocess
from pathlib import Path

import pytest

import boardcache


def test_a_revision_has_its_own_board_which_explains_its_nodes(cache: boardcache.Cache) -> None:
    assert cache.board_at().json == cache.get_board().json != cache.board_at("HEAD~").json
    commit = cache.board_at("HEAD~").why("cart")["versionCommit"]
    assert commit and commit["subject"] == "Open the shop"
    assert cache.get_board().why("crat") is None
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
    assert acknowledged["passed"]
    assert not cache.check(staged=True, fail_on=["drift"])["passed"]


def test_the_lint_and_the_owners_follow_the_disk(root: Path, cache: boardcache.Cache) -> None:
    owners = cache.owners("src/cart.js:1")["paths"][0]
    assert [node["node"] for node in owners["governors"]] == ["cart"]
    assert [scenario["scenario"] for scenario in owners["scenarios"]][:1] == ["adds an item"]

    def missing(**choices):
        return [it["spec"] for it in cache.lint(**choices)["findings"] if "no such file" in it["msg"]]

    assert missing() == []
    (root / "src/cart.js").unlink()
    assert "cart" in missing()
    assert missing(rev="HEAD") == []
    with pytest.raises(boardcache.InvalidArgumentError, match="evals"):
        cache.lint(changed=True)
