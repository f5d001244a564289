/* The benchmark's driver for the C interface: c ROOT. It answers each command with microseconds and the stats. */
#define _GNU_SOURCE
#include <boardcache.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static boardcache_cache *cache;
static boardcache_board *board;
static boardcache_subscription *frames, *notices;
static boardcache_error *error;

static void must(boardcache_status status) {
    if (status == BOARDCACHE_OK) return;
    fprintf(stderr, "%s\n", boardcache_error_message(error));
    exit(1);
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void get_board(const boardcache_cache *source) {
    boardcache_board *earlier = board;
    must(boardcache_get_board(source, NULL, &board, &error));
    boardcache_board_free(earlier);
}

static boardcache_str read_board(void) {
    get_board(cache);
    return boardcache_board_json(board);
}

static boardcache_cache *open_cache(const char *root, int watch, int index) {
    boardcache_options options = {.struct_size = sizeof options,
                                  .flags = (watch ? 0 : BOARDCACHE_NO_WATCH) | (index ? 0 : BOARDCACHE_NO_INDEX),
                                  .json = "{\"timeoutMs\":1e15,\"buildTimeoutMs\":1e15}"};
    boardcache_cache *opened;
    must(boardcache_open(root, &options, &opened, &error));
    return opened;
}

static void read_many_caches(const char *root, long count) {
    boardcache_cache **caches = calloc(count, sizeof *caches);
    for (long at = 0; at < count; at++) caches[at] = open_cache(root, 1, 1);
    for (long at = 0; at < count; at++) {
        get_board(caches[at]);
        boardcache_board_json(board);
    }
    for (long at = 0; at < count; at++) boardcache_free(caches[at]);
    free(caches);
}

static int is_at_work(boardcache_str json) {
    const char *loading = "\"phase\":\"loading\"", *updating = "\"phase\":\"updating\"";
    return memmem(json.data, json.len, loading, strlen(loading)) || memmem(json.data, json.len, updating, strlen(updating));
}

/* Waits until no eval summary is being computed, and drops the frames that have come. */
static void settle(void) {
    const struct timespec pause = {.tv_nsec = 1000000};
    while (is_at_work(read_board()) && frames) nanosleep(&pause, NULL);
    boardcache_frame *frame = NULL;
    while (frames && boardcache_subscription_next(frames, 0, &frame, NULL) == BOARDCACHE_OK && frame) {
        boardcache_frame_free(frame);
    }
}

static void leave(void) {
    boardcache_subscription_free(frames);
    frames = NULL;
}

static void close_cache(void) {
    leave();
    boardcache_subscription_free(notices);
    notices = NULL;
    boardcache_board_free(board);
    boardcache_free(cache);
    board = NULL;
    cache = NULL;
}

/* Returns how many times the work was done. */
static long perform(const char *root, const char *command) {
    int watch, index;
    long times = 1;
    char from[2048], to[2048];
    boardcache_revision revision = {.struct_size = sizeof revision};
    boardcache_text *rows = NULL;
    if (sscanf(command, "open %d %d", &watch, &index) == 2) {
        close_cache();
        cache = open_cache(root, watch, index);
        read_board();
    } else if (!strcmp(command, "read") || sscanf(command, "quiet %ld", &times) == 1) {
        for (long done = 0; done < times; done++) read_board();
    } else if (!strcmp(command, "check")) {
        must(boardcache_invalidate(cache, BOARDCACHE_SCOPE_FULL, &error));
        read_board();
    } else if (!strncmp(command, "review ", 7)) {
        must(boardcache_board_node_review(board, command + 7, &rows, &error));
    } else if (!strcmp(command, "reviews")) {
        must(boardcache_board_review(board, &rows, &error));
    } else if (!strcmp(command, "follow")) {
        must(boardcache_subscribe_deltas(cache, &frames, &error));
    } else if (!strcmp(command, "settle")) {
        settle();
    } else if (!strcmp(command, "leave")) {
        leave();
    } else if (sscanf(command, "apply %2047s %2047s", from, to) == 2 && !rename(from, to)) {
        get_board(cache);
    } else if (!strncmp(command, "rev ", 4)) {
        boardcache_board *past;
        revision.rev = command + 4;
        must(boardcache_board_at(cache, &revision, NULL, &past, &error));
        boardcache_board_json(past);
        boardcache_board_free(past);
    } else if (!strcmp(command, "gate")) {
        revision.staged = 1;
        must(boardcache_check(cache, NULL, &revision, NULL, &rows, &error));
    } else if (!strncmp(command, "lint ", 5)) {
        must(boardcache_lint(cache, strcmp(command + 5, "evals") ? "{}" : "{\"evals\": true}", NULL, &rows, &error));
    } else if (!strncmp(command, "owners ", 7)) {
        /* The benchmark picks only paths that need no escapes. */
        snprintf(from, sizeof from, "{\"paths\": [\"%.2000s\"]}", command + 7);
        must(boardcache_owners(cache, from, NULL, &rows, &error));
    } else if (!strncmp(command, "node ", 5)) {
        must(boardcache_board_node(board, command + 5, &rows, &error));
    } else if (!strcmp(command, "listen")) {
        must(boardcache_subscribe_notices(cache, "{\"review\": true}", &notices, &error));
        must(boardcache_subscription_next_notice(notices, BOARDCACHE_FOREVER, &rows, &error));
    } else if (sscanf(command, "notice %2047s %2047s", from, to) == 2 && !rename(from, to)) {
        must(boardcache_subscription_next_notice(notices, BOARDCACHE_FOREVER, &rows, &error));
    } else if (!strncmp(command, "why ", 4)) {
        must(boardcache_board_why(board, command + 4, &rows, &error));
    } else if (!strncmp(command, "evals ", 6)) {
        must(boardcache_session_evals(cache, command + 6, NULL, &rows, &error));
    } else if (sscanf(command, "caches %ld", &times) == 1) {
        read_many_caches(root, times);
    } else if (!strcmp(command, "close")) {
        close_cache();
    } else {
        fprintf(stderr, "unknown command: %s\n", command);
        exit(2);
    }
    boardcache_text_free(rows);
    return times;
}

int main(int argc, char **argv) {
    char command[4096];
    while (argc == 2 && fgets(command, sizeof command, stdin)) {
        command[strcspn(command, "\n")] = 0;
        if (!strcmp(command, "idle")) {
            puts("0 {}");
        } else {
            double start = microseconds();
            long times = perform(argv[1], command);
            double took = (microseconds() - start) / times;
            boardcache_text *stats = NULL;
            if (cache) must(boardcache_stats(cache, &stats, &error));
            printf("%.3f %s\n", took, stats ? boardcache_text_data(stats) : "{}");
            boardcache_text_free(stats);
        }
        fflush(stdout);
    }
    close_cache();
    return argc == 2 ? 0 : 2;
}
