/* Prints {board, review} for the conformance cases: dump ROOT */
#include <boardcache.h>
#include <stdio.h>

int main(int argc, char **argv) {
    boardcache_cache *cache = NULL;
    boardcache_board *board = NULL;
    boardcache_text *review = NULL;
    boardcache_error *error = NULL;
    if (boardcache_open(argc > 1 ? argv[1] : NULL, NULL, &cache, &error) ||
        boardcache_get_board(cache, NULL, &board, &error) || boardcache_board_review(board, &review, &error)) {
        fprintf(stderr, "%s\n", boardcache_error_message(error));
        return 1;
    }
    boardcache_str json = boardcache_board_json(board);
    printf("{\"board\":%.*s,\"review\":%s}\n", (int)json.len, json.data, boardcache_text_data(review));
    boardcache_free(cache);
    return 0;
}
