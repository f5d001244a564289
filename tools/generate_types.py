#!/usr/bin/env python3
"""Writes the TypeScript and Python types, and the page of fields, from `boardcache schema`.

With --check, it fails if they are not current. Either way, it checks the tables of errors that are written by
hand against the one in the core.
"""

from __future__ import annotations

import json
import subprocess
import sys

sys.dont_write_bytecode = True

from command import ROOT, built_command  # noqa: E402
from typegen import markdown, python, typescript  # noqa: E402
from typegen.schema import Definitions, words_of  # noqa: E402

GENERATED = {
    "bindings/node/lib/types/generated.ts": typescript.module,
    "bindings/python/python/boardcache/types.py": python.module,
    "docs/fields.md": markdown.page,
}
# How each file names an error's code. The C library's own table is checked when it is compiled.
ERROR_TABLES = {
    "bindings/python/python/boardcache/_errors.py": '    code = "{}"',
    "docs/node.md": "`{}`",
    "docs/python.md": "`{}`",
    "include/boardcache.h": "#define BOARDCACHE_{} ",
}


def read_definitions() -> Definitions:
    definitions: Definitions = json.loads(subprocess.check_output([built_command(), "schema"]))["$defs"]
    return definitions


def main(arguments: list[str]) -> int:
    if arguments not in ([], ["--check"]):
        sys.exit("usage: generate_types.py [--check]")
    definitions = read_definitions()
    problems = []
    for path, write in GENERATED.items():
        text = write(definitions)
        if not arguments:
            (ROOT / path).write_text(text, encoding="utf-8")
        elif (ROOT / path).read_text(encoding="utf-8") != text:
            problems.append(f"{path} is not current; run tools/generate_types.py")
    for path, pattern in ERROR_TABLES.items():
        text = (ROOT / path).read_text(encoding="utf-8")
        codes = [code for code, _ in words_of(definitions["ErrorCode"])]
        problems += [f"{path} lacks the error {code}" for code in codes if pattern.format(code) not in text]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
