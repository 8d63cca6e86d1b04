"""Whether what a build read outside the project can be vouched for after that build."""

import contextlib
import os
from collections.abc import Callable, Iterator

MOST_FILES, MOST_BYTES = 50_000, 1 << 30
TOO_LARGE, UNSETTLED = "too large", "unsettled"


def doubt_about(path: str, since_ns: int, skip: Callable[[str], bool]) -> str:
    """`UNSETTLED` if it was written after the build began, which may have read it before."""
    size = 0
    for number, status in enumerate(_statuses(path, skip)):
        size += status.st_size
        if number > MOST_FILES or size > MOST_BYTES:
            return TOO_LARGE
        if status.st_ctime_ns >= since_ns:
            return UNSETTLED
    return ""


def _statuses(top: str, skip: Callable[[str], bool]) -> Iterator[os.stat_result]:
    with contextlib.suppress(OSError, ValueError):
        yield os.stat(top)
    for folder, below, files in os.walk(top, followlinks=True) if os.path.isdir(top) else ():
        below[:] = [name for name in below if not skip(os.path.join(folder, name))]
        for name in (*below, *files):
            with contextlib.suppress(OSError):
                yield os.stat(os.path.join(folder, name))
