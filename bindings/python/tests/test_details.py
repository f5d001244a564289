import asyncio
import threading

import pytest

import boardcache


def test_a_board_keeps_the_texts_of_its_own_state(cache, root):
    before = cache.get_board()
    (root / ".spec/shop/cart/spec.md").write_text("---\ntitle: Cart\n---\n## raw source\nHold items.\n")
    after = cache.get_board()
    assert before.spec_content("cart") == {"body": "", "parts": None}
    assert after.spec_content("cart")["parts"] == {"rawSource": "Hold items.", "expandedSpec": ""}
    assert after.spec_content("nothing") is None
    assert after.specs()[1]["body"] == after.spec_texts()[1]["body"] == "## raw source\nHold items."


def test_a_node_has_versions_and_a_timeline_and_a_project_a_layout(cache, root):
    board = cache.get_board()
    [version] = board.spec_versions("cart")
    assert (version["reason"], version["additions"], version["files"]) == ("Open the shop", 6, 2)
    assert board.eval_timeline("cart")["readings"] == board.node_review("cart")["readings"]
    assert board.layout()["main"] == str(root.resolve())


def test_an_unknown_session_has_no_evals_and_a_closed_cache_refuses(cache):
    assert cache.session_evals("nobody") is None
    cache.close()
    with pytest.raises(boardcache.ClosedError):
        cache.session_evals("nobody")


def test_a_notice_wakes_asyncio_for_a_change_that_no_frame_shows(cache, root):
    async def follow():
        async with cache.subscribe_notices(review=True) as notices:
            first = await notices.__anext__()
            (root / "next").write_text("---\nconcern: Login is slower\nnodes: login\n---\n")
            (root / "next").rename(root / ".spec/.issues/slow-login.md")
            return first, await notices.__anext__()

    first, second = asyncio.run(follow())
    assert first["review"] != second["review"] == cache.get_board().review_tag()


def test_another_thread_cancels_the_calls_of_one_handle(root):
    cancel = boardcache.Cancel()
    with boardcache.Cache(root) as cache:
        board = cache.get_board().with_cancel(cancel)
        threading.Timer(0.05, cancel.cancel).start()
        with pytest.raises(boardcache.CancelledError):
            while True:
                board.all_diagnostics()
        assert cache.get_board().all_diagnostics()
