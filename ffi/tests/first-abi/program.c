/* A program written against ABI version 1. Neither it nor the header beside it is ever edited. */
#include "boardcache.h"

#include <stdio.h>
#include <string.h>

#define CHECK(condition)                                                                                               \
    if (!(condition)) return fprintf(stderr, "first ABI, line %d: %s\n", __LINE__, #condition), 1

static void provide(void *user_data, boardcache_request *request) {
    const char *inputs = "{\"forge\":{\"revision\":3}}";
    if (user_data) boardcache_request_answer(request, inputs, strlen(inputs), NULL);
}

static void destroy(void *user_data) { ++*(int *)user_data; }

int main(void) {
    int destructions = 0;
    boardcache_options options = {.struct_size = sizeof options,
                                  .flags = BOARDCACHE_NO_WATCH | BOARDCACHE_NO_INDEX,
                                  .json = "{\"threads\":1}",
                                  .provider = provide,
                                  .user_data = &destructions,
                                  .destroy = destroy};
    boardcache_read_options read = {sizeof read, BOARDCACHE_VERIFIED, 3, BOARDCACHE_FOREVER};
    boardcache_cache *cache;
    boardcache_board *board;
    boardcache_subscription *deltas;
    boardcache_frame *full, *delta;
    boardcache_error *error;

    CHECK(BOARDCACHE_ABI_VERSION == 1 && boardcache_abi_version() >= 1);
    CHECK(boardcache_open(".", &options, &cache, NULL) == BOARDCACHE_OK);
    CHECK(boardcache_get_board(cache, &read, &board, NULL) == BOARDCACHE_OK);
    CHECK(boardcache_board_forge_revision(board) == 3 && !memcmp(boardcache_board_json(board).data, "{\"nodes\"", 8));
    CHECK(boardcache_subscribe_deltas(cache, &deltas, NULL) == BOARDCACHE_OK);
    CHECK(boardcache_subscription_next(deltas, 60000, &full, NULL) == BOARDCACHE_OK && boardcache_frame_is_full(full));
    CHECK(remove(".spec/shop/search/spec.md") == 0);
    CHECK(boardcache_invalidate(cache, BOARDCACHE_SCOPE_FULL, NULL) == BOARDCACHE_OK);
    CHECK(boardcache_subscription_next(deltas, 60000, &delta, NULL) == BOARDCACHE_OK);
    CHECK(boardcache_frame_from(delta).len == boardcache_board_tag(board).len);
    boardcache_close(cache);
    CHECK(boardcache_invalidate(cache, BOARDCACHE_SCOPE_SESSIONS, &error) == BOARDCACHE_CLOSED && destructions == 1);
    CHECK(strstr(boardcache_error_message(error), "closed"));
    boardcache_error_free(error);
    boardcache_frame_free(full);
    boardcache_frame_free(delta);
    boardcache_subscription_free(deltas);
    boardcache_board_free(board);
    boardcache_free(cache);
    puts("ok: a program of the first ABI");
    return 0;
}
