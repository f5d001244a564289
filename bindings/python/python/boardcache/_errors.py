"""The exceptions. Each `code` is the name of the C interface's status."""

from __future__ import annotations


class Error(Exception):
    """The base of all that boardcache raises, apart from a `TypeError`."""

    code = "INTERNAL"


class InvalidArgumentError(Error, ValueError):
    """A value cannot be used."""

    code = "INVALID_ARGUMENT"


class NotARepositoryError(Error):
    """The folder is not inside a git work tree."""

    code = "NOT_A_REPOSITORY"


class ConfigError(Error):
    """A config file, or the project's layout, has to be fixed."""

    code = "CONFIG"


class RepositoryError(Error):
    """The repository is damaged, incomplete, or of a kind that cannot be read."""

    code = "REPOSITORY"


class IoError(Error, OSError):
    """The operating system reported an error, or a folder that the board needs cannot be listed."""

    code = "IO"


class HostError(Error):
    """The host's provider failed."""

    code = "HOST"


class ReadTimeoutError(Error, TimeoutError):
    """The read's time limit passed. The refresh goes on."""

    code = "TIMEOUT"


class WatchdogError(Error):
    """A refresh took longer than the build timeout, and was cancelled."""

    code = "WATCHDOG"


class CancelledError(Error):
    """The work was cancelled."""

    code = "CANCELLED"


class ClosedError(Error):
    """The cache or subscription is closed."""

    code = "CLOSED"


class ForkedError(Error):
    """The cache was opened by another process, before a `fork`."""

    code = "FORKED"


class IndexFileError(Error):
    """The index cannot be written or repaired. Reads never fail with this."""

    code = "INDEX"


class InternalError(Error):
    """A bug in boardcache."""

    code = "INTERNAL"


_BY_CODE = {kind.code: kind for kind in Error.__subclasses__()}


def from_code(code: str, message: str) -> Error:
    return _BY_CODE.get(code, InternalError)(message)
