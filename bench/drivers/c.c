/* The benchmark's driver for the C interface: c ROOT. It answers each command with microseconds and the stats. */
#define _POSIX_C_SOURCE 200809L
#include <boardcache.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static boardcache_cache *cache;
static boardcache_board *board;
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

static void read_board(void) {
    boardcache_board *earlier = board;
    must(boardcache_get_board(cache, NULL, &board, &error));
    boardcache_board_json(board);
    boardcache_board_free(earlier);
}

static void close_cache(void) {
    boardcache_board_free(board);
    boardcache_free(cache);
    board = NULL;
    cache = NULL;
}

/* Returns how many times the work was done. */
static long perform(const char *root, const char *command) {
    int watch, index;
    long times = 1;
    boardcache_text *rows = NULL;
    if (sscanf(command, "open %d %d", &watch, &index) == 2) {
        boardcache_options options = {.struct_size = sizeof options,
                                      .flags = (watch ? 0 : BOARDCACHE_NO_WATCH) | (index ? 0 : BOARDCACHE_NO_INDEX),
                                      .json = "{\"timeoutMs\":1e15,\"buildTimeoutMs\":1e15}"};
        close_cache();
        must(boardcache_open(root, &options, &cache, &error));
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
