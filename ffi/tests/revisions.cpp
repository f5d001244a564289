// The board of a revision, explanations and checks, through boardcache.hpp.
#include "support.h"

#include <boardcache.hpp>

static bool says(const boardcache::owned<boardcache_text> &text, std::string_view part) {
    return boardcache::view(text).find(part) != std::string_view::npos;
}

template <class Work> static bool throws(Work work, boardcache_status status, const char *word) {
    try {
        work();
        return false;
    } catch (const boardcache::error &failure) {
        return failure.status == status && strstr(failure.what(), word);
    }
}

static void a_revision_has_its_own_board_and_explanations() {
    auto cache = boardcache::open(".");
    RETITLE("Not committed");
    auto head = boardcache::board_at(cache.get());
    auto earlier = boardcache::board_at(cache.get(), boardcache::commit("HEAD~1"));
    CHECK(has(boardcache_board_json(head.get()), "Search"));
    CHECK(!same(boardcache_board_json(head.get()), boardcache_board_json(earlier.get())));
    CHECK(says(boardcache::why(earlier.get(), "cart"), R"("subject":"Open the shop")"));
    CHECK(!boardcache::why(head.get(), "crat") && says(boardcache::node(head.get(), "cart"), R"("id":"cart")"));
    CHECK(says(boardcache::next_notice(boardcache::subscribe_notices(cache.get()).get()), R"("error":null)"));
    CHECK(throws([&] { boardcache::board_at(cache.get(), boardcache::commit("nowhere")); }, BOARDCACHE_INVALID_ARGUMENT,
                 "nowhere"));
}

static void staged_drift_is_found_unless_the_message_acknowledges_it() {
    put("src/cart.js", "export function add(cart, item) { return [...cart, item] }\nexport const most = 9\n");
    CHECK(!system("git add src"));
    auto cache = boardcache::open(".");
    CHECK(says(boardcache::check(cache.get(), boardcache::staged()), R"("node":"cart","kind":"drift")"));
    CHECK(says(boardcache::check_with(cache.get(), R"({"staged": true, "failOn": ["warn"]})"), R"("passed":false)"));
    CHECK(says(boardcache::lint(cache.get(), R"({"staged": true})"), R"("rule":"drift","spec":"cart")"));
    CHECK(says(boardcache::owners(cache.get(), R"({"paths": ["src/cart.js"]})"), R"("governors":[{"node":"cart")"));
    auto acknowledged = boardcache::staged("Add a limit\n\nSpec-OK: cart\n");
    CHECK(says(boardcache::check(cache.get(), acknowledged, "main"), R"("findings":[])"));
    CHECK(throws([&] { boardcache::check(cache.get(), acknowledged, "nowhere"); }, BOARDCACHE_INVALID_ARGUMENT, "nowhere"));
}

static void a_cancelled_call_throws() {
    auto cache = boardcache::open(".");
    boardcache::owned<boardcache_cancel> cancel(boardcache_cancel_new());
    boardcache_cancel_trigger(cancel.get());
    auto head = boardcache::commit();
    CHECK(throws([&] { boardcache::board_at(cache.get(), head, cancel.get()); }, BOARDCACHE_CANCELLED, "cancelled"));
    CHECK(throws([&] { boardcache::check(cache.get(), head, nullptr, cancel.get()); }, BOARDCACHE_CANCELLED, "cancelled"));
}

template <class Text, class = void> constexpr bool can_view = false;
template <class Text> constexpr bool can_view<Text, decltype(void(boardcache::view(std::declval<Text>())))> = true;
static_assert(can_view<boardcache::owned<boardcache_text> &> && !can_view<boardcache::owned<boardcache_text>>);

static void the_three_main_calls_are_wrapped() {
    auto cache = boardcache::open(".");
    auto board = boardcache::get_board(cache.get());
    CHECK(boardcache::string(boardcache::why(board.get(), "cart")).find("Open the shop") != std::string::npos);
    auto frames = boardcache::subscribe_deltas(cache.get());
    auto first = boardcache::next(frames.get());
    CHECK(boardcache::view(boardcache_frame_event(first.get())) == "graph-full" && !boardcache::next(frames.get(), 0));
    RETITLE("Wrapped");
    boardcache::invalidate(cache.get());
    CHECK(has(boardcache_board_json(boardcache::get_board(cache.get()).get()), "Wrapped"));
    std::string tag(boardcache::view(boardcache_frame_to(first.get())));
    auto patch = boardcache::next(boardcache::subscribe_deltas(cache.get(), tag.c_str()).get());
    CHECK(boardcache::view(boardcache_frame_event(patch.get())) == "graph-delta");
    boardcache_close(cache.get());
    CHECK(throws([&] { boardcache::next(frames.get()); }, BOARDCACHE_CLOSED, "closed"));
}

int main() {
    RUN(the_three_main_calls_are_wrapped);
    RUN(a_revision_has_its_own_board_and_explanations);
    RUN(staged_drift_is_found_unless_the_message_acknowledges_it);
    RUN(a_cancelled_call_throws);
}
