/* The board of a revision, explanations and checks. */
#include "support.h"

static void a_revision_has_its_own_board_and_explanations(void) {
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_INDEX);
    RETITLE("Not committed");
    boardcache_revision revision = {sizeof revision, 0, "HEAD~1", NULL};
    boardcache_board *board;
    OK(boardcache_board_at(cache, &revision, NULL, &board, NULL));
    CHECK(has(boardcache_board_json(board), "Search") && shows(cache, BOARDCACHE_FRESH, "Not committed"));
    boardcache_text *text;
    OK(boardcache_board_why(board, "cart", &text, NULL));
    CHECK(took(text, "\"subject\":\"Open the shop\""));
    OK(boardcache_board_why(board, "crat", &text, NULL));
    CHECK(!text);
    boardcache_board_free(board);
    revision.rev = "nowhere";
    REFUSED(boardcache_board_at(cache, &revision, NULL, &board, &error), "nowhere");
    revision.staged = 1;
    REFUSED(boardcache_board_at(cache, &revision, NULL, &board, &error), "not both");
    boardcache_free(cache);
}

static void staged_drift_is_found_unless_the_message_acknowledges_it(void) {
    put("src/cart.js", "export function add(cart, item) { return [...cart, item] }\nexport const most = 9\n");
    CHECK(!system("git add src"));
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_INDEX);
    boardcache_revision staged = {sizeof staged, 1, NULL, NULL};
    boardcache_text *text;
    OK(boardcache_check(cache, NULL, &staged, NULL, &text, NULL));
    CHECK(took(text, "\"node\":\"cart\",\"kind\":\"drift\""));
    staged.message = "Add a limit\n\nSpec-OK: cart\n";
    OK(boardcache_check(cache, "main", &staged, NULL, &text, NULL));
    CHECK(took(text, "\"findings\":[]"));
    boardcache_cancel *cancel = boardcache_cancel_new();
    boardcache_cancel_trigger(cancel);
    FAILS(boardcache_check(cache, NULL, NULL, cancel, &text, &error), BOARDCACHE_CANCELLED, "cancelled");
    boardcache_cancel_free(cancel);
    boardcache_free(cache);
}

static void the_lint_and_the_owners_take_their_requests_as_json(void) {
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_INDEX);
    boardcache_text *text;
    OK(boardcache_lint(cache, NULL, NULL, &text, NULL));
    CHECK(took(text, "\"level\":\"error\",\"rule\":\"integrity\",\"spec\":\"login\""));
    OK(boardcache_owners(cache, "{\"paths\": [\"src/cart.js:1\"]}", NULL, &text, NULL));
    CHECK(took(text, "\"governors\":[{\"node\":\"cart\""));
    OK(boardcache_check_with(cache, "{\"staged\": true, \"failOn\": [\"drift\"]}", NULL, &text, NULL));
    CHECK(took(text, "\"passed\":false"));
    REFUSED(boardcache_lint(cache, "{\"evlas\": true}", NULL, &text, &error), "evlas");
    boardcache_free(cache);
}

int main(void) {
    RUN(a_revision_has_its_own_board_and_explanations);
    RUN(staged_drift_is_found_unless_the_message_acknowledges_it);
    RUN(the_lint_and_the_owners_take_their_requests_as_json);
}
