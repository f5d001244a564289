/* Null pointers, bad text, unknown numbers, closed handles and forks. */
#include "support.h"

#include <sys/wait.h>

static void null_handles_are_refused_or_empty(void) {
    boardcache_cache *cache = NULL;
    boardcache_board *board = NULL;
    boardcache_text *text = NULL;
    boardcache_frame *frame = NULL;
    boardcache_read *read = NULL;
    boardcache_subscription *deltas = NULL;
    int fd = -7;
    REFUSED(boardcache_open(NULL, NULL, &cache, &error), "`root` is NULL");
    REFUSED(boardcache_get_board(NULL, NULL, &board, &error), "`cache` is NULL");
    REFUSED(boardcache_begin_read(NULL, NULL, &read, &error), "`cache`");
    REFUSED(boardcache_invalidate(NULL, 0, &error), "`cache`");
    REFUSED(boardcache_set_host_inputs(NULL, "{}", 2, &error), "`cache`");
    REFUSED(boardcache_stats(NULL, &text, &error), "`cache`");
    REFUSED(boardcache_index(NULL, 0, &text, &error), "`cache`");
    REFUSED(boardcache_subscribe_deltas(NULL, &deltas, &error), "`cache`");
    REFUSED(boardcache_subscription_next(NULL, 0, &frame, &error), "`subscription`");
    REFUSED(boardcache_subscription_fd(NULL, &fd, &error), "`subscription`");
    REFUSED(boardcache_read_finish(NULL, &board, &error), "`read`");
    REFUSED(boardcache_read_fd(NULL, &fd, &error), "`read`");
    REFUSED(boardcache_request_answer(NULL, "{}", 2, &error), "`request`");
    REFUSED(boardcache_board_frame_since(NULL, NULL, &frame, &error), "`board`");
    REFUSED(boardcache_board_review(NULL, &text, &error), "`board`");
    REFUSED(boardcache_board_node_review(NULL, "cart", &text, &error), "`board`");
    REFUSED(boardcache_board_issues(NULL, &text, &error), "`board`");
    REFUSED(boardcache_board_diagnostics(NULL, &text, &error), "`board`");
    REFUSED(boardcache_board_all_diagnostics(NULL, &text, &error), "`board`");
    CHECK(!cache && !board && !text && !frame && !read && !deltas && fd == -7);

    boardcache_str empty[] = {boardcache_board_json(NULL),  boardcache_board_tag(NULL),  boardcache_board_etag(NULL),
                              boardcache_frame_event(NULL), boardcache_frame_json(NULL), boardcache_frame_from(NULL),
                              boardcache_frame_to(NULL),    boardcache_request_json(NULL)};
    for (size_t i = 0; i < sizeof empty / sizeof *empty; i++) CHECK(empty[i].data && empty[i].len == 0);
    CHECK(!boardcache_board_clone(NULL) && !boardcache_frame_clone(NULL) && !boardcache_board_error(NULL));
    CHECK(!boardcache_board_is_fresh(NULL) && !boardcache_board_is_same_snapshot(NULL, NULL));
    CHECK(!*boardcache_error_message(NULL) && !*boardcache_text_data(NULL) && !boardcache_text_len(NULL));
    boardcache_close(NULL);
    boardcache_free(NULL);
    boardcache_read_cancel(NULL);
    boardcache_read_free(NULL);
    boardcache_request_fail(NULL, NULL);
    boardcache_subscription_close(NULL);
    boardcache_subscription_free(NULL);
    boardcache_board_free(NULL);
    boardcache_frame_free(NULL);
    boardcache_text_free(NULL);
    boardcache_error_free(NULL);
}

static void bad_arguments_are_named(void) {
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_INDEX);
    boardcache_board *board = board_of(cache, BOARDCACHE_FRESH);
    boardcache_subscription *deltas;
    boardcache_text *text;
    REFUSED(boardcache_get_board(cache, NULL, NULL, &error), "`out` is NULL");
    REFUSED(boardcache_subscribe_callback(cache, NULL, NULL, NULL, &deltas, &error), "`on_frame`");
    REFUSED(boardcache_invalidate(cache, 2, &error), "`scope` is 2");
    REFUSED(boardcache_index(cache, -1, &text, &error), "`action` is -1");
    REFUSED(boardcache_get_board(cache, &(boardcache_read_options){24, 3, 0, 0}, &board, &error), "`consistency`");
    REFUSED(boardcache_get_board(cache, &(boardcache_read_options){24, 0, 0, -2}, &board, &error), "`timeout_ms`");
    REFUSED(boardcache_set_host_inputs(cache, NULL, 0, &error), "`json` is NULL");
    REFUSED(boardcache_set_host_inputs(cache, "\"\xc3\"", 3, &error), "not UTF-8");
    REFUSED(boardcache_set_host_inputs(cache, "{}", (size_t)-1, &error), "length");
    REFUSED(boardcache_set_host_inputs(cache, "{\"rows\":7}", 10, &error), "rows");
    REFUSED(boardcache_board_node_review(board, "\xff", &text, &error), "`id` is not UTF-8");
    REFUSED(boardcache_board_node_review(board, NULL, &text, &error), "`id` is NULL");
    CHECK(!strcmp(boardcache_status_name(BOARDCACHE_FORKED), "FORKED") && !strcmp(boardcache_status_name(99), "UNKNOWN"));
    boardcache_board_free(board);
    boardcache_free(cache);

    OK(boardcache_open("/", NULL, &cache, NULL));
    FAILS(boardcache_get_board(cache, NULL, &board, &error), BOARDCACHE_NOT_A_REPOSITORY, "git");
    boardcache_free(cache);
}

static void option_structs_can_grow(void) {
    struct {
        boardcache_options known;
        uint64_t future;
    } newer = {{0}, 0};
    boardcache_cache *cache;
    REFUSED(boardcache_open(".", &newer.known, &cache, &error), "`struct_size` is 0");
    newer.known.struct_size = UINT32_MAX;
    REFUSED(boardcache_open(".", &newer.known, &cache, &error), "`struct_size`");
    newer.known.struct_size = sizeof newer;
    OK(boardcache_open(".", &newer.known, &cache, NULL));
    boardcache_free(cache);
    newer.future = 1;
    REFUSED(boardcache_open(".", &newer.known, &cache, &error), "newer library");
    newer.future = 0;
    newer.known.flags = 8;
    REFUSED(boardcache_open(".", &newer.known, &cache, &error), "0x8");
    newer.known.flags = 0;
    newer.known.json = "{\"wa\\u0000tch\":true}";
    REFUSED(boardcache_open(".", &newer.known, &cache, &error), "expected one of");
}

static void all_calls_fail(boardcache_cache *cache, boardcache_subscription *deltas, int status, const char *word) {
    boardcache_board *board;
    boardcache_frame *frame;
    boardcache_text *text;
    FAILS(boardcache_get_board(cache, NULL, &board, &error), status, word);
    FAILS(boardcache_invalidate(cache, BOARDCACHE_SCOPE_SESSIONS, &error), status, word);
    FAILS(boardcache_set_host_inputs(cache, "{}", 2, &error), status, word);
    FAILS(boardcache_index(cache, BOARDCACHE_ACTION_STATUS, &text, &error), status, word);
    FAILS(boardcache_subscription_next(deltas, BOARDCACHE_FOREVER, &frame, &error), status, word);
    FAILS(boardcache_subscribe_deltas(cache, &deltas, &error), status, word);
}

static void a_closed_cache_says_so(void) {
    boardcache_cache *cache = open_flags(0);
    boardcache_subscription *deltas;
    OK(boardcache_subscribe_deltas(cache, &deltas, NULL));
    boardcache_close(cache);
    boardcache_close(cache);
    all_calls_fail(cache, deltas, BOARDCACHE_CLOSED, "closed");
    boardcache_free(cache);
    boardcache_subscription_free(deltas);
}

static int ignore(void *user_data, const boardcache_frame *frame) { return user_data && frame; }

static void the_child_of_a_fork_is_refused_and_harms_nothing(void) {
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_INDEX);
    boardcache_board *board = board_of(cache, BOARDCACHE_FRESH);
    boardcache_subscription *pulled, *called;
    boardcache_read *read;
    boardcache_text *text;
    int fd, status;
    OK(boardcache_subscribe_deltas(cache, &pulled, NULL));
    OK(boardcache_subscribe_callback(cache, ignore, NULL, NULL, &called, NULL));
    OK(boardcache_begin_read(cache, &(boardcache_read_options){24, 0, 1, BOARDCACHE_FOREVER}, &read, NULL));
    OK(boardcache_subscription_fd(pulled, &fd, NULL));
    CHECK(readable(fd, PATIENCE_MS));
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_MS / 1000);
        all_calls_fail(cache, pulled, BOARDCACHE_FORKED, "fork");
        FAILS(boardcache_read_finish(read, &board, &error), BOARDCACHE_FORKED, "fork");
        FAILS(boardcache_board_review(board, &text, &error), BOARDCACHE_FORKED, "fork");
        CHECK(has(boardcache_board_json(board), "Cart"));
        boardcache_board_free(board);
        boardcache_read_free(read);
        boardcache_subscription_free(pulled);
        boardcache_subscription_free(called);
        boardcache_free(cache);
        /* An exit would have valgrind count what the child has to leak. */
        execlp("true", "true", (char *)NULL);
        abort();
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    RETITLE("After the fork");
    CHECK(readable(fd, 0) && shows(cache, BOARDCACHE_FRESH, "After the fork"));
    boardcache_board_free(board);
    boardcache_read_free(read);
    boardcache_subscription_free(pulled);
    boardcache_subscription_free(called);
    boardcache_free(cache);
}

int main(void) {
    RUN(null_handles_are_refused_or_empty);
    RUN(bad_arguments_are_named);
    RUN(option_structs_can_grow);
    RUN(a_closed_cache_says_so);
    RUN(the_child_of_a_fork_is_refused_and_harms_nothing);
}
