"""A test task's class path: the project's classes and resources, and the libraries."""

import os
from collections import defaultdict
from functools import cached_property, lru_cache

from finerts.bytecode import jvm
from finerts.facts.classes import ClassSummary, package_of
from finerts.facts.hashing import ABSENT, checksum
from finerts.facts.task import TestTask
from finerts.workspace.cache import Cache
from finerts.workspace.files import FOLDER, Files
from finerts.workspace.jars import Library, library_at, unzip
from finerts.workspace.roots import Root
from finerts.workspace.summaries import Summaries

_JARS_KEPT_OPEN = 8


class ClassPath:
    """A snapshot, as its roots are."""

    def __init__(
        self, task: TestTask, roots: list[Root], files: Files, cache: Cache, summaries: Summaries
    ) -> None:
        self._task, self.roots, self._files, self._cache = task, roots, files, cache
        self._all_summaries = summaries
        self._unzipped = lru_cache(_JARS_KEPT_OPEN)(unzip)
        self.consulted: dict[str, ClassSummary | None] = {}
        """Every name that `summary` was asked for."""

    def class_names(self) -> list[str]:
        return list(dict.fromkeys(name for root in self.roots for name in root.classes))

    def test_class_names(self) -> list[str]:
        roots = (root for root in self.roots if root.path in self._task.test_folders)
        hidden = set(self._task.hidden)
        return [n for root in roots for n in root.classes if "-" not in n and n not in hidden]

    def _root_with(self, name: str) -> Root | None:
        for root in self.roots:
            if name in root.classes:
                return root
        return None

    def content_of(self, name: str) -> str:
        root = self._root_with(name)
        return root.classes[name] if root else ABSENT

    def summary(self, name: str) -> ClassSummary | None:
        """A class of the project."""
        if name not in self.consulted:
            self.consulted[name] = self._load(name)
        return self.consulted[name]

    def _load(self, name: str) -> ClassSummary | None:
        if not (root := self._root_with(name)):
            return None
        entry, content = name.replace(".", "/") + ".class", root.classes[name]
        if root.entries.get(entry) != content:
            return ClassSummary(name, content)  # It has a version for each release.
        return self._all_summaries.get(name, content, lambda: self.read(root.path, entry))

    def read(self, root: str, entry: str) -> bytes:
        if os.path.isfile(root):
            return self._unzipped(root).get(entry, b"")
        try:
            with open(os.path.join(root, entry), "rb") as file:
                return file.read()
        except FileNotFoundError:
            return b""

    @cached_property
    def libraries(self) -> list[Library]:
        own = set(self._task.project_roots)
        paths = (path for path in self._task.class_path if path not in own)
        return [library_at(path, self._files, self._cache) for path in paths]

    @cached_property
    def _by_package(self) -> dict[str, list[Library]]:
        by_package = defaultdict(list)
        for library in self.libraries:
            for package in library.packages:
                by_package[package].append(library)
        return dict(by_package)

    def libraries_with(self, package: str) -> list[str]:
        """The checksums of the jars that have classes in a package, in the order of the search."""
        return [library.content for library in self._by_package.get(package, ())]

    def resource(self, name: str) -> list[str]:
        """The checksum of each match, in the order of the search."""
        name = os.path.normpath(name).replace(os.sep, "/").strip("/")
        found = []
        for root in self.roots:
            if name in root.entries:
                found.append(root.entries[name])
            elif name == "." or name in root.folders:
                found.append(FOLDER)
        package = name.rpartition("/")[0].replace("/", ".") or "."
        if name.endswith(".class"):
            return found + self.libraries_with(package)
        return found + [library.content for library in self.libraries if name in library.resources]

    def outside_class(self, name: str) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
        """The supertypes and methods of a class of a library or the JDK, if it can be read."""
        libraries = self._by_package.get(package_of(name), [])
        key = checksum(name, [each.content for each in libraries], jvm.release_of(self._task.jdk))
        found = self._cache.remember(f"outside {key}", lambda: self._read_outside(name, libraries))
        return found or None

    def _read_outside(self, name: str, libraries: list[Library]) -> tuple[object, ...]:
        from finerts.bytecode.summarise import jdk_class_bytes

        entry = name.replace(".", "/") + ".class"
        data = next(filter(None, (unzip(each.path, entry).get(entry) for each in libraries)), None)
        if data is None and jvm.start(self._all_summaries.jdk) == self._task.jdk:
            data = jdk_class_bytes(name)
        summary = self._all_summaries.of_bytes(name, data) if data else None
        return (summary.supertypes, tuple(summary.members)) if summary and summary.readable else ()
