"""Builds a SpexCode project's board in your process, once per change, and pushes deltas.

with boardcache.Cache("path/to/project") as cache:
    print(cache.get_board().data["nodes"])
"""

from . import types
from ._board import Board
from ._cache import Cache
from ._errors import (
    CancelledError,
    ClosedError,
    ConfigError,
    Error,
    ForkedError,
    HostError,
    IndexFileError,
    InternalError,
    InvalidArgumentError,
    IoError,
    NotARepositoryError,
    ReadTimeoutError,
    RepositoryError,
    WatchdogError,
)
from ._frame import DeltaFrame, Frame, FullFrame, apply_frame
from ._native import VERSION, Cancel
from ._subscription import NoticeSubscription, Subscription
from .types import LogRecord

__version__ = VERSION

__all__ = [
    "Board",
    "Cache",
    "Cancel",
    "CancelledError",
    "ClosedError",
    "ConfigError",
    "DeltaFrame",
    "Error",
    "ForkedError",
    "Frame",
    "FullFrame",
    "HostError",
    "IndexFileError",
    "InternalError",
    "InvalidArgumentError",
    "IoError",
    "LogRecord",
    "NotARepositoryError",
    "NoticeSubscription",
    "ReadTimeoutError",
    "RepositoryError",
    "Subscription",
    "WatchdogError",
    "apply_frame",
    "types",
]
