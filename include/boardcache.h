/*
 * boardcache: a SpexCode project's board, built in your process, with deltas.
 *
 * These rules hold for every call.
 *
 * Errors. A call that can fail returns a boardcache_status. On failure it leaves `out` untouched and, unless `error` is
 * NULL, sets `*error` to an object that you free with boardcache_error_free.
 *
 * NULL. Where a pointer is required, NULL gives BOARDCACHE_INVALID_ARGUMENT. A call with no status gives an empty value
 * or does nothing. Any other pointer has to be valid.
 *
 * Ownership. Inputs are borrowed for the call. You own what `out` receives, and free it with its type's own function.
 * Objects can be freed in any order.
 *
 * Strings. Inputs without a length are NUL-terminated. Paths are any bytes, and all else is UTF-8.
 *
 * Threads. Any thread may use any object at any time, except while another frees it. No call is safe in a signal handler.
 *
 * Callbacks. They must return: no longjmp, pthread_exit or C++ exception. boardcache.hpp catches exceptions for you.
 *
 * Fork. In the child, inherited caches, reads, requests and subscriptions give BOARDCACHE_FORKED, and closing or freeing
 * them does nothing.
 *
 * Unloading the library is not supported.
 */

#ifndef BOARDCACHE_H
#define BOARDCACHE_H

/* Made from ffi/src by ffi/header. Do not edit. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * The version of the interface in this header. It rises with each addition, and nothing is ever changed or removed.
 */
#define BOARDCACHE_ABI_VERSION 3

/**
 * As a time limit: none.
 */
#define BOARDCACHE_FOREVER -1

/**
 * A flag: notice only the changes that `boardcache_invalidate` announces.
 */
#define BOARDCACHE_NO_WATCH 1

/**
 * A flag: neither read nor write an index.
 */
#define BOARDCACHE_NO_INDEX 2

/**
 * A flag: use the index, and never write it.
 */
#define BOARDCACHE_READ_ONLY 4

/**
 * One immutable board, and how current it was when it was read. It stays valid after its cache is freed.
 */
typedef struct boardcache_board boardcache_board;

/**
 * One project's board, kept up to date.
 */
typedef struct boardcache_cache boardcache_cache;

/**
 * Ends calls that are in progress on other threads. See `boardcache_board_with_cancel`.
 */
typedef struct boardcache_cancel boardcache_cancel;

/**
 * A failure, with a message that names the path, the cause and the remedy where there is one.
 */
typedef struct boardcache_error boardcache_error;

/**
 * One immutable step of the change stream. It stays valid after its subscription and cache are freed.
 */
typedef struct boardcache_frame boardcache_frame;

/**
 * A read that runs in the background.
 */
typedef struct boardcache_read boardcache_read;

/**
 * A question to the host. Answer it or fail it exactly once, from any thread and at any time, even after the cache is
 * freed.
 */
typedef struct boardcache_request boardcache_request;

/**
 * A stream of frames, which are the whole board and then a patch per change, or of notices. A subscriber that falls behind
 * delays nobody, since its queue is bounded and collapses to one full frame or to the newest notice.
 */
typedef struct boardcache_subscription boardcache_subscription;

/**
 * Text that the caller owns. It is JSON, unless its call says otherwise.
 */
typedef struct boardcache_text boardcache_text;

/**
 * UTF-8 that is lent by an object, and valid until that is freed. It is NOT NUL-terminated: print it with `%.*s` or
 * `fwrite`. `data` is never NULL.
 */
typedef struct boardcache_str {
    const char *data;
    size_t len;
} boardcache_str;

/**
 * `BOARDCACHE_OK`, or the kind of failure. A number is never reused, and later releases may add some.
 */
typedef int32_t boardcache_status;

/**
 * Receives one log record. `kind` is a word such as "failure". Both strings last for the call.
 */
typedef void (*boardcache_log_fn)(void *user_data, const char *kind, const char *message);

/**
 * Receives a question, and owns it until it calls `boardcache_request_answer` or `boardcache_request_fail`.
 */
typedef void (*boardcache_request_fn)(void *user_data, struct boardcache_request *request);

/**
 * Releases `user_data`. It is called exactly once, on any thread, after the last callback has returned.
 */
typedef void (*boardcache_destroy_fn)(void *user_data);

/**
 * How to open a cache. Zero the struct and set `struct_size`; zero is each field's default.
 *
 * The callbacks run on the cache's threads with no lock held, and several can run at once. They may call this library,
 * but a read that would have to wait fails there.
 */
typedef struct boardcache_options {
    /**
     * `sizeof(boardcache_options)`.
     */
    uint32_t struct_size;
    /**
     * Any of `BOARDCACHE_NO_WATCH`, `BOARDCACHE_NO_INDEX` and `BOARDCACHE_READ_ONLY`.
     */
    uint32_t flags;
    /**
     * The index file. By default it is in the user's cache folder.
     */
    const char *index_path;
    /**
     * SpexCode's home folder. By default `SPEXCODE_HOME`, or else `~/.spexcode`.
     */
    const char *home;
    /**
     * The folder of local issues. By default `SPEXCODE_ISSUES_DIR`, or else the project's own.
     */
    const char *issues_dir;
    /**
     * Any plain options as a JSON object, such as `{"threads": 2, "timeoutMs": 5000}`. The fields above override it.
     */
    const char *json;
    /**
     * The log sink. Without one, nothing is logged.
     */
    boardcache_log_fn log;
    /**
     * Is asked for host inputs whenever sessions are listed. The answer is as for `boardcache_set_host_inputs`.
     */
    boardcache_request_fn provider;
    /**
     * Is asked for a session's eval summary while there is a subscriber. The answer is `{"revision", "value"}`.
     */
    boardcache_request_fn summariser;
    /**
     * Is passed to the three callbacks.
     */
    void *user_data;
    /**
     * Is called when the cache closes, or when opening fails for any reason but the struct's size.
     */
    boardcache_destroy_fn destroy;
} boardcache_options;

/**
 * What has changed: one of `BOARDCACHE_SCOPE_*`.
 */
typedef int32_t boardcache_scope;

/**
 * What to do with the index: one of `BOARDCACHE_ACTION_*`.
 */
typedef int32_t boardcache_index_action;

/**
 * How current a board has to be.
 */
typedef int32_t boardcache_consistency;

/**
 * How to read. Zero the struct and set `struct_size`; zero is each field's default.
 */
typedef struct boardcache_read_options {
    /**
     * `sizeof(boardcache_read_options)`.
     */
    uint32_t struct_size;
    /**
     * `BOARDCACHE_FRESH`, `BOARDCACHE_STALE_OK` or `BOARDCACHE_VERIFIED`.
     */
    boardcache_consistency consistency;
    /**
     * Wait for a board that was made with at least this revision of the host's forge data.
     */
    uint64_t forge_revision;
    /**
     * Give up after this many milliseconds, or never with `BOARDCACHE_FOREVER`. By default the cache's own limit.
     */
    int64_t timeout_ms;
} boardcache_read_options;

/**
 * A commit, or the staged changes. With every field but `struct_size` zero, it is HEAD.
 */
typedef struct boardcache_revision {
    /**
     * `sizeof(boardcache_revision)`.
     */
    uint32_t struct_size;
    /**
     * Not zero for git's index, as if it were committed now. `rev` is NULL then.
     */
    uint32_t staged;
    /**
     * A name that git knows the commit by, such as "main~3".
     */
    const char *rev;
    /**
     * With `staged`, the commit's message, so that its `Spec-OK` trailers count.
     */
    const char *message;
} boardcache_revision;

/**
 * Receives a frame that is lent for the call; `boardcache_frame_clone` keeps it. Return 0 to go on, and anything else
 * to end the subscription.
 */
typedef int (*boardcache_frame_fn)(void *user_data, const struct boardcache_frame *frame);

/**
 * Anything. All that the board was read from is compared with the disk.
 */
#define BOARDCACHE_SCOPE_FULL 0

/**
 * The sessions: their records, or what the provider would say.
 */
#define BOARDCACHE_SCOPE_SESSIONS 1

/**
 * Only look at it.
 */
#define BOARDCACHE_ACTION_STATUS 0

/**
 * Look at it, and check every page.
 */
#define BOARDCACHE_ACTION_INTEGRITY_CHECK 1

/**
 * Add all that the board and the review rows need at this HEAD.
 */
#define BOARDCACHE_ACTION_UPDATE 2

/**
 * Derive everything from git again, and replace the file.
 */
#define BOARDCACHE_ACTION_REBUILD 3

/**
 * The call succeeded.
 */
#define BOARDCACHE_OK 0

/**
 * An argument is NULL, not UTF-8, out of range or malformed.
 */
#define BOARDCACHE_INVALID_ARGUMENT 1

/**
 * The folder is not inside a git work tree.
 */
#define BOARDCACHE_NOT_A_REPOSITORY 2

/**
 * A config file, or the project's layout, has to be fixed.
 */
#define BOARDCACHE_CONFIG 3

/**
 * The repository is damaged, incomplete, or of a kind that cannot be read.
 */
#define BOARDCACHE_REPOSITORY 4

/**
 * The operating system reported an error, or a folder that the board needs cannot be listed.
 */
#define BOARDCACHE_IO 5

/**
 * The host's provider failed.
 */
#define BOARDCACHE_HOST 6

/**
 * The call's time limit passed. The work goes on.
 */
#define BOARDCACHE_TIMEOUT 7

/**
 * A refresh took longer than the build timeout, and was cancelled.
 */
#define BOARDCACHE_WATCHDOG 8

/**
 * The caller cancelled the call.
 */
#define BOARDCACHE_CANCELLED 9

/**
 * The cache or subscription is closed.
 */
#define BOARDCACHE_CLOSED 10

/**
 * The handle was made by another process, before a `fork`.
 */
#define BOARDCACHE_FORKED 11

/**
 * The index cannot be written or repaired. Reads never fail with this.
 */
#define BOARDCACHE_INDEX 12

/**
 * A bug in boardcache.
 */
#define BOARDCACHE_INTERNAL 13

/**
 * It holds every change that was watched or announced before the call.
 */
#define BOARDCACHE_FRESH 0

/**
 * The last board, at once, if there is one. `boardcache_board_is_fresh` says whether it is current.
 */
#define BOARDCACHE_STALE_OK 1

/**
 * Everything is compared with the disk first, whatever was announced.
 */
#define BOARDCACHE_VERIFIED 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's `BOARDCACHE_ABI_VERSION`. A program works with a library whose number is at least its header's.
 */
uint32_t boardcache_abi_version(void);

/**
 * The release, such as "0.3.0". The string is static.
 */
const char *boardcache_version(void);

/**
 * Lends the board as compact JSON: `{nodes, sessions, identity, issuesStamp}`. All readers share the same bytes.
 */
struct boardcache_str boardcache_board_json(const struct boardcache_board *board);

/**
 * Lends the board's tag, a hash of its content. Equal boards have equal tags, in any process.
 */
struct boardcache_str boardcache_board_tag(const struct boardcache_board *board);

/**
 * Lends the tag in quotes, for an `ETag` header. It is empty for a board of SpexCode 0.7 in which an id is empty or
 * repeated, which must be sent without one.
 */
struct boardcache_str boardcache_board_etag(const struct boardcache_board *board);

/**
 * Lends the version of SpexCode whose board this is: "0.6" or "0.7".
 */
struct boardcache_str boardcache_board_spexcode(const struct boardcache_board *board);

/**
 * The revision of the host's forge data that the board was made with.
 */
uint64_t boardcache_board_forge_revision(const struct boardcache_board *board);

/**
 * Whether the board is current. It can be false only after a stale-ok read.
 */
bool boardcache_board_is_fresh(const struct boardcache_board *board);

/**
 * Whether the board is stale, and a newer one was on its way.
 */
bool boardcache_board_is_refreshing(const struct boardcache_board *board);

/**
 * For a stale board, lends why the last refresh failed; otherwise NULL. Do not free it.
 */
const struct boardcache_error *boardcache_board_error(const struct boardcache_board *board);

/**
 * Whether the two are one snapshot. Two snapshots with one tag can still differ in their review rows.
 */
bool boardcache_board_is_same_snapshot(const struct boardcache_board *board, const struct boardcache_board *other);

/**
 * The frame that leads from `earlier` to `board`, or NULL if their tags are equal. With NULL `earlier`, the full frame.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_frame_since(const struct boardcache_board *board,
                                               const struct boardcache_board *earlier,
                                               struct boardcache_frame **out,
                                               struct boardcache_error **error);

/**
 * One item of the board's `nodes` as JSON, or NULL if none has this id. It costs the same on a board of any size.
 *
 * # Safety
 * `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_node(const struct boardcache_board *board,
                                        const char *id,
                                        struct boardcache_text **out,
                                        struct boardcache_error **error);

/**
 * The id of the commit that this is the board of, in hexadecimal. For the files on disk it is HEAD. It is NULL for the
 * staged changes, and before the first commit.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_commit(const struct boardcache_board *board,
                                          struct boardcache_text **out,
                                          struct boardcache_error **error);

/**
 * A hash of `boardcache_board_review`, in hexadecimal. It derives the rows, as that does.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_review_tag(const struct boardcache_board *board,
                                              struct boardcache_text **out,
                                              struct boardcache_error **error);

/**
 * A hash of `boardcache_board_diagnostics`, in hexadecimal.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_diagnostics_tag(const struct boardcache_board *board,
                                                   struct boardcache_text **out,
                                                   struct boardcache_error **error);

/**
 * The whole review: `{issues, evalNodes, forgeRevision}`. The first call derives the rows, on the calling thread.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_review(const struct boardcache_board *board,
                                          struct boardcache_text **out,
                                          struct boardcache_error **error);

/**
 * One node's review rows, `{id, hue, scenarios, evals, readings}`, or NULL if no node with evals has this id.
 *
 * # Safety
 * `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_node_review(const struct boardcache_board *board,
                                               const char *id,
                                               struct boardcache_text **out,
                                               struct boardcache_error **error);

/**
 * The review's issues, as a JSON list: every thread in full, newest first.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_issues(const struct boardcache_board *board,
                                          struct boardcache_text **out,
                                          struct boardcache_error **error);

/**
 * What the refresh found wrong in the project, as a JSON list of `{path, line, code, cause, remedy}`.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_diagnostics(const struct boardcache_board *board,
                                               struct boardcache_text **out,
                                               struct boardcache_error **error);

/**
 * The diagnostics, and the result of checking every selector. It can take as long as a first build.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_all_diagnostics(const struct boardcache_board *board,
                                                   struct boardcache_text **out,
                                                   struct boardcache_error **error);

/**
 * Another handle on the same snapshot, to be freed on its own. No bytes are copied.
 */
struct boardcache_board *boardcache_board_clone(const struct boardcache_board *board);

/**
 * Like `boardcache_board_clone`, but the new handle's review rows, eval timelines, spec versions and
 * `boardcache_board_all_diagnostics` give `BOARDCACHE_CANCELLED` soon after `cancel` is triggered. It is NULL if either
 * argument is.
 */
struct boardcache_board *boardcache_board_with_cancel(const struct boardcache_board *board,
                                                      const struct boardcache_cancel *cancel);

/**
 * Frees the handle. The strings that it has lent are no longer valid.
 */
void boardcache_board_free(struct boardcache_board *board);

/**
 * Opens the project that holds the folder `root`. `options` may be NULL. Nothing is read yet: the first read reports a
 * missing repository or a bad config.
 *
 * # Safety
 * `root` is NULL or NUL-terminated. `options` is NULL or has `struct_size` bytes. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_open(const char *root,
                                  const struct boardcache_options *options,
                                  struct boardcache_cache **out,
                                  struct boardcache_error **error);

/**
 * Says that something has changed, and returns at once. The work waits for a reader or a subscriber.
 *
 * # Safety
 * `error` is NULL or writable.
 */
boardcache_status boardcache_invalidate(const struct boardcache_cache *cache,
                                        boardcache_scope scope,
                                        struct boardcache_error **error);

/**
 * Hands in what only the host knows: `len` bytes of a JSON object with any of `probes`, `rows`, `evalSummaries` and
 * `forge`. A member that is left out keeps its value, and a null one goes back to its default.
 *
 * # Safety
 * `json` is NULL or has `len` bytes. `error` is NULL or writable.
 */
boardcache_status boardcache_set_host_inputs(const struct boardcache_cache *cache,
                                             const char *json,
                                             size_t len,
                                             struct boardcache_error **error);

/**
 * What the cache has done so far, as a JSON object of counts and microseconds. It works on a closed cache too.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_stats(const struct boardcache_cache *cache,
                                   struct boardcache_text **out,
                                   struct boardcache_error **error);

/**
 * Looks at the index or writes it, and gives its status afterwards as JSON. A write can take as long as a first build.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_index(const struct boardcache_cache *cache,
                                   boardcache_index_action action,
                                   struct boardcache_text **out,
                                   struct boardcache_error **error);

/**
 * Cancels all work, fails the waiting reads, ends the subscriptions and flushes the index. Later calls give
 * `BOARDCACHE_CLOSED`. No callback starts afterwards, and unless this is called from one, none is still running and
 * every destructor has run. Closing again does nothing. A destructor that this runs may free the cache.
 *
 * # Safety
 * `cache` is NULL or has not been freed.
 */
void boardcache_close(const struct boardcache_cache *cache);

/**
 * Closes the cache and frees it. Boards, frames, reads and subscriptions stay valid, and are freed on their own. If a
 * destructor that this runs frees the cache too, it is freed once.
 *
 * # Safety
 * `cache` is NULL or has not been freed.
 */
void boardcache_free(struct boardcache_cache *cache);

/**
 * A new one, which has not been triggered.
 */
struct boardcache_cancel *boardcache_cancel_new(void);

/**
 * Makes the calls that it applies to give `BOARDCACHE_CANCELLED` soon, now and in future. It never waits.
 */
void boardcache_cancel_trigger(const struct boardcache_cancel *cancel);

/**
 * Frees it, without triggering it.
 */
void boardcache_cancel_free(struct boardcache_cancel *cancel);

/**
 * All that is recorded about one node's scenarios: `{node, hasEvalFile, scenarios, readings, retractions, dangling}`. It
 * is NULL if no node has this id.
 *
 * # Safety
 * `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_eval_timeline(const struct boardcache_board *board,
                                                 const char *id,
                                                 struct boardcache_text **out,
                                                 struct boardcache_error **error);

/**
 * The commits that changed one node's `spec.md`, newest first, as a JSON list of
 * `{hash, date, reason, session, additions, deletions, files}`. It is NULL if no node has this id.
 *
 * # Safety
 * `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_spec_versions(const struct boardcache_board *board,
                                                 const char *id,
                                                 struct boardcache_text **out,
                                                 struct boardcache_error **error);

/**
 * The text of one node's `spec.md`, `{body, parts}`, or NULL if only a ghost or no node has this id.
 *
 * # Safety
 * `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_spec_content(const struct boardcache_board *board,
                                                const char *id,
                                                struct boardcache_text **out,
                                                struct boardcache_error **error);

/**
 * Every node but the ghosts, with its `body` and `parts` and with no overlays, as a JSON list.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_specs(const struct boardcache_board *board,
                                         struct boardcache_text **out,
                                         struct boardcache_error **error);

/**
 * What a search needs of every node but the ghosts, as a JSON list of `{id, title, path, desc, body}`.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_spec_texts(const struct boardcache_board *board,
                                              struct boardcache_text **out,
                                              struct boardcache_error **error);

/**
 * Where the main checkout and the sessions' worktrees are: `{main, convention, worktrees}`.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_layout(const struct boardcache_board *board,
                                          struct boardcache_text **out,
                                          struct boardcache_error **error);

/**
 * The scenarios that one session's work affects, `{summary, model, evalRevision, impactRevision, diagnostics}`, or NULL
 * if there is no such session. It makes a fresh read, and then does what is left to do on the calling thread. `cancel`
 * may be NULL, and ends only that second step. It gives `BOARDCACHE_REPOSITORY` if the session's record is unusable,
 * its worktree is gone, or that shares no commit with the main branch.
 *
 * # Safety
 * `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_session_evals(const struct boardcache_cache *cache,
                                           const char *id,
                                           const struct boardcache_cancel *cancel,
                                           struct boardcache_text **out,
                                           struct boardcache_error **error);

/**
 * The status's name without the prefix, such as "TIMEOUT", or else "UNKNOWN". The string is static.
 */
const char *boardcache_status_name(boardcache_status status);

/**
 * The error's status. It is `BOARDCACHE_OK` for NULL.
 */
boardcache_status boardcache_error_status(const struct boardcache_error *error);

/**
 * The message, NUL-terminated and valid until the error is freed.
 */
const char *boardcache_error_message(const struct boardcache_error *error);

/**
 * Frees the error.
 */
void boardcache_error_free(struct boardcache_error *error);

/**
 * Whether the frame holds a whole board rather than a patch.
 */
bool boardcache_frame_is_full(const struct boardcache_frame *frame);

/**
 * Lends the name of the frame's server-sent event: `graph-full` or `graph-delta`.
 */
struct boardcache_str boardcache_frame_event(const struct boardcache_frame *frame);

/**
 * Lends the event's data, as JSON on one line: `{to, graph}` or `{from, to, set, del}`.
 */
struct boardcache_str boardcache_frame_json(const struct boardcache_frame *frame);

/**
 * The same as `boardcache_frame_json`, for any ABI version.
 */
struct boardcache_str boardcache_frame_data(const struct boardcache_frame *frame);

/**
 * Lends the tag of the board that a patch applies to. It is empty for a full frame.
 */
struct boardcache_str boardcache_frame_from(const struct boardcache_frame *frame);

/**
 * Lends the tag of the board that the frame leads to.
 */
struct boardcache_str boardcache_frame_to(const struct boardcache_frame *frame);

/**
 * Another handle on the same frame, to be freed on its own. No bytes are copied.
 */
struct boardcache_frame *boardcache_frame_clone(const struct boardcache_frame *frame);

/**
 * Frees the handle. The strings that it has lent are no longer valid.
 */
void boardcache_frame_free(struct boardcache_frame *frame);

/**
 * The findings of SpexCode's lint, as JSON: `{sourceFiles, findings, ...}`. Findings are no failure of the call. `request`
 * is JSON such as `{"evals": true, "changed": true}`, or NULL for the specs on disk. The work is done on the calling
 * thread, and `cancel` may be NULL.
 *
 * # Safety
 * `request` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_lint(const struct boardcache_cache *cache,
                                  const char *request,
                                  const struct boardcache_cancel *cancel,
                                  struct boardcache_text **out,
                                  struct boardcache_error **error);

/**
 * The nodes that govern and reference some files, and the scenarios that depend on them, as JSON: `{maxOwners, paths}`.
 * `request` is JSON such as `{"paths": ["src/cart.ts:12"]}`. The rest is as for `boardcache_lint`.
 *
 * # Safety
 * `request` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_owners(const struct boardcache_cache *cache,
                                    const char *request,
                                    const struct boardcache_cancel *cancel,
                                    struct boardcache_text **out,
                                    struct boardcache_error **error);

/**
 * `boardcache_check` with all its choices. `request` is JSON such as `{"staged": true, "failOn": ["warn"]}`. The rest is
 * as for `boardcache_lint`.
 *
 * # Safety
 * `request` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_check_with(const struct boardcache_cache *cache,
                                        const char *request,
                                        const struct boardcache_cancel *cancel,
                                        struct boardcache_text **out,
                                        struct boardcache_error **error);

/**
 * Waits for a board. With NULL `options` it is a fresh one. While nothing has changed, the cost does not depend on the
 * board's size.
 *
 * # Safety
 * `options` is NULL or has `struct_size` bytes. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_get_board(const struct boardcache_cache *cache,
                                       const struct boardcache_read_options *options,
                                       struct boardcache_board **out,
                                       struct boardcache_error **error);

/**
 * Begins a read that can be cancelled or polled. It never blocks. The read's own failure comes from
 * `boardcache_read_finish`.
 *
 * # Safety
 * `options` is NULL or has `struct_size` bytes. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_begin_read(const struct boardcache_cache *cache,
                                        const struct boardcache_read_options *options,
                                        struct boardcache_read **out,
                                        struct boardcache_error **error);

/**
 * Whether `boardcache_read_finish` would return at once.
 */
bool boardcache_read_is_ready(const struct boardcache_read *read);

/**
 * Lends a descriptor that becomes readable when the read is ready. Only poll it; freeing the read closes it.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_read_fd(const struct boardcache_read *read, int *out, struct boardcache_error **error);

/**
 * Waits until the read is ready, and gives its board or its failure. It can be called again, with the same result. In
 * a callback it fails rather than wait.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_read_finish(const struct boardcache_read *read,
                                         struct boardcache_board **out,
                                         struct boardcache_error **error);

/**
 * Ends the read with `BOARDCACHE_CANCELLED`, unless it has ended already. A refresh that others share goes on.
 */
void boardcache_read_cancel(const struct boardcache_read *read);

/**
 * Cancels the read and frees it.
 */
void boardcache_read_free(struct boardcache_read *read);

/**
 * What is asked: `{agedSessions, changedSessions}` of the provider, and `{id, path, generation}` of the summariser.
 */
struct boardcache_str boardcache_request_json(const struct boardcache_request *request);

/**
 * Whether nobody waits for the answer any longer. The request still has to be answered or failed.
 */
bool boardcache_request_is_cancelled(const struct boardcache_request *request);

/**
 * Answers with `len` bytes of JSON, and frees the request whatever the status. An answer that is refused, here or
 * later, counts as a failure of the host.
 *
 * # Safety
 * `json` is NULL or has `len` bytes. `error` is NULL or writable.
 */
boardcache_status boardcache_request_answer(struct boardcache_request *request,
                                            const char *json,
                                            size_t len,
                                            struct boardcache_error **error);

/**
 * Says that there is no answer, and frees the request. `cause` may be NULL.
 *
 * # Safety
 * `cause` is NULL or NUL-terminated.
 */
void boardcache_request_fail(struct boardcache_request *request, const char *cause);

/**
 * The board that a checkout of the revision would have, without sessions. The work is done on the calling thread, and
 * needs no work tree. A NULL `revision` is HEAD, and `cancel` may be NULL.
 *
 * # Safety
 * `revision` is NULL or has `struct_size` bytes, and its strings are NULL or NUL-terminated. `out` and `error` are NULL
 * or writable.
 */
boardcache_status boardcache_board_at(const struct boardcache_cache *cache,
                                      const struct boardcache_revision *revision,
                                      const struct boardcache_cancel *cancel,
                                      struct boardcache_board **out,
                                      struct boardcache_error **error);

/**
 * The findings that the revision adds to those of its merge base with `base`, as JSON: `{base, rev, passed, findings}`.
 * They are no failure of the call. A NULL `base` is HEAD for the staged changes, and the main branch for a commit.
 *
 * # Safety
 * `base` is NULL or NUL-terminated. The rest is as for `boardcache_board_at`.
 */
boardcache_status boardcache_check(const struct boardcache_cache *cache,
                                   const char *base,
                                   const struct boardcache_revision *revision,
                                   const struct boardcache_cancel *cancel,
                                   struct boardcache_text **out,
                                   struct boardcache_error **error);

/**
 * The commits that make a node drift, and the reasons why its readings are stale, as JSON: `{node, drift, evals, ...}`.
 * It is NULL if no node has this id.
 *
 * # Safety
 * `id` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_board_why(const struct boardcache_board *board,
                                       const char *id,
                                       struct boardcache_text **out,
                                       struct boardcache_error **error);

/**
 * Subscribes to changes, to be pulled with `boardcache_subscription_next`. While there is a subscriber, each change is
 * built as soon as it is known.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_subscribe_deltas(const struct boardcache_cache *cache,
                                              struct boardcache_subscription **out,
                                              struct boardcache_error **error);

/**
 * Like `boardcache_subscribe_deltas`, for a client that still holds the board with this tag. If that is one of the
 * cache's latest boards, the first frame is a patch from it. Otherwise, or with NULL, it is the whole board.
 *
 * # Safety
 * `tag` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_resume_deltas(const struct boardcache_cache *cache,
                                           const char *tag,
                                           struct boardcache_subscription **out,
                                           struct boardcache_error **error);

/**
 * Subscribes with a callback. It is called in order, on a thread of the subscription's own, with no lock held, and
 * never before `*out` is set. `destroy` may be NULL; it is called when the subscription ends, or when this call fails.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_subscribe_callback(const struct boardcache_cache *cache,
                                                boardcache_frame_fn on_frame,
                                                void *user_data,
                                                boardcache_destroy_fn destroy,
                                                struct boardcache_subscription **out,
                                                struct boardcache_error **error);

/**
 * Like `boardcache_subscribe_callback`, with a tag as for `boardcache_resume_deltas`.
 *
 * # Safety
 * `tag` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_resume_callback(const struct boardcache_cache *cache,
                                             const char *tag,
                                             boardcache_frame_fn on_frame,
                                             void *user_data,
                                             boardcache_destroy_fn destroy,
                                             struct boardcache_subscription **out,
                                             struct boardcache_error **error);

/**
 * Takes the next frame. It gives `BOARDCACHE_TIMEOUT` if none comes within `timeout_ms`, which may be 0 or
 * `BOARDCACHE_FOREVER`, and `BOARDCACHE_CLOSED` at the end.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_subscription_next(const struct boardcache_subscription *subscription,
                                               int64_t timeout_ms,
                                               struct boardcache_frame **out,
                                               struct boardcache_error **error);

/**
 * Subscribes to what no frame shows, to be pulled with `boardcache_subscription_next_notice`. The first notice has the
 * present state. Another comes when a refresh fails or recovers, and when a tag that `request` asks for changes.
 * `request` is JSON such as `{"review": true, "lint": true}`, or NULL for no tags.
 *
 * # Safety
 * `request` is NULL or NUL-terminated. `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_subscribe_notices(const struct boardcache_cache *cache,
                                               const char *request,
                                               struct boardcache_subscription **out,
                                               struct boardcache_error **error);

/**
 * Takes the next notice, as JSON: `{error, review, diagnostics, lint, evalLint}`. It waits and ends as
 * `boardcache_subscription_next` does.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_subscription_next_notice(const struct boardcache_subscription *subscription,
                                                      int64_t timeout_ms,
                                                      struct boardcache_text **out,
                                                      struct boardcache_error **error);

/**
 * Lends a descriptor that is readable while the subscription has a frame, a notice or the end to give. Only poll
 * it, and pull with a timeout of 0; freeing the subscription closes it.
 *
 * # Safety
 * `out` and `error` are NULL or writable.
 */
boardcache_status boardcache_subscription_fd(const struct boardcache_subscription *subscription,
                                             int *out,
                                             struct boardcache_error **error);

/**
 * Unsubscribes, and wakes whoever waits for a frame. Its callback does not start afterwards, and unless this is called
 * from a callback, it is not running and the destructor has run. Closing again does nothing. The destructor may free
 * the subscription.
 *
 * # Safety
 * `subscription` is NULL or has not been freed.
 */
void boardcache_subscription_close(const struct boardcache_subscription *subscription);

/**
 * Closes the subscription and frees it. If its destructor frees it too during this call, it is freed once.
 *
 * # Safety
 * `subscription` is NULL or has not been freed.
 */
void boardcache_subscription_free(struct boardcache_subscription *subscription);

/**
 * The text, NUL-terminated and valid until it is freed.
 */
const char *boardcache_text_data(const struct boardcache_text *text);

/**
 * The text's length in bytes, without the NUL.
 */
size_t boardcache_text_len(const struct boardcache_text *text);

/**
 * Frees the text.
 */
void boardcache_text_free(struct boardcache_text *text);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BOARDCACHE_H */
