/* Prints one session's evals, or {"error":true} if they fail: session_evals ROOT ID */
#include <boardcache.h>
#include <stdio.h>

int main(int argc, char **argv) {
    boardcache_cache *cache = NULL;
    boardcache_text *evals = NULL;
    if (argc != 3 || boardcache_open(argv[1], NULL, &cache, NULL)) {
        return 2;
    }
    boardcache_status status = boardcache_session_evals(cache, argv[2], NULL, &evals, NULL);
    puts(evals ? boardcache_text_data(evals) : "{\"error\":true}");
    boardcache_free(cache);
    return evals || status == BOARDCACHE_REPOSITORY ? 0 : 1;
}
