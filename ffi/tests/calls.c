/* The driver for tests/calls/run. It ends the process without freeing anything. */
#include "support.h"

static boardcache_error *error;

static void must(boardcache_status status) {
    if (status == BOARDCACHE_OK) return;
    puts(boardcache_status_name(status));
    exit(0);
}

static void print(boardcache_str json) { printf("%.*s\n", (int)json.len, json.data); }

int main(int count, char **words) {
    const char *state = words[1], *call = words[2], *argument = count > 3 ? words[3] : NULL;
    boardcache_cache *cache;
    boardcache_board *board = NULL;
    boardcache_cancel *cancel = boardcache_cancel_new();
    must(boardcache_open(strcmp(state, "missing") ? "." : "missing", NULL, &cache, &error));
    boardcache_get_board(cache, NULL, &board, NULL);
    board = boardcache_board_with_cancel(board, cancel);
    if (!strcmp(state, "closed")) boardcache_close(cache);
    if (!strcmp(state, "cancelled")) boardcache_cancel_trigger(cancel);

    boardcache_text *text = NULL;
    boardcache_frame *frame = NULL;
    boardcache_subscription *subscription;
    char request[200];
#define CALL(name) else if (!strcmp(call, #name))
#define BY_ID(name) CALL(name) must(boardcache_board_##name(board, argument, &text, &error));
#define WHOLE(name) CALL(name) must(boardcache_board_##name(board, &text, &error));
    if (!strcmp(call, "get_board")) {
        must(boardcache_get_board(cache, NULL, &board, &error));
        print(boardcache_board_json(board));
        return 0;
    }
    BY_ID(node) BY_ID(why) BY_ID(node_review) BY_ID(eval_timeline) BY_ID(spec_versions) BY_ID(spec_content)
    WHOLE(review) WHOLE(review_tag) WHOLE(diagnostics_tag) WHOLE(all_diagnostics)
    CALL(full_frame) must(boardcache_board_frame_since(board, NULL, &frame, &error));
    CALL(session_evals) must(boardcache_session_evals(cache, argument, cancel, &text, &error));
    CALL(check) must(boardcache_check(cache, argument, NULL, cancel, &text, &error));
    CALL(lint) must(boardcache_lint(cache, NULL, cancel, &text, &error));
    CALL(invalidate) {
        boardcache_scope other = strcmp(argument, "sessions") ? 99 : BOARDCACHE_SCOPE_SESSIONS;
        must(boardcache_invalidate(cache, strcmp(argument, "full") ? other : BOARDCACHE_SCOPE_FULL, &error));
    }
    CALL(commit_at) {
        bool staged = argument && !strcmp(argument, "staged");
        boardcache_revision revision = {sizeof revision, staged, staged ? NULL : argument, NULL};
        must(boardcache_board_at(cache, &revision, cancel, &board, &error));
        must(boardcache_board_commit(board, &text, &error));
    }
    CALL(owners) {
        snprintf(request, sizeof request, "{\"paths\": [\"%s\"]}", argument);
        must(boardcache_owners(cache, request, cancel, &text, &error));
    }
    CALL(first_frame) {
        must(boardcache_resume_deltas(cache, argument, &subscription, &error));
        REFUSED(boardcache_subscription_next_notice(subscription, 0, &text, &error), "gives frames");
        must(boardcache_subscription_next(subscription, PATIENCE_MS, &frame, &error));
    }
    CALL(first_notice) {
        int fd;
        snprintf(request, sizeof request, "{\"%s\": true}", argument ? argument : "");
        must(boardcache_subscribe_notices(cache, argument ? request : NULL, &subscription, &error));
        OK(boardcache_subscription_fd(subscription, &fd, NULL));
        CHECK(readable(fd, PATIENCE_MS));
        must(boardcache_subscription_next_notice(subscription, 0, &text, &error));
    }
    else CHECK(!"there is such a call");

    bool is_hexadecimal = strstr(call, "_tag") || !strcmp(call, "commit_at");
    if (frame) print(boardcache_frame_json(frame));
    else if (text) printf(is_hexadecimal ? "\"%s\"\n" : "%s\n", boardcache_text_data(text));
    else puts("null");
}
