"""Finds the boardcache command for the other tools."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def built_command() -> Path:
    """The one that BOARDCACHE_COMMAND names, or else one that is built from this checkout."""
    if given := os.environ.get("BOARDCACHE_COMMAND"):
        return Path(given)
    subprocess.run(["cargo", "build", "--quiet", "--release", "--package", "boardcache-cli"], cwd=ROOT, check=True)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release/boardcache"
