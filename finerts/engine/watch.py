"""Tells when a project's files were saved."""

import os
from collections.abc import Iterator

from watchfiles import watch

from finerts.build.direct.profile import is_never_input

_QUIET_MILLISECONDS = 30


def saves(root: str, ignored: set[str]) -> Iterator[None]:
    """Yields once at the start, and then after each save, also one made while the caller worked.

    The caller adds the files that tests wrote to `ignored`, or such a test would never rest.
    """

    def is_input(path: str) -> bool:
        folder = path
        while len(folder) > len(root):
            if is_never_input(folder):
                return False
            folder = os.path.dirname(folder)
        return path not in ignored and not os.path.isdir(path)

    batches = watch(
        root,
        watch_filter=lambda _, path: is_input(path),
        step=_QUIET_MILLISECONDS,
        rust_timeout=200,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for number, changes in enumerate(batches):
        if changes or number == 0:
            yield
