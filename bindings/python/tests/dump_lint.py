"""Prints the lint's report for the current folder, for the conformance cases: dump_lint.py REQUEST"""

import json
import sys

import boardcache

with boardcache.Cache(".") as cache:
    json.dump(cache.lint(**json.loads(sys.argv[1])), sys.stdout)
