/* Boards, read policies, host inputs, review rows and the index. */
#include "support.h"

static void a_quiet_read_lends_the_same_bytes(void) {
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_INDEX);
    boardcache_board *first = board_of(cache, BOARDCACHE_FRESH);
    long files_read = count_of(cache, "\"files_read\"");
    boardcache_board *second = board_of(cache, BOARDCACHE_FRESH);
    CHECK(boardcache_board_json(first).data == boardcache_board_json(second).data);
    CHECK(boardcache_board_is_same_snapshot(first, second) && boardcache_board_is_fresh(second));
    CHECK(count_of(cache, "\"files_read\"") == files_read && count_of(cache, "\"boards_joined\"") == 1);
    CHECK(boardcache_board_etag(first).len == boardcache_board_tag(first).len + 2);
    boardcache_board_free(first);
    boardcache_board_free(second);
    boardcache_free(cache);
}

static void each_consistency_keeps_its_promise(void) {
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_WATCH | BOARDCACHE_NO_INDEX);
    boardcache_board *before = board_of(cache, BOARDCACHE_FRESH);
    RETITLE("Unannounced");
    CHECK(!shows(cache, BOARDCACHE_FRESH, "Unannounced") && shows(cache, BOARDCACHE_VERIFIED, "Unannounced"));
    RETITLE("Told");
    OK(boardcache_invalidate(cache, BOARDCACHE_SCOPE_FULL, NULL));
    boardcache_board *stale = board_of(cache, BOARDCACHE_STALE_OK), *after = board_of(cache, BOARDCACHE_FRESH);
    CHECK(!boardcache_board_is_fresh(stale) && boardcache_board_is_refreshing(stale) && !boardcache_board_error(stale));
    CHECK(has(boardcache_board_json(stale), "Unannounced") && has(boardcache_board_json(after), "Told"));

    boardcache_frame *frame;
    OK(boardcache_board_frame_since(after, before, &frame, NULL));
    CHECK(!boardcache_frame_is_full(frame) && same(boardcache_frame_from(frame), boardcache_board_tag(before)));
    boardcache_frame_free(frame);
    OK(boardcache_board_frame_since(after, NULL, &frame, NULL));
    CHECK(boardcache_frame_is_full(frame) && boardcache_frame_from(frame).len == 0);
    boardcache_frame_free(frame);
    OK(boardcache_board_frame_since(after, after, &frame, NULL));
    CHECK(!frame);
    boardcache_board_free(before);
    boardcache_board_free(stale);
    boardcache_board_free(after);
    boardcache_free(cache);
}

static void a_stale_board_says_why(void) {
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_INDEX);
    boardcache_board *board = board_of(cache, BOARDCACHE_FRESH);
    boardcache_board_free(board);
    put("spexcode.json", "{");
    FAILS(boardcache_get_board(cache, NULL, &board, &error), BOARDCACHE_CONFIG, "spexcode.json");
    board = board_of(cache, BOARDCACHE_STALE_OK);
    CHECK(boardcache_error_status(boardcache_board_error(board)) == BOARDCACHE_CONFIG);
    CHECK(!unlink("spexcode.json"));
    boardcache_board_free(board);
    boardcache_free(cache);
}

static void a_fence_times_out_is_cancelled_or_is_met(void) {
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_INDEX);
    boardcache_read_options fence = {sizeof fence, BOARDCACHE_FRESH, 4, 20};
    boardcache_board *board;
    FAILS(boardcache_get_board(cache, &fence, &board, &error), BOARDCACHE_TIMEOUT, "");

    boardcache_read *cancelled, *met, *orphan;
    int fd;
    fence.timeout_ms = BOARDCACHE_FOREVER;
    OK(boardcache_begin_read(cache, &fence, &cancelled, NULL));
    OK(boardcache_begin_read(cache, &fence, &met, NULL));
    OK(boardcache_read_fd(met, &fd, NULL));
    boardcache_read_cancel(cancelled);
    FAILS(boardcache_read_finish(cancelled, &board, &error), BOARDCACHE_CANCELLED, "cancelled");
    CHECK(!boardcache_read_is_ready(met) && !readable(fd, 0));

    const char *forge = "{\"forge\":{\"revision\":4}} and more";
    OK(boardcache_set_host_inputs(cache, forge, strlen(forge) - strlen(" and more"), NULL));
    CHECK(readable(fd, PATIENCE_MS) && boardcache_read_is_ready(met));
    OK(boardcache_read_finish(met, &board, NULL));
    CHECK(boardcache_board_forge_revision(board) == 4);
    boardcache_board_free(board);

    fence.forge_revision = 5;
    OK(boardcache_begin_read(cache, &fence, &orphan, NULL));
    boardcache_free(cache);
    FAILS(boardcache_read_finish(orphan, &board, &error), BOARDCACHE_CLOSED, "closed");
    OK(boardcache_read_fd(orphan, &fd, NULL));
    CHECK(readable(fd, 0));
    boardcache_read_free(cancelled);
    boardcache_read_free(met);
    boardcache_read_free(orphan);
}

static void a_board_outlives_its_cache_with_rows_and_diagnostics(void) {
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_INDEX);
    boardcache_board *original = board_of(cache, BOARDCACHE_FRESH), *board = boardcache_board_clone(original);
    boardcache_board_free(original);
    boardcache_free(cache);
    boardcache_text *text;
    CHECK(has(boardcache_board_json(board), "Café"));
    CHECK(!boardcache_board_review(board, &text, NULL) && took(text, "\"evalNodes\":[{\"id\":\"cart\""));
    CHECK(!boardcache_board_node_review(board, "cart", &text, NULL) && took(text, "adds an item"));
    CHECK(!boardcache_board_node_review(board, "no such node", &text, NULL) && !text);
    CHECK(!boardcache_board_issues(board, &text, NULL) && took(text, "Login is slow"));
    CHECK(!boardcache_board_diagnostics(board, &text, NULL) && took(text, "evals.ndjson\",\"line\":2"));
    CHECK(!boardcache_board_diagnostics(board, &text, NULL) && !took(text, "gone"));
    CHECK(!boardcache_board_all_diagnostics(board, &text, NULL) && took(text, "gone"));
    boardcache_board_free(board);
}

static void the_index_is_written_where_asked(void) {
    boardcache_cache *cache = open_with((boardcache_options){.index_path = "../\xff.db", .flags = BOARDCACHE_READ_ONLY});
    boardcache_text *text;
    CHECK(!boardcache_index(cache, BOARDCACHE_ACTION_STATUS, &text, NULL) && took(text, "\"absent\""));
    FAILS(boardcache_index(cache, BOARDCACHE_ACTION_UPDATE, &text, &error), BOARDCACHE_INDEX, "read-only");
    boardcache_free(cache);
    cache = open_with((boardcache_options){.index_path = "../\xff.db"});
    CHECK(!boardcache_index(cache, BOARDCACHE_ACTION_UPDATE, &text, NULL) && took(text, "\"state\":\"ready\""));
    CHECK(!boardcache_index(cache, BOARDCACHE_ACTION_REBUILD, &text, NULL) && took(text, "\"state\":\"ready\""));
    CHECK(!boardcache_index(cache, BOARDCACHE_ACTION_INTEGRITY_CHECK, &text, NULL) && took(text, "\"problems\":[]"));
    CHECK(!access("../\xff.db", F_OK));
    boardcache_free(cache);
}

static void a_triggered_cancel_ends_the_work_of_its_own_handle_alone(void) {
    boardcache_options options = {.flags = BOARDCACHE_NO_INDEX, .json = "{\"share\": false}"};
    boardcache_cache *cache = open_with(options);
    boardcache_cancel *cancel = boardcache_cancel_new();
    boardcache_board *board = board_of(cache, BOARDCACHE_FRESH), *cancelled = boardcache_board_with_cancel(board, cancel);
    boardcache_text *text;
    CHECK(cancelled && !boardcache_board_with_cancel(board, NULL));
    boardcache_cancel_trigger(cancel);
    boardcache_cancel_free(cancel);
    FAILS(boardcache_board_review(cancelled, &text, &error), BOARDCACHE_CANCELLED, "cancelled");
    FAILS(boardcache_board_all_diagnostics(cancelled, &text, &error), BOARDCACHE_CANCELLED, "cancelled");
    CHECK(count_of(cache, "\"review_nodes\"") == 0);
    OK(boardcache_board_all_diagnostics(board, &text, NULL));
    CHECK(took(text, "\"code\":\"selector-dead\""));
    boardcache_board_free(cancelled);
    boardcache_board_free(board);
    boardcache_free(cache);
}

static void a_board_gives_texts_versions_a_timeline_and_the_layout(void) {
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_INDEX);
    boardcache_board *board = board_of(cache, BOARDCACHE_FRESH);
    boardcache_text *text;
    OK(boardcache_board_eval_timeline(board, "cart", &text, NULL));
    CHECK(took(text, "\"hasEvalFile\":true"));
    OK(boardcache_board_spec_versions(board, "cart", &text, NULL));
    CHECK(took(text, "\"additions\":6,\"deletions\":0,\"files\":2"));
    OK(boardcache_board_spec_content(board, "cart", &text, NULL));
    CHECK(took(text, "\"parts\":null"));
    OK(boardcache_board_specs(board, &text, NULL));
    CHECK(took(text, "\"driftFiles\""));
    OK(boardcache_board_spec_texts(board, &text, NULL));
    CHECK(took(text, "\"title\":\"Cart\""));
    OK(boardcache_board_layout(board, &text, NULL));
    CHECK(took(text, "\"mainBranch\":\"main\""));
    OK(boardcache_board_spec_content(board, "nothing", &text, NULL));
    CHECK(!text);
    OK(boardcache_session_evals(cache, "nobody", NULL, &text, NULL));
    CHECK(!text);
    REFUSED(boardcache_session_evals(cache, NULL, NULL, &text, &error), "id");
    boardcache_board_free(board);
    boardcache_free(cache);
}

static void a_subscriber_resumes_under_the_version_that_the_options_name(void) {
    boardcache_options options = {.flags = BOARDCACHE_NO_INDEX, .json = "{\"spexcode\": \"0.7\"}"};
    boardcache_cache *cache = open_with(options);
    boardcache_board *held = board_of(cache, BOARDCACHE_FRESH);
    CHECK(has(boardcache_board_spexcode(held), "0.7") && !has(boardcache_board_json(held), "relatedDriftFiles"));
    char tag[41] = "";
    CHECK(boardcache_board_tag(held).len == 40);
    memcpy(tag, boardcache_board_tag(held).data, 40);
    RETITLE("While away");

    const char *tags[] = {tag, "forgotten", NULL};
    for (int place = 0; place < 3; place++) {
        boardcache_subscription *subscription;
        boardcache_frame *frame;
        OK(boardcache_resume_deltas(cache, tags[place], &subscription, NULL));
        OK(boardcache_subscription_next(subscription, PATIENCE_MS, &frame, NULL));
        CHECK(boardcache_frame_is_full(frame) == (place > 0) && has(boardcache_frame_json(frame), "While away"));
        boardcache_frame_free(frame);
        boardcache_subscription_free(subscription);
    }
    boardcache_board_free(held);
    boardcache_free(cache);
}

int main(void) {
    RUN(a_board_gives_texts_versions_a_timeline_and_the_layout);
    RUN(a_triggered_cancel_ends_the_work_of_its_own_handle_alone);
    RUN(a_quiet_read_lends_the_same_bytes);
    RUN(each_consistency_keeps_its_promise);
    RUN(a_stale_board_says_why);
    RUN(a_fence_times_out_is_cancelled_or_is_met);
    RUN(a_board_outlives_its_cache_with_rows_and_diagnostics);
    RUN(the_index_is_written_where_asked);
    RUN(a_subscriber_resumes_under_the_version_that_the_options_name);
}
