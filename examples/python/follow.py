"""Prints a project's board, then each change: follow.py ROOT [FRAMES]"""

from __future__ import annotations

import itertools
import sys

import boardcache


def follow(root: str, frames: int | None) -> None:
    with boardcache.Cache(root) as cache:
        board = cache.get_board()
        print(f"board {board.etag}: {len(board.json)} bytes")

        for frame in itertools.islice(cache.subscribe_deltas(), frames):
            print(frame.event, frame.json.decode(), flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("usage: follow.py ROOT [FRAMES]")
    try:
        follow(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else None)
    except boardcache.Error as error:
        sys.exit(f"follow.py: {error}")
