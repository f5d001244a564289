"""Prints {board, review} for the conformance cases: dump.py ROOT"""

import json
import sys

import boardcache

with boardcache.Cache(sys.argv[1]) as cache:
    board = cache.get_board()
    json.dump({"board": board.data, "review": board.review()}, sys.stdout)
