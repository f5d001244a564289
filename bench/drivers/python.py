"""The benchmark's driver for Python: python.py ROOT. It answers each command with microseconds and the stats."""

from __future__ import annotations

import json
import math
import os
import sys
import time

import boardcache


class Driver:
    """Each public method is a command."""

    board: boardcache.Board
    text: bytes

    def __init__(self, root: str) -> None:
        self.root = root
        self.cache: boardcache.Cache | None = None
        self.frames: boardcache.Subscription | None = None

    def open(self, switches: str) -> None:
        watch, index = (switch == "1" for switch in switches.split())
        self.cache = boardcache.Cache(self.root, watch=watch, index=index, timeout=math.inf, build_timeout=math.inf)
        self.read()

    def read(self) -> None:
        assert self.cache
        self.board = self.cache.get_board()
        self.text = self.board.json

    def check(self) -> None:
        assert self.cache
        self.cache.invalidate("full")
        self.read()

    def quiet(self, times: str) -> None:
        for _ in range(int(times)):
            self.read()

    def review(self, node: str) -> None:
        self.board.node_review_json(node)

    def reviews(self) -> None:
        self.board.review_json()

    def follow(self) -> None:
        assert self.cache
        self.frames = self.cache.subscribe_deltas()

    def settle(self) -> None:
        self.read()
        while self.frames and (b'"phase":"loading"' in self.text or b'"phase":"updating"' in self.text):
            time.sleep(0.001)
            self.read()
        while self.frames and self.frames.next(0):
            pass

    def leave(self) -> None:
        if self.frames:
            self.frames.close()
        self.frames = None

    def apply(self, paths: str) -> None:
        assert self.cache
        source, target = paths.split()
        os.rename(source, target)
        self.board = self.cache.get_board()

    def rev(self, name: str) -> None:
        assert self.cache
        self.text = self.cache.board_at(name).json

    def gate(self) -> None:
        assert self.cache
        self.cache.check(staged=True)

    def lint(self, kind: str) -> None:
        assert self.cache
        self.cache.lint(evals=kind == "evals")

    def owners(self, path: str) -> None:
        assert self.cache
        self.cache.owners(path)

    def node(self, node: str) -> None:
        self.board.node(node)

    def listen(self) -> None:
        assert self.cache
        self.notices = self.cache.subscribe_notices(review=True)
        next(self.notices)

    def notice(self, paths: str) -> None:
        source, target = paths.split()
        os.rename(source, target)
        next(self.notices)

    def why(self, node: str) -> None:
        self.board.why(node)

    def evals(self, session: str) -> None:
        assert self.cache
        self.cache.session_evals(session)

    def caches(self, count: str) -> None:
        caches = [boardcache.Cache(self.root, timeout=math.inf, build_timeout=math.inf) for _ in range(int(count))]
        for cache in caches:
            self.text = cache.get_board().json
        for cache in caches:
            cache.close()

    def close(self) -> None:
        if self.cache:
            self.cache.close()
            del self.board, self.text
        self.cache = None


def main(root: str) -> None:
    driver = Driver(root)
    for line in sys.stdin:
        name, *arguments = line.rstrip("\n").split(" ", 1)
        if name == "idle":
            print("0 {}", flush=True)
            continue
        command = getattr(driver, name)
        start = time.perf_counter()
        command(*arguments)
        took = (time.perf_counter() - start) * 1e6 / (int(arguments[0]) if name in ("quiet", "caches") else 1)
        print(f"{took:.3f}", json.dumps(driver.cache.stats() if driver.cache else {}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
