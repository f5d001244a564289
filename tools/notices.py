#!/usr/bin/env python3
"""Prints NOTICES.md: the licence of everything that our binaries bundle, from the crates' own files."""

import json
import pathlib
import re
import subprocess
import sys
from collections import defaultdict

SHIPPED = ["boardcache-cli", "boardcache-ffi", "boardcache-node", "boardcache-python"]
TARGETS = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "x86_64-unknown-linux-musl", "aarch64-apple-darwin"]
# C libraries inside -sys crates, whose licences are not the crates' own.
VENDORED = {"libdeflate-sys": "libdeflate/COPYING"}
# These projects leave their licence file out of their crates. Each is under MIT, which asks for the copyright lines and
# the permission notice. The lines are those of the project's licence file, and of code that it took from others.
COPYRIGHTS = {
    "https://github.com/astral-sh/ruff": [
        "Copyright (c) 2022 Charles Marsh",
        "Copyright (c) 2025-2026 Astral Software Inc.",
        "Copyright (c) 2026 OpenAI",
        "Copyright (c) 2020 RustPython Team",
        "Copyright (c) Rome Tools, Inc. and its affiliates.",
    ],
    "https://github.com/madsmtm/objc2": ["Copyright 2026 Mads Marquart"],
    "https://github.com/napi-rs/napi-rs": ["Copyright (c) 2020 LongYinan", "Copyright (c) 2018 GitHub"],
    "https://github.com/oxc-project/oxc": [
        "Copyright (c) 2024-present VoidZero Inc. & Contributors",
        "Copyright (c) 2023 Boshen",
        "Copyright (c) 2023 Eyal Kalderon",
        "Copyright 2014, 2015 The Rust Project Developers",
    ],
    "https://github.com/ruby/prism": [
        "Copyright 2022-present, Shopify Inc.",
        "Copyright (c) 2008-2009 Bjoern Hoehrmann <bjoern@hoehrmann.de>",
    ],
    "https://github.com/rust-lang/rust": ["Copyright (c) 2014-2026 The Rust Project Developers"],
    # Its licence file has no copyright line.
    "https://github.com/rust-lang/rust-analyzer": [],
}
# What the compilers link in, which cargo does not list. It is under MIT too.
RUNTIMES = {
    "The Rust standard library": [
        *COPYRIGHTS["https://github.com/rust-lang/rust"],
        "Copyright (c) 2014 Alex Crichton",
        "Copyright (c) 2015 The Gimli Developers",
        "Copyright (c) 2016 Amanieu d'Antras",
    ],
    "Zig's compiler runtime, in released binaries": ["Copyright (c) Zig contributors"],
}
ROOT = pathlib.Path(__file__).resolve().parent.parent
LICENCE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)", re.IGNORECASE)
HEADER = """# Third-party notices

Binaries of boardcache bundle the projects below, each under its own licence. Where a project offers a choice that
includes MIT, it is used under MIT. SQLite is in the public domain. `tools/notices.py` writes this file.
"""


def cargo(*arguments: str) -> str:
    return subprocess.run(
        ["cargo", *arguments, "--locked"], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def bundled() -> set[tuple[str, str]]:
    packages = [f"--package={name}" for name in SHIPPED]
    targets = [f"--target={name}" for name in TARGETS]
    listing = cargo("tree", *packages, *targets, "--edges=normal,no-proc-macro", "--prefix=none")
    return {(words[0], words[1][1:]) for words in map(str.split, listing.splitlines()) if words}


def licence_files(name: str, licence: str, folder: pathlib.Path) -> list[pathlib.Path]:
    files = sorted(path for path in folder.iterdir() if path.is_file() and LICENCE_FILE.match(path.name))
    mit = [path for path in files if "MIT" in path.name.upper()]
    chosen = mit if mit and " AND " not in licence else files
    return [*chosen, folder / VENDORED[name]] if name in VENDORED else chosen


def mit_licence(copyrights: list[str]) -> str:
    ours = (ROOT / "LICENSE").read_text()
    return "\n".join([*copyrights, "", ours[ours.index("Permission is hereby granted") :]]).strip()


def section(title: str, text: str) -> str:
    return f"## {title}\n\n````text\n{text}\n````\n"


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
            if "MIT" not in licence or " AND " in licence or package["repository"] not in COPYRIGHTS:
                sys.exit(
                    f"{name} ({licence}) has no licence file: add what {package['repository']} asks for to this script"
                )
            without_file[package["repository"]].add(name)
        for file in files:
            text = "\n".join(line.rstrip() for line in file.read_text(errors="replace").strip("\n").splitlines())
            by_text.setdefault(" ".join(text.split()), (text, set()))[1].add(name)

    sections = [HEADER]
    for text, names in sorted(by_text.values(), key=lambda entry: sorted(entry[1])):
        sections.append(section(", ".join(sorted(names)), text))
    for repository, names in sorted(without_file.items()):
        sections.append(section(", ".join(sorted(names)), mit_licence(COPYRIGHTS[repository])))
    for name, copyrights in RUNTIMES.items():
        sections.append(section(name, mit_licence(copyrights)))
    sys.stdout.write("\n".join(sections))


if __name__ == "__main__":
    main()
