#!/usr/bin/env python3
"""Prints NOTICES.md: the licence of everything that our binaries bundle, from the crates' own files."""

import json
import pathlib
import re
import subprocess
import sys
from collections import defaultdict

SHIPPED = ["boardcache-cli", "boardcache-ffi", "boardcache-node", "boardcache-python"]
# C libraries inside -sys crates, whose licences are not the crates' own.
VENDORED = {"libgit2-sys": "libgit2/COPYING", "libdeflate-sys": "libdeflate/COPYING", "libz-sys": "src/zlib/LICENSE"}
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)", re.IGNORECASE)
HEADER = """# Third-party notices

Binaries of boardcache bundle the projects below, each under its own licence. Where a project offers a choice that
includes MIT, it is used under MIT. libgit2 is under the GPL, version 2, with an exception that allows linking it into
any program. SQLite is in the public domain. `tools/notices.py` writes this file.
"""


def cargo(*arguments: str) -> str:
    root = pathlib.Path(__file__).resolve().parent.parent
    return subprocess.run(
        ["cargo", *arguments, "--locked"], cwd=root, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def bundled() -> set[tuple[str, str]]:
    packages = [f"--package={name}" for name in SHIPPED]
    targets = ["--target=x86_64-unknown-linux-gnu", "--target=aarch64-apple-darwin"]
    listing = cargo("tree", *packages, *targets, "--edges=normal,no-proc-macro", "--prefix=none")
    return {(words[0], words[1][1:]) for words in map(str.split, listing.splitlines()) if words}


def licence_files(name: str, licence: str, folder: pathlib.Path) -> list[pathlib.Path]:
    files = sorted(path for path in folder.iterdir() if path.is_file() and LICENCE_FILE.match(path.name))
    mit = [path for path in files if "MIT" in path.name.upper()]
    chosen = mit if mit and " AND " not in licence else files
    return [*chosen, folder / VENDORED[name]] if name in VENDORED else chosen


def main() -> None:
    wanted = bundled()
    by_text: dict[str, tuple[str, set[str]]] = {}
    without_file: dict[str, set[str]] = defaultdict(set)
    for package in json.loads(cargo("metadata", "--format-version=1"))["packages"]:
        name, licence = package["name"], package["license"] or ""
        if package["source"] is None or (name, package["version"]) not in wanted:
            continue
        files = licence_files(name, licence, pathlib.Path(package["manifest_path"]).parent)
        if not files:
            without_file[licence].add(f"{name} ({package['repository']})")
        for file in files:
            text = "\n".join(line.rstrip() for line in file.read_text(errors="replace").strip("\n").splitlines())
            by_text.setdefault(" ".join(text.split()), (text, set()))[1].add(name)

    sections = [HEADER]
    for text, names in sorted(by_text.values(), key=lambda entry: sorted(entry[1])):
        sections.append(f"## {', '.join(sorted(names))}\n\n````text\n{text}\n````\n")
    for licence, names in sorted(without_file.items()):
        listed = "".join(f"- {name}\n" for name in sorted(names))
        sections.append(f"## Under {licence}, with no licence file in the package\n\n{listed}")
    sys.stdout.write("\n".join(sections))


if __name__ == "__main__":
    main()
