/* Prints a project's board, then each change, from a poll loop: follow ROOT [FRAMES] */
#include <boardcache.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: follow ROOT [FRAMES]\n", stderr);
        return 2;
    }
    long frames_left = argc > 2 ? atol(argv[2]) : -1;
    boardcache_cache *cache = NULL;
    boardcache_board *board = NULL;
    boardcache_subscription *deltas = NULL;
    boardcache_error *error = NULL;
    struct pollfd waiting = {.events = POLLIN};

    if (boardcache_open(argv[1], NULL, &cache, &error) || boardcache_get_board(cache, NULL, &board, &error)) goto end;
    boardcache_str etag = boardcache_board_etag(board);
    printf("board %.*s: %zu bytes\n", (int)etag.len, etag.data, boardcache_board_json(board).len);

    if (boardcache_subscribe_deltas(cache, &deltas, &error)) goto end;
    if (boardcache_subscription_fd(deltas, &waiting.fd, &error)) goto end;
    while (frames_left != 0 && poll(&waiting, 1, -1) > 0) {
        boardcache_frame *frame;
        boardcache_status status = boardcache_subscription_next(deltas, 0, &frame, NULL);
        if (status == BOARDCACHE_TIMEOUT) continue;
        if (status != BOARDCACHE_OK) break;
        boardcache_str event = boardcache_frame_event(frame), data = boardcache_frame_json(frame);
        printf("%.*s %.*s\n", (int)event.len, event.data, (int)data.len, data.data);
        fflush(stdout);
        boardcache_frame_free(frame);
        frames_left--;
    }

end:
    if (error) fprintf(stderr, "follow: %s\n", boardcache_error_message(error));
    int failed = error != NULL;
    boardcache_error_free(error);
    boardcache_subscription_free(deltas);
    boardcache_board_free(board);
    boardcache_free(cache);
    return failed;
}
