/* Subscriptions, the log sink, the provider and the summariser. */
#include "support.h"

typedef struct {
    boardcache_cache *cache;
    boardcache_subscription *subscription;
    boardcache_frame *frame;
    boardcache_request *request;
    sem_t called, destroyed;
    _Atomic int calls, destructions;
} host;

static host *new_host(void) {
    host *it = calloc(1, sizeof *it);
    CHECK(it && !sem_init(&it->called, 0, 0) && !sem_init(&it->destroyed, 0, 0));
    return it;
}

static void destroy(void *user_data) {
    host *it = user_data;
    it->destructions++;
    sem_post(&it->destroyed);
}

static void called(host *it) {
    CHECK(it->destructions == 0);
    it->calls++;
    sem_post(&it->called);
}

static void finish(host *it) {
    boardcache_free(it->cache);
    CHECK(it->destructions == 1);
    boardcache_subscription_free(it->subscription);
    boardcache_frame_free(it->frame);
    CHECK(it->destructions == 1);
    free(it);
}

static host *subscribed(boardcache_frame_fn on_frame) {
    host *it = new_host();
    it->cache = open_flags(BOARDCACHE_NO_INDEX);
    OK(boardcache_subscribe_callback(it->cache, on_frame, it, destroy, &it->subscription, NULL));
    return it;
}

static host *hooked(boardcache_options options) {
    host *it = new_host();
    options.flags = BOARDCACHE_NO_INDEX;
    options.user_data = it;
    options.destroy = destroy;
    it->cache = open_with(options);
    return it;
}

static void the_descriptor_is_readable_while_there_is_something_to_pull(void) {
    boardcache_cache *cache = open_flags(BOARDCACHE_NO_INDEX);
    boardcache_subscription *deltas;
    boardcache_frame *full, *delta, *none;
    int fd;
    OK(boardcache_subscribe_deltas(cache, &deltas, NULL));
    OK(boardcache_subscription_fd(deltas, &fd, NULL));
    CHECK(readable(fd, PATIENCE_MS));
    OK(boardcache_subscription_next(deltas, 0, &full, NULL));
    CHECK(has(boardcache_frame_event(full), "graph-full") && !readable(fd, 0));
    FAILS(boardcache_subscription_next(deltas, 1, &none, &error), BOARDCACHE_TIMEOUT, "no frame");

    RETITLE("First");
    CHECK(shows(cache, BOARDCACHE_FRESH, "First"));
    RETITLE("Second");
    CHECK(shows(cache, BOARDCACHE_FRESH, "Second"));
    OK(boardcache_subscription_next(deltas, BOARDCACHE_FOREVER, &delta, NULL));
    CHECK(same(boardcache_frame_from(delta), boardcache_frame_to(full)) && readable(fd, PATIENCE_MS));
    OK(boardcache_subscription_next(deltas, 0, &none, NULL));
    boardcache_frame_free(none);
    CHECK(!readable(fd, 0));

    boardcache_free(cache);
    CHECK(readable(fd, 0));
    FAILS(boardcache_subscription_next(deltas, BOARDCACHE_FOREVER, &none, &error), BOARDCACHE_CLOSED, "closed");
    boardcache_subscription_free(deltas);
    CHECK(has(boardcache_frame_json(delta), "First"));
    boardcache_frame_free(full);
    boardcache_frame_free(delta);
}

static int keep_frame(void *user_data, const boardcache_frame *frame) {
    host *it = user_data;
    CHECK(same(boardcache_frame_from(frame), boardcache_frame_to(it->frame)));
    CHECK(shows(it->cache, BOARDCACHE_VERIFIED, "Cart"));
    boardcache_frame_free(it->frame);
    it->frame = boardcache_frame_clone(frame);
    called(it);
    return 0;
}

static void a_callback_gets_chained_frames_and_may_read(void) {
    host *it = subscribed(keep_frame);
    sem_wait(&it->called);
    RETITLE("Called");
    sem_wait(&it->called);
    CHECK(has(boardcache_frame_json(it->frame), "Called"));
    boardcache_frame *frame;
    int fd;
    REFUSED(boardcache_subscription_next(it->subscription, 0, &frame, &error), "callback");
    REFUSED(boardcache_subscription_fd(it->subscription, &fd, &error), "callback");
    finish(it);
}

static int linger(void *user_data, const boardcache_frame *frame) {
    (void)frame;
    called(user_data);
    usleep(100000);
    called(user_data);
    return 0;
}

static void unsubscribing_waits_for_the_callback(void) {
    host *it = subscribed(linger);
    sem_wait(&it->called);
    boardcache_subscription_close(it->subscription);
    CHECK(it->calls == 2 && it->destructions == 1 && count_of(it->cache, "\"subscribers\"") == 0);
    finish(it);
}

static int stop(void *user_data, const boardcache_frame *frame) {
    called(user_data);
    return boardcache_frame_is_full(frame);
}

static int close_cache(void *user_data, const boardcache_frame *frame) {
    boardcache_close(((host *)user_data)->cache);
    return !stop(user_data, frame);
}

static int free_subscription(void *user_data, const boardcache_frame *frame) {
    host *it = user_data;
    boardcache_subscription_free(it->subscription);
    it->subscription = NULL;
    return !stop(user_data, frame);
}

static void a_callback_may_end_its_own_subscription_or_cache(void) {
    boardcache_frame_fn ways[] = {stop, close_cache, free_subscription};
    for (int way = 0; way < 3; way++) {
        host *it = subscribed(ways[way]);
        sem_wait(&it->destroyed);
        CHECK(it->calls == 1 && count_of(it->cache, "\"subscribers\"") == 0);
        finish(it);
    }
}

static void log_and_close(void *user_data, const char *kind, const char *message) {
    host *it = user_data;
    CHECK(!strcmp(kind, "cache-commit") && message[0] == '{');
    boardcache_close(it->cache);
    called(it);
}

static void the_log_sink_may_close_the_cache(void) {
    host *it = hooked((boardcache_options){.log = log_and_close, .json = "{\"debug\":true,\"budgetMs\":1e6}"});
    boardcache_read *read;
    OK(boardcache_begin_read(it->cache, NULL, &read, NULL));
    sem_wait(&it->destroyed);
    CHECK(it->calls == 1);
    FAILS(boardcache_invalidate(it->cache, BOARDCACHE_SCOPE_FULL, &error), BOARDCACHE_CLOSED, "closed");
    boardcache_read_free(read);
    finish(it);
}

static void keep_request(void *user_data, boardcache_request *request) {
    host *it = user_data;
    it->request = request;
    called(it);
}

static void provide_later(void *user_data, boardcache_request *request) {
    host *it = user_data;
    boardcache_board *board;
    boardcache_read *read;
    REFUSED(boardcache_get_board(it->cache, NULL, &board, &error), "callback");
    OK(boardcache_begin_read(it->cache, NULL, &read, NULL));
    REFUSED(boardcache_read_finish(read, &board, &error), "callback");
    boardcache_read_free(read);
    keep_request(it, request);
}

static host *asked(boardcache_read **read) {
    host *it = hooked((boardcache_options){.provider = provide_later});
    OK(boardcache_begin_read(it->cache, NULL, read, NULL));
    sem_wait(&it->called);
    CHECK(has(boardcache_request_json(it->request), "agedSessions") && !boardcache_request_is_cancelled(it->request));
    return it;
}

static void a_provider_answers_from_another_thread(void) {
    boardcache_read *read;
    boardcache_board *board;
    host *it = asked(&read);
    boardcache_request *request = it->request;
    OK(boardcache_request_answer(request, ROWS, strlen(ROWS), NULL));
    OK(boardcache_read_finish(read, &board, NULL));
    CHECK(has(boardcache_board_json(board), "from the host"));
    boardcache_close(it->cache);
    if (it->calls > 1) boardcache_request_fail(it->request, NULL);
    boardcache_board_free(board);
    boardcache_read_free(read);
    finish(it);
}

static void fail_request(void *user_data, boardcache_request *request) {
    (void)user_data;
    boardcache_request_fail(request, "no \xff terminal");
}

static void answer_badly(void *user_data, boardcache_request *request) {
    (void)user_data;
    REFUSED(boardcache_request_answer(request, "\xff", 1, &error), "UTF-8");
}

static void a_failing_provider_fails_the_read(void) {
    boardcache_board *board;
    host *it = hooked((boardcache_options){.provider = fail_request});
    FAILS(boardcache_get_board(it->cache, NULL, &board, &error), BOARDCACHE_HOST, "terminal");
    finish(it);
    it = hooked((boardcache_options){.provider = answer_badly});
    FAILS(boardcache_get_board(it->cache, NULL, &board, &error), BOARDCACHE_HOST, "UTF-8");
    finish(it);
}

static void a_request_outlives_its_cache(void) {
    boardcache_read *read;
    host *it = asked(&read);
    boardcache_request *request = it->request;
    finish(it);
    CHECK(boardcache_request_is_cancelled(request));
    OK(boardcache_request_answer(request, "{}", 2, NULL));
    boardcache_read_free(read);
}

static void summarise(void *user_data, boardcache_request *request) {
    const char *summary = "{\"revision\":\"r7\",\"value\":{\"total\":3}}";
    CHECK(has(boardcache_request_json(request), "\"s1\""));
    OK(boardcache_request_answer(request, summary, strlen(summary), NULL));
    called(user_data);
}

static void a_summary_reaches_a_subscriber(void) {
    host *it = hooked((boardcache_options){.summariser = summarise});
    OK(boardcache_set_host_inputs(it->cache, ROWS, strlen(ROWS), NULL));
    OK(boardcache_subscribe_deltas(it->cache, &it->subscription, NULL));
    while (!has(boardcache_frame_json(it->frame), "\"r7\"")) {
        boardcache_frame_free(it->frame);
        OK(boardcache_subscription_next(it->subscription, PATIENCE_MS, &it->frame, NULL));
    }
    finish(it);
}

static void a_failed_call_runs_the_destructor(void) {
    host *it = new_host();
    boardcache_options options = {.struct_size = sizeof options, .user_data = it, .destroy = destroy};
    REFUSED(boardcache_open(".", &options, NULL, &error), "out");
    REFUSED(boardcache_open(NULL, &options, &it->cache, &error), "root");
    REFUSED(boardcache_subscribe_callback(NULL, stop, it, destroy, &it->subscription, &error), "cache");
    CHECK(it->destructions == 3);
    free(it);
}

static void destroy_and_free_the_cache(void *user_data) {
    host *it = user_data;
    boardcache_free(it->cache);
    destroy(it);
}

static void destroy_and_free_the_subscription(void *user_data) {
    host *it = user_data;
    boardcache_subscription_free(it->subscription);
    destroy(it);
}

static int go_on(void *user_data, const boardcache_frame *frame) {
    (void)frame;
    called(user_data);
    return 0;
}

/* Valgrind sees a handle that is used after it is freed, freed twice, or never freed. */
static void a_destructor_may_free_the_handle_that_is_being_closed_or_freed(void) {
    for (int frees = 0; frees < 2; frees++) {
        host *it = new_host();
        it->cache = open_with((boardcache_options){
            .flags = BOARDCACHE_NO_INDEX, .user_data = it, .destroy = destroy_and_free_the_cache});
        OK(boardcache_subscribe_callback(it->cache, go_on, it, destroy_and_free_the_subscription, &it->subscription, NULL));
        sem_wait(&it->called);
        if (frees) boardcache_subscription_free(it->subscription);
        else boardcache_subscription_close(it->subscription);
        CHECK(it->destructions == 1);
        if (frees) boardcache_free(it->cache);
        else boardcache_close(it->cache);
        CHECK(it->destructions == 2);
        free(it);
    }
}

int main(void) {
    RUN(the_descriptor_is_readable_while_there_is_something_to_pull);
    RUN(a_callback_gets_chained_frames_and_may_read);
    RUN(unsubscribing_waits_for_the_callback);
    RUN(a_callback_may_end_its_own_subscription_or_cache);
    RUN(the_log_sink_may_close_the_cache);
    RUN(a_provider_answers_from_another_thread);
    RUN(a_failing_provider_fails_the_read);
    RUN(a_request_outlives_its_cache);
    RUN(a_summary_reaches_a_subscriber);
    RUN(a_failed_call_runs_the_destructor);
    RUN(a_destructor_may_free_the_handle_that_is_being_closed_or_freed);
}
