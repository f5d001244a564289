// Ownership and exceptions for boardcache.h, in C++17.

#ifndef BOARDCACHE_HPP
#define BOARDCACHE_HPP

#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "boardcache.h"

namespace boardcache {

struct deleter {
    void operator()(boardcache_board *it) const noexcept { boardcache_board_free(it); }
    void operator()(boardcache_cache *it) const noexcept { boardcache_free(it); }
    void operator()(boardcache_cancel *it) const noexcept { boardcache_cancel_free(it); }
    void operator()(boardcache_error *it) const noexcept { boardcache_error_free(it); }
    void operator()(boardcache_frame *it) const noexcept { boardcache_frame_free(it); }
    void operator()(boardcache_read *it) const noexcept { boardcache_read_free(it); }
    void operator()(boardcache_subscription *it) const noexcept { boardcache_subscription_free(it); }
    void operator()(boardcache_text *it) const noexcept { boardcache_text_free(it); }
};

template <class T> using owned = std::unique_ptr<T, deleter>;

/// A failed call. `what()` is the library's message.
struct error : std::runtime_error {
    boardcache_status status;

    explicit error(const boardcache_error *cause)
        : std::runtime_error(boardcache_error_message(cause)), status(boardcache_error_status(cause)) {}
};

inline std::string_view view(boardcache_str text) noexcept { return {text.data, text.len}; }

inline std::string_view view(const owned<boardcache_text> &text) noexcept {
    return {boardcache_text_data(text.get()), boardcache_text_len(text.get())};
}

/// The view would outlive its text. Use `string`, or keep the text in a variable.
std::string_view view(const owned<boardcache_text> &&) = delete;

inline std::string string(const owned<boardcache_text> &text) { return std::string(view(text)); }

/// Calls a function whose last parameter is `error`, and throws if it fails.
template <class Function, class... Inputs> void call(Function function, Inputs... inputs) {
    boardcache_error *cause = nullptr;
    if (function(inputs..., &cause) != BOARDCACHE_OK) throw error(owned<boardcache_error>(cause).get());
}

/// Calls a function whose last parameters are `out` and `error`, and returns what it made.
template <class T, class Function, class... Inputs> owned<T> make(Function function, Inputs... inputs) {
    T *out = nullptr;
    call(function, inputs..., &out);
    return owned<T>(out);
}

/// The callbacks of `boardcache_options`. If the provider or the summariser throws, its request fails with the
/// exception's text. An exception from the log sink is dropped.
struct callbacks {
    std::function<void(std::string_view kind, std::string_view message)> log;
    std::function<std::string(std::string_view request)> provider;
    std::function<std::string(std::string_view request)> summariser;
};

namespace detail {

template <class T> void destroy(void *user_data) noexcept { delete static_cast<T *>(user_data); }

inline void log(void *user_data, const char *kind, const char *message) noexcept {
    try {
        static_cast<callbacks *>(user_data)->log(kind, message);
    } catch (...) {
    }
}

template <auto Member> void respond(void *user_data, boardcache_request *request) noexcept {
    try {
        std::string json = (static_cast<callbacks *>(user_data)->*Member)(view(boardcache_request_json(request)));
        boardcache_request_answer(request, json.data(), json.size(), nullptr);
    } catch (const std::exception &thrown) {
        boardcache_request_fail(request, thrown.what());
    } catch (...) {
        boardcache_request_fail(request, "it threw an exception");
    }
}

struct subscriber {
    std::function<void(const boardcache_frame *)> on_frame;
    std::function<void(std::exception_ptr)> on_exception;
};

inline int deliver(void *user_data, const boardcache_frame *frame) noexcept {
    auto *to = static_cast<subscriber *>(user_data);
    try {
        to->on_frame(frame);
        return 0;
    } catch (...) {
        try {
            to->on_exception(std::current_exception());
        } catch (...) {
        }
        return 1;
    }
}

template <class T, class Next> owned<T> take(Next next, const boardcache_subscription *subscription, int64_t timeout_ms) {
    T *item = nullptr;
    boardcache_error *cause = nullptr;
    boardcache_status status = next(subscription, timeout_ms, &item, &cause);
    owned<boardcache_error> failure(cause);
    if (status != BOARDCACHE_OK && status != BOARDCACHE_TIMEOUT) throw error(failure.get());
    return owned<T>(item);
}

} // namespace detail

/// Opens a cache. The size, the callbacks, `user_data` and `destroy` of `options` are set here.
inline owned<boardcache_cache> open(const char *root, boardcache_options options = {}, callbacks hooks = {}) {
    options.struct_size = sizeof options;
    options.log = hooks.log ? detail::log : nullptr;
    options.provider = hooks.provider ? &detail::respond<&callbacks::provider> : nullptr;
    options.summariser = hooks.summariser ? &detail::respond<&callbacks::summariser> : nullptr;
    options.user_data = new callbacks(std::move(hooks));
    options.destroy = detail::destroy<callbacks>;
    return make<boardcache_cache>(boardcache_open, root, &options);
}

/// Waits for a board. The size of `options` is set here.
inline owned<boardcache_board> get_board(const boardcache_cache *cache, boardcache_read_options options = {}) {
    options.struct_size = sizeof options;
    return make<boardcache_board>(boardcache_get_board, cache, &options);
}

/// Says that something has changed, and returns at once.
inline void invalidate(const boardcache_cache *cache, boardcache_scope scope = BOARDCACHE_SCOPE_FULL) {
    call(boardcache_invalidate, cache, scope);
}

/// Subscribes, for `next`. With the tag of a board that the subscriber still holds, the first frame may be a patch from it.
inline owned<boardcache_subscription> subscribe_deltas(const boardcache_cache *cache, const char *tag = nullptr) {
    if (tag) return make<boardcache_subscription>(boardcache_resume_deltas, cache, tag);
    return make<boardcache_subscription>(boardcache_subscribe_deltas, cache);
}

/// The next frame, or null if none comes in time. At the end it throws, with the status BOARDCACHE_CLOSED.
inline owned<boardcache_frame> next(const boardcache_subscription *subscription, int64_t timeout_ms = BOARDCACHE_FOREVER) {
    return detail::take<boardcache_frame>(boardcache_subscription_next, subscription, timeout_ms);
}

/// Subscribes, for `next_notice`. `request` is JSON that names the tags which the notices should have.
inline owned<boardcache_subscription> subscribe_notices(const boardcache_cache *cache, const char *request = nullptr) {
    return make<boardcache_subscription>(boardcache_subscribe_notices, cache, request);
}

/// The next notice, as JSON. It waits and ends as `next` does.
inline owned<boardcache_text> next_notice(const boardcache_subscription *subscription, int64_t timeout_ms = BOARDCACHE_FOREVER) {
    return detail::take<boardcache_text>(boardcache_subscription_next_notice, subscription, timeout_ms);
}

/// Subscribes with a callback. If it throws, `on_exception` receives that, and the subscription ends.
inline owned<boardcache_subscription> subscribe(const boardcache_cache *cache,
                                                std::function<void(const boardcache_frame *)> on_frame,
                                                std::function<void(std::exception_ptr)> on_exception) {
    auto *to = new detail::subscriber{std::move(on_frame), std::move(on_exception)};
    return make<boardcache_subscription>(boardcache_subscribe_callback, cache, detail::deliver, to,
                                         detail::destroy<detail::subscriber>);
}

/// The commit that git knows by `name`, such as "main~3". The result points to `name`, and does not copy it.
inline boardcache_revision commit(const char *name = "HEAD") noexcept {
    return {sizeof(boardcache_revision), 0, name, nullptr};
}

/// The staged changes, as if they were committed now with `message`. The result points to it, and does not copy it.
inline boardcache_revision staged(const char *message = nullptr) noexcept {
    return {sizeof(boardcache_revision), 1, nullptr, message};
}

/// The board that a checkout of the revision would have, without sessions.
inline owned<boardcache_board> board_at(const boardcache_cache *cache, const boardcache_revision &revision = commit(),
                                        const boardcache_cancel *cancel = nullptr) {
    return make<boardcache_board>(boardcache_board_at, cache, &revision, cancel);
}

/// The findings that the revision adds to those of its merge base with `base`, as JSON. They do not throw. Without a
/// `base`, the staged changes are compared with HEAD, and a commit with the main branch.
inline owned<boardcache_text> check(const boardcache_cache *cache, const boardcache_revision &revision = commit(),
                                    const char *base = nullptr, const boardcache_cancel *cancel = nullptr) {
    return make<boardcache_text>(boardcache_check, cache, base, &revision, cancel);
}

/// `check` with all its choices, which `request` gives as JSON.
inline owned<boardcache_text> check_with(const boardcache_cache *cache, const char *request,
                                         const boardcache_cancel *cancel = nullptr) {
    return make<boardcache_text>(boardcache_check_with, cache, request, cancel);
}

/// The findings of SpexCode's lint, as JSON. Without a `request`, they are those of the specs on disk.
inline owned<boardcache_text> lint(const boardcache_cache *cache, const char *request = nullptr,
                                   const boardcache_cancel *cancel = nullptr) {
    return make<boardcache_text>(boardcache_lint, cache, request, cancel);
}

/// The owners of the files that `request` names, as JSON.
inline owned<boardcache_text> owners(const boardcache_cache *cache, const char *request,
                                     const boardcache_cancel *cancel = nullptr) {
    return make<boardcache_text>(boardcache_owners, cache, request, cancel);
}

/// One item of the board's `nodes`, as JSON. It is null if none has this id.
inline owned<boardcache_text> node(const boardcache_board *board, const char *id) {
    return make<boardcache_text>(boardcache_board_node, board, id);
}

/// Why the node drifts, and why its readings are stale, as JSON. It is null if no node has this id.
inline owned<boardcache_text> why(const boardcache_board *board, const char *id) {
    return make<boardcache_text>(boardcache_board_why, board, id);
}

} // namespace boardcache

#endif
