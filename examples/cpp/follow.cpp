// Prints a project's board, then each change, from a callback: follow ROOT [FRAMES]
#include <boardcache.hpp>
#include <future>
#include <iostream>

int main(int argc, char **argv) try {
    using boardcache::view;
    if (argc < 2) {
        std::cerr << "usage: follow ROOT [FRAMES]\n";
        return 2;
    }
    long frames_left = argc > 2 ? std::stol(argv[2]) : -1;

    auto cache = boardcache::open(argv[1]);
    auto board = boardcache::get_board(cache.get());
    std::cout << "board " << view(boardcache_board_etag(board.get())) << ": " << boardcache_board_json(board.get()).len
              << " bytes\n";
    if (frames_left == 0) return 0;

    std::promise<void> done;
    auto print = [&](const boardcache_frame *frame) {
        if (frames_left == 0) return;
        std::cout << view(boardcache_frame_event(frame)) << ' ' << view(boardcache_frame_json(frame)) << std::endl;
        if (--frames_left == 0) done.set_value();
    };
    auto deltas = boardcache::subscribe(cache.get(), print, [&](auto thrown) { done.set_exception(thrown); });
    done.get_future().get();
} catch (const std::exception &failure) {
    std::cerr << "follow: " << failure.what() << '\n';
    return 1;
}
