/* What the C tests share. Each program runs in a project from make-project, which is its working folder. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <boardcache.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only a hang lasts this long, even under valgrind. */
#define PATIENCE_MS 60000

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == BOARDCACHE_OK)
/* The call passes `&error`. */
#define FAILS(call, status, word)                                                                                      \
    do {                                                                                                               \
        boardcache_error *error = NULL;                                                                                \
        CHECK((call) == (status));                                                                                     \
        CHECK(boardcache_error_status(error) == (status));                                                             \
        check(strstr(boardcache_error_message(error), word), boardcache_error_message(error), __FILE__, __LINE__);     \
        boardcache_error_free(error);                                                                                  \
    } while (0)
#define REFUSED(call, word) FAILS(call, BOARDCACHE_INVALID_ARGUMENT, word)
#define RUN(test) (alarm(2 * PATIENCE_MS / 1000), test(), printf("ok: %s\n", #test), fflush(stdout))

#define ROWS "{\"rows\":[{\"id\":\"s1\",\"path\":\"/nowhere\",\"label\":\"from the host\"}]}"

static inline void check(bool holds, const char *what, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    exit(1);
}

static inline bool has(boardcache_str text, const char *part) { return memmem(text.data, text.len, part, strlen(part)); }

static inline bool same(boardcache_str a, boardcache_str b) { return a.len == b.len && !memcmp(a.data, b.data, a.len); }

/* Frees the text. */
static inline bool took(boardcache_text *text, const char *part) {
    bool found = strstr(boardcache_text_data(text), part);
    CHECK(strlen(boardcache_text_data(text)) == boardcache_text_len(text));
    boardcache_text_free(text);
    return found;
}

static inline bool readable(int fd, int timeout_ms) {
    struct pollfd waiting = {fd, POLLIN, 0};
    return poll(&waiting, 1, timeout_ms) == 1;
}

static inline void put(const char *path, const char *text) {
    FILE *file = fopen("next", "w");
    CHECK(file && fputs(text, file) >= 0 && !fclose(file) && !rename("next", path));
}

#define RETITLE(title) put(".spec/shop/search/spec.md", "---\ntitle: " title "\n---\n")

static inline boardcache_cache *open_with(boardcache_options options) {
    boardcache_cache *cache;
    options.struct_size = sizeof options;
    OK(boardcache_open(".", &options, &cache, NULL));
    return cache;
}

static inline boardcache_cache *open_flags(uint32_t flags) {
    boardcache_options options;
    memset(&options, 0, sizeof options);
    options.flags = flags;
    return open_with(options);
}

static inline boardcache_board *board_of(boardcache_cache *cache, boardcache_consistency consistency) {
    boardcache_read_options options = {sizeof options, consistency, 0, PATIENCE_MS};
    boardcache_board *board;
    OK(boardcache_get_board(cache, &options, &board, NULL));
    return board;
}

static inline bool shows(boardcache_cache *cache, boardcache_consistency consistency, const char *part) {
    boardcache_board *board = board_of(cache, consistency);
    bool found = has(boardcache_board_json(board), part);
    boardcache_board_free(board);
    return found;
}

static inline long count_of(boardcache_cache *cache, const char *quoted_name) {
    boardcache_text *stats;
    OK(boardcache_stats(cache, &stats, NULL));
    const char *name = strstr(boardcache_text_data(stats), quoted_name);
    CHECK(name);
    long count = atol(name + strlen(quoted_name) + 1);
    boardcache_text_free(stats);
    return count;
}
