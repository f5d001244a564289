#!/usr/bin/env python3
"""Draws the README's picture: what the command prints for a small project. With --check, fails if it is not current."""

from __future__ import annotations

import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True

from command import ROOT, built_command  # noqa: E402

PICTURE = ROOT / "docs/example.svg"
COMMANDS = ["tree", "why cart"]
PROJECT = r"""
node() { mkdir -p ".spec/$1" && printf -- "---\n$2\n---\n" > ".spec/$1/spec.md"; }
scenario() { printf '  - name: %s\n    code: src/cart.js#%s\n' "$1" "$2"; }
passed() { printf '{"scenario":"%s","codeSha":"%s","verdict":{"status":"pass"}}\n' "$1" "$(git rev-parse HEAD)"; }
commit() { git add -A && git commit -qm "$1" --date "$2T12:00:00Z"; }

git init -q -b main . && mkdir -p src .spec/.issues
echo '{"dashboard": {"title": "Corner shop"}}' > spexcode.json
node shop 'title: The shop'
node shop/cart 'title: Cart\ncode: src/cart.js'
node shop/login 'title: Login\ncode: src/login.js'
node shop/search 'title: Search\nstatus: pending'
{ printf -- '---\nscenarios:\n'; scenario 'adds an item' add; scenario 'sums the prices' total; echo ---; } \
    > .spec/shop/cart/eval.md
printf -- '---\nconcern: Login is slow\nnodes: login\n---\n' > .spec/.issues/slow-login.md
echo 'export const login = () => true' > src/login.js
printf 'export const add = () => 1\nexport const total = () => 0\n' > src/cart.js
commit 'Open the shop' 2026-03-02
{ passed 'adds an item'; passed 'sums the prices'; } > .spec/shop/cart/evals.ndjson
commit 'Run the scenarios' 2026-03-02
printf 'export const add = () => 1\nexport const total = () => 10\n' > src/cart.js
commit 'Add a delivery charge' 2026-03-09
"""
# The SVG attribute for each of the terminal's style codes.
STYLES = {
    "1": 'font-weight="bold"',
    "2": 'fill-opacity="0.65"',
    "31": 'fill="#ff7b72"',
    "32": 'fill="#7ee787"',
    "33": 'fill="#e3b341"',
    "35": 'fill="#d2a8ff"',
    "36": 'fill="#79c0ff"',
    "90": 'fill="#8b949e"',
}
ESCAPE = re.compile(r"\x1b\[(\d+)m")
FONT_SIZE, CHARACTER_WIDTH, LINE_HEIGHT, MARGIN = 13, 8, 17, 16


def transcript() -> list[str]:
    """The commands and their output, with colours. The clock and the names are fixed, so the commit ids are too."""
    program = built_command()
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, "shop")
        project.mkdir()
        environment = {"PATH": os.environ["PATH"], "HOME": home, "CLICOLOR_FORCE": "1", "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environment[f"GIT_{role}_NAME"] = "demo"
            environment[f"GIT_{role}_EMAIL"] = "demo@example.test"
            environment[f"GIT_{role}_DATE"] = "2026-03-09T12:00:00Z"
        subprocess.run(["sh", "-ec", PROJECT], cwd=project, env=environment, check=True)
        lines = []
        for command in COMMANDS:
            output = subprocess.check_output([program, *command.split()], cwd=project, env=environment)
            lines += [f"\x1b[36m$ boardcache {command}\x1b[0m", *output.decode().splitlines(), ""]
    return lines[:-1]


def spans(line: str) -> str:
    attributes: list[str] = []
    pieces = []
    # Texts and style codes alternate.
    for place, piece in enumerate(ESCAPE.split(line)):
        if place % 2 == 1:
            attributes = [] if piece == "0" else [*attributes, STYLES[piece]]
        elif piece:
            pieces.append(f"<{' '.join(['tspan', *attributes])}>{html.escape(piece)}</tspan>")
    return "".join(pieces)


def picture(lines: list[str]) -> str:
    width = 2 * MARGIN + CHARACTER_WIDTH * max(len(ESCAPE.sub("", line)) for line in lines)
    height = 2 * MARGIN + LINE_HEIGHT * len(lines)
    texts = "".join(
        f'<text x="{MARGIN}" y="{MARGIN + FONT_SIZE + LINE_HEIGHT * row}" xml:space="preserve">{spans(line)}</text>\n'
        for row, line in enumerate(lines)
        if line
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"\n'
        f' font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="{FONT_SIZE}" fill="#e6edf3">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#161b22"/>\n{texts}</svg>\n'
    )


def main(arguments: list[str]) -> None:
    if arguments not in ([], ["--check"]):
        sys.exit("usage: draw_example.py [--check]")
    text = picture(transcript())
    if not arguments:
        PICTURE.write_text(text, encoding="utf-8")
    elif PICTURE.read_text(encoding="utf-8") != text:
        sys.exit("docs/example.svg is not current; run tools/draw_example.py")


if __name__ == "__main__":
    main(sys.argv[1:])
