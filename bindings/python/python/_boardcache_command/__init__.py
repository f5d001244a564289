"""The `boardcache` command. Hooks start it on every commit, so it loads the extension without the package around it."""

import os
import sys
from importlib.machinery import PathFinder


def main() -> int:
    package = os.path.join(os.path.dirname(os.path.dirname(__file__)), "boardcache")
    spec = PathFinder.find_spec("boardcache._native", [package])
    if spec is None or spec.loader is None or (native := spec.loader.create_module(spec)) is None:
        raise ImportError(f"{package} has no extension for this Python. Install boardcache again.")
    spec.loader.exec_module(native)
    status: int = native.run_command(sys.argv[1:])
    return status
