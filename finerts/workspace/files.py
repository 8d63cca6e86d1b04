"""Checksums of files, which are read again only when their stamps have changed."""

import os
import stat
import time
from collections.abc import Callable

from xxhash import xxh3_64

from finerts.facts.hashing import ABSENT
from finerts.workspace.cache import Cache

FOLDER = "folder"
_SETTLED_NS = 2_000_000_000
"""Some file systems keep times this coarsely, so a younger file can change and keep its stamp."""


class Files:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._known: dict[str, tuple[tuple[int, ...], str]] = cache.get("stamps") or {}
        self._learned = False

    def checksum(self, path: str) -> str:
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return ABSENT
        if not stat.S_ISREG(status.st_mode):
            return FOLDER if stat.S_ISDIR(status.st_mode) else "special"
        stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
        known = self._known.get(path)
        if known and known[0] == stamp:
            return known[1]
        settled = time.time_ns() - max(status.st_ctime_ns, status.st_mtime_ns) > _SETTLED_NS
        digest = xxh3_64()
        try:
            with open(path, "rb", buffering=0) as file:
                while block := file.read(1 << 20):
                    digest.update(block)
        except OSError:
            return "unreadable"
        if settled:
            self._known[path] = (stamp, digest.hexdigest())
            self._learned = True
        return digest.hexdigest()

    def tree(self, top: str, skip: Callable[[str], bool] = lambda _: False) -> dict[str, str]:
        """Each file below a folder, by its path with `/`, in the order that the system lists."""
        found: dict[str, str] = {}
        self._walk(top, "", skip, found, {os.path.realpath(top)})
        return found

    def _walk(
        self,
        folder: str,
        prefix: str,
        skip: Callable[[str], bool],
        found: dict[str, str],
        linked: set[str],
    ) -> None:
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError:
            return
        for entry in entries:
            if not entry.is_dir():
                found[prefix + entry.name] = self.checksum(entry.path)
            elif not skip(entry.path):
                target = {os.path.realpath(entry.path)} if entry.is_symlink() else set()
                if not target & linked:
                    self._walk(entry.path, f"{prefix}{entry.name}/", skip, found, linked | target)

    def save(self) -> None:
        if self._learned:
            self._cache.put("stamps", self._known)
            self._learned = False
