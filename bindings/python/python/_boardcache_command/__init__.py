"""The `boardcache` command. Hooks start it on every commit, so it loads the extension without the package around it."""

import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec


def main() -> int:
    path = os.path.join(os.path.dirname(os.path.dirname(__file__)), "boardcache", "_native.abi3.so")
    loader = ExtensionFileLoader("boardcache._native", path)
    native = loader.create_module(ModuleSpec(loader.name, loader, origin=path))
    loader.exec_module(native)
    status: int = native.run_command(sys.argv[1:])
    return status
