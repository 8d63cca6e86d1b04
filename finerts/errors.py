"""Expected failures, and the exit statuses that scripts can rely on."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    TESTS_FAILED = 1
    USAGE = 2
    BUILD_FAILED = 3
    FAULT = 4
    INTERRUPTED = 130


class FinertsError(Exception):
    """What failed, then why, then what to do. The command line words it."""

    status = Exit.FAULT

    def __init__(self, what: str, cause: str = "", hint: str = "") -> None:
        super().__init__(what)
        self.what, self.cause, self.hint = what, cause, hint


class UsageError(FinertsError):
    status = Exit.USAGE


class BuildError(FinertsError):
    status = Exit.BUILD_FAILED


class NeedsBuildError(Exception):
    """A run cannot be shown equal to the build tool's, so the build tool must do it."""
