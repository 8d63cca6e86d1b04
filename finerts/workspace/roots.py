"""The folders and jars that hold the project's own code. Each is listed once for all tasks."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from finerts.facts.hashing import ABSENT, checksum, checksum_of_bytes
from finerts.workspace.cache import Cache
from finerts.workspace.files import FOLDER, Files
from finerts.workspace.jars import VERSIONED, folders_of, unzip


class Root:
    """A snapshot. `entries` has the checksum of each file, by its path with `/`."""

    def __init__(self, path: str, entries: dict[str, str]) -> None:
        self.path, self.entries = path, entries

    @cached_property
    def digest(self) -> str:
        return checksum(sorted(self.entries.items()))

    @cached_property
    def folders(self) -> set[str]:
        return folders_of(self.entries)

    @cached_property
    def classes(self) -> dict[str, str]:
        """The checksum of each class, by its name."""
        found, variants = {}, defaultdict(list)
        for entry, content in self.entries.items():
            if entry.endswith(".class"):
                versioned = entry.startswith("META-INF/") and VERSIONED.match(entry)
                name = entry[versioned.end() if versioned else 0 : -len(".class")].replace("/", ".")
                if not versioned:
                    found[name] = content
                elif os.path.isfile(self.path):
                    # Only a jar is multi-release. Which version the JVM takes is not recorded.
                    variants[name].append(content)
        return found | {n: checksum(found.get(n, ABSENT), its) for n, its in variants.items()}


class Roots:
    def __init__(self, files: Files, cache: Cache) -> None:
        self._files, self._cache = files, cache
        self._listed: dict[str, Root] = {}
        self._outdated: dict[str, Root] = {}

    def at(self, path: str) -> Root:
        if path not in self._listed:
            entries, old = self._entries(path), self._outdated.get(path)
            self._listed[path] = old if old and old.entries == entries else Root(path, entries)
        return self._listed[path]

    def forget(self, paths: Iterable[str] | None = None) -> None:
        """After something may have written to these, or to any."""
        for path in self._listed.keys() & set(self._listed if paths is None else paths):
            self._outdated[path] = self._listed.pop(path)

    def forget_around(self, folders: Iterable[str]) -> None:
        """These, and the roots that hold them."""
        inner = [folder + os.sep for folder in folders]
        self.forget([p for p in self._listed if any(f.startswith(p + os.sep) for f in inner)])

    def _entries(self, path: str) -> dict[str, str]:
        content = self._files.checksum(path)
        if content in (FOLDER, ABSENT):
            return self._files.tree(path)
        entries: dict[str, str] = self._cache.remember(
            f"entries {content}",
            lambda: {name: checksum_of_bytes(data) for name, data in unzip(path).items()},
        )
        return entries
