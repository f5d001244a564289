/* The declarations of ABI version 1, frozen. */
#ifndef BOARDCACHE_H
#define BOARDCACHE_H 
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#define BOARDCACHE_ABI_VERSION 1
#define BOARDCACHE_FOREVER -1
#define BOARDCACHE_NO_WATCH 1
#define BOARDCACHE_NO_INDEX 2
#define BOARDCACHE_READ_ONLY 4
typedef struct boardcache_board boardcache_board;
typedef struct boardcache_cache boardcache_cache;
typedef struct boardcache_error boardcache_error;
typedef struct boardcache_frame boardcache_frame;
typedef struct boardcache_read boardcache_read;
typedef struct boardcache_request boardcache_request;
typedef struct boardcache_subscription boardcache_subscription;
typedef struct boardcache_text boardcache_text;
typedef struct boardcache_str {
    const char *data;
    size_t len;
} boardcache_str;
typedef int32_t boardcache_status;
typedef void (*boardcache_log_fn)(void *user_data, const char *kind, const char *message);
typedef void (*boardcache_request_fn)(void *user_data, struct boardcache_request *request);
typedef void (*boardcache_destroy_fn)(void *user_data);
typedef struct boardcache_options {
    uint32_t struct_size;
    uint32_t flags;
    const char *index_path;
    const char *home;
    const char *issues_dir;
    const char *json;
    boardcache_log_fn log;
    boardcache_request_fn provider;
    boardcache_request_fn summariser;
    void *user_data;
    boardcache_destroy_fn destroy;
} boardcache_options;
typedef int32_t boardcache_scope;
typedef int32_t boardcache_index_action;
typedef int32_t boardcache_consistency;
typedef struct boardcache_read_options {
    uint32_t struct_size;
    boardcache_consistency consistency;
    uint64_t forge_revision;
    int64_t timeout_ms;
} boardcache_read_options;
typedef int (*boardcache_frame_fn)(void *user_data, const struct boardcache_frame *frame);
#define BOARDCACHE_SCOPE_FULL 0
#define BOARDCACHE_SCOPE_SESSIONS 1
#define BOARDCACHE_ACTION_STATUS 0
#define BOARDCACHE_ACTION_INTEGRITY_CHECK 1
#define BOARDCACHE_ACTION_UPDATE 2
#define BOARDCACHE_ACTION_REBUILD 3
#define BOARDCACHE_OK 0
#define BOARDCACHE_INVALID_ARGUMENT 1
#define BOARDCACHE_NOT_A_REPOSITORY 2
#define BOARDCACHE_CONFIG 3
#define BOARDCACHE_REPOSITORY 4
#define BOARDCACHE_IO 5
#define BOARDCACHE_HOST 6
#define BOARDCACHE_TIMEOUT 7
#define BOARDCACHE_WATCHDOG 8
#define BOARDCACHE_CANCELLED 9
#define BOARDCACHE_CLOSED 10
#define BOARDCACHE_FORKED 11
#define BOARDCACHE_INDEX 12
#define BOARDCACHE_INTERNAL 13
#define BOARDCACHE_FRESH 0
#define BOARDCACHE_STALE_OK 1
#define BOARDCACHE_VERIFIED 2
#ifdef __cplusplus
extern "C" {
#endif
uint32_t boardcache_abi_version(void);
const char *boardcache_version(void);
struct boardcache_str boardcache_board_json(const struct boardcache_board *board);
struct boardcache_str boardcache_board_tag(const struct boardcache_board *board);
struct boardcache_str boardcache_board_etag(const struct boardcache_board *board);
uint64_t boardcache_board_forge_revision(const struct boardcache_board *board);
bool boardcache_board_is_fresh(const struct boardcache_board *board);
bool boardcache_board_is_refreshing(const struct boardcache_board *board);
const struct boardcache_error *boardcache_board_error(const struct boardcache_board *board);
bool boardcache_board_is_same_snapshot(const struct boardcache_board *board, const struct boardcache_board *other);
boardcache_status boardcache_board_frame_since(const struct boardcache_board *board,
                                               const struct boardcache_board *earlier,
                                               struct boardcache_frame **out,
                                               struct boardcache_error **error);
boardcache_status boardcache_board_review(const struct boardcache_board *board,
                                          struct boardcache_text **out,
                                          struct boardcache_error **error);
boardcache_status boardcache_board_node_review(const struct boardcache_board *board,
                                               const char *id,
                                               struct boardcache_text **out,
                                               struct boardcache_error **error);
boardcache_status boardcache_board_issues(const struct boardcache_board *board,
                                          struct boardcache_text **out,
                                          struct boardcache_error **error);
boardcache_status boardcache_board_diagnostics(const struct boardcache_board *board,
                                               struct boardcache_text **out,
                                               struct boardcache_error **error);
boardcache_status boardcache_board_all_diagnostics(const struct boardcache_board *board,
                                                   struct boardcache_text **out,
                                                   struct boardcache_error **error);
struct boardcache_board *boardcache_board_clone(const struct boardcache_board *board);
void boardcache_board_free(struct boardcache_board *board);
boardcache_status boardcache_open(const char *root,
                                  const struct boardcache_options *options,
                                  struct boardcache_cache **out,
                                  struct boardcache_error **error);
boardcache_status boardcache_invalidate(const struct boardcache_cache *cache,
                                        boardcache_scope scope,
                                        struct boardcache_error **error);
boardcache_status boardcache_set_host_inputs(const struct boardcache_cache *cache,
                                             const char *json,
                                             size_t len,
                                             struct boardcache_error **error);
boardcache_status boardcache_stats(const struct boardcache_cache *cache,
                                   struct boardcache_text **out,
                                   struct boardcache_error **error);
boardcache_status boardcache_index(const struct boardcache_cache *cache,
                                   boardcache_index_action action,
                                   struct boardcache_text **out,
                                   struct boardcache_error **error);
void boardcache_close(const struct boardcache_cache *cache);
void boardcache_free(struct boardcache_cache *cache);
const char *boardcache_status_name(boardcache_status status);
boardcache_status boardcache_error_status(const struct boardcache_error *error);
const char *boardcache_error_message(const struct boardcache_error *error);
void boardcache_error_free(struct boardcache_error *error);
bool boardcache_frame_is_full(const struct boardcache_frame *frame);
struct boardcache_str boardcache_frame_event(const struct boardcache_frame *frame);
struct boardcache_str boardcache_frame_data(const struct boardcache_frame *frame);
struct boardcache_str boardcache_frame_from(const struct boardcache_frame *frame);
struct boardcache_str boardcache_frame_to(const struct boardcache_frame *frame);
struct boardcache_frame *boardcache_frame_clone(const struct boardcache_frame *frame);
void boardcache_frame_free(struct boardcache_frame *frame);
boardcache_status boardcache_get_board(const struct boardcache_cache *cache,
                                       const struct boardcache_read_options *options,
                                       struct boardcache_board **out,
                                       struct boardcache_error **error);
boardcache_status boardcache_begin_read(const struct boardcache_cache *cache,
                                        const struct boardcache_read_options *options,
                                        struct boardcache_read **out,
                                        struct boardcache_error **error);
bool boardcache_read_is_ready(const struct boardcache_read *read);
boardcache_status boardcache_read_fd(const struct boardcache_read *read, int *out, struct boardcache_error **error);
boardcache_status boardcache_read_finish(const struct boardcache_read *read,
                                         struct boardcache_board **out,
                                         struct boardcache_error **error);
void boardcache_read_cancel(const struct boardcache_read *read);
void boardcache_read_free(struct boardcache_read *read);
struct boardcache_str boardcache_request_json(const struct boardcache_request *request);
bool boardcache_request_is_cancelled(const struct boardcache_request *request);
boardcache_status boardcache_request_answer(struct boardcache_request *request,
                                            const char *json,
                                            size_t len,
                                            struct boardcache_error **error);
void boardcache_request_fail(struct boardcache_request *request, const char *cause);
boardcache_status boardcache_subscribe_deltas(const struct boardcache_cache *cache,
                                              struct boardcache_subscription **out,
                                              struct boardcache_error **error);
boardcache_status boardcache_subscribe_callback(const struct boardcache_cache *cache,
                                                boardcache_frame_fn on_frame,
                                                void *user_data,
                                                boardcache_destroy_fn destroy,
                                                struct boardcache_subscription **out,
                                                struct boardcache_error **error);
boardcache_status boardcache_subscription_next(const struct boardcache_subscription *subscription,
                                               int64_t timeout_ms,
                                               struct boardcache_frame **out,
                                               struct boardcache_error **error);
boardcache_status boardcache_subscription_fd(const struct boardcache_subscription *subscription,
                                             int *out,
                                             struct boardcache_error **error);
void boardcache_subscription_close(const struct boardcache_subscription *subscription);
void boardcache_subscription_free(struct boardcache_subscription *subscription);
const char *boardcache_text_data(const struct boardcache_text *text);
size_t boardcache_text_len(const struct boardcache_text *text);
void boardcache_text_free(struct boardcache_text *text);
#ifdef __cplusplus
}
#endif
#endif
