// boardcache.hpp keeps exceptions out of the library.
#include "support.h"

#include <boardcache.hpp>
#include <future>

static void a_provider_that_throws_fails_the_read() {
    boardcache::callbacks hooks;
    hooks.log = [](auto, auto) { throw 7; };
    hooks.provider = [](auto) -> std::string { throw std::runtime_error("no terminal"); };
    auto cache = boardcache::open(".", {}, hooks);
    try {
        boardcache::make<boardcache_board>(boardcache_get_board, cache.get(), nullptr);
        CHECK(false);
    } catch (const boardcache::error &failure) {
        CHECK(failure.status == BOARDCACHE_HOST && strstr(failure.what(), "no terminal"));
    }
}

static void a_provider_that_returns_is_heard() {
    boardcache::callbacks hooks;
    hooks.provider = [](auto) { return ROWS; };
    CHECK(shows(boardcache::open(".", {}, hooks).get(), BOARDCACHE_FRESH, "from the host"));
}

static void a_frame_callback_that_throws_hands_the_exception_over() {
    auto cache = boardcache::open(".");
    std::promise<void> thrown;
    auto deltas = boardcache::subscribe(
        cache.get(), [](auto) { throw 7; }, [&](auto exception) { thrown.set_exception(exception); });
    try {
        thrown.get_future().get();
        CHECK(false);
    } catch (int number) {
        CHECK(number == 7 && shows(cache.get(), BOARDCACHE_FRESH, "Cart"));
    }
}

int main() {
    RUN(a_provider_that_throws_fails_the_read);
    RUN(a_provider_that_returns_is_heard);
    RUN(a_frame_callback_that_throws_hands_the_exception_over);
}
