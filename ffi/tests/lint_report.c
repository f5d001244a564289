/* Prints the lint's report for the current folder: lint_report REQUEST */
#include <boardcache.h>
#include <stdio.h>

int main(int argc, char **argv) {
    boardcache_cache *cache = NULL;
    boardcache_text *report = NULL;
    if (argc != 2 || boardcache_open(".", NULL, &cache, NULL) || boardcache_lint(cache, argv[1], NULL, &report, NULL)) {
        return 1;
    }
    puts(boardcache_text_data(report));
    boardcache_text_free(report);
    boardcache_free(cache);
}
