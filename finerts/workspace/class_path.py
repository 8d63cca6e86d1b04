"""A test task's class path: the project's classes and resources, and the libraries."""

import os
from collections import defaultdict
from functools import cached_property

from finerts.bytecode import jvm
from finerts.facts.classes import ClassSummary, package_of
from finerts.facts.hashing import ABSENT, checksum, checksum_of_bytes
from finerts.facts.task import TestTask
from finerts.workspace.cache import Cache
from finerts.workspace.files import FOLDER, Files
from finerts.workspace.jars import VERSIONED, Library, folders_of, library_at, unzip
from finerts.workspace.summaries import Summaries


class ClassPath:
    """A snapshot: the project's entries are listed once, when it is made."""

    def __init__(self, task: TestTask, files: Files, cache: Cache, summaries: Summaries) -> None:
        self._task, self._files, self._cache = task, files, cache
        self._all_summaries = summaries
        self._open_jar: tuple[str, dict[str, bytes]] = ("", {})
        self.roots = {root: self._entries(root) for root in task.project_roots}
        self._sources: dict[str, tuple[str, str]] = {}
        self._variants: dict[str, list[str]] = defaultdict(list)
        for root, entries in self.roots.items():
            for entry in entries:
                if entry.endswith(".class"):
                    self._add_class(root, entry)
        self._summaries: dict[str, ClassSummary | None] = {}

    def _entries(self, root: str) -> dict[str, str]:
        content = self._files.checksum(root)
        if content in (FOLDER, ABSENT):
            return self._files.tree(root)
        entries: dict[str, str] = self._cache.remember(
            f"entries {content}",
            lambda: {name: checksum_of_bytes(data) for name, data in unzip(root).items()},
        )
        return entries

    def _add_class(self, root: str, entry: str) -> None:
        versioned = entry.startswith("META-INF/") and VERSIONED.match(entry)
        name = entry[versioned.end() if versioned else 0 : -len(".class")].replace("/", ".")
        if not versioned:
            self._sources.setdefault(name, (root, entry))
        elif os.path.isfile(root):
            # Only a jar is multi-release. Which version the JVM takes is not recorded.
            self._variants[name].append(self.roots[root][entry])

    def class_names(self) -> list[str]:
        return list(self._sources | self._variants)

    def test_class_names(self) -> list[str]:
        entries = self.roots.get(self._task.test_classes, ())
        return [
            entry[: -len(".class")].replace("/", ".")
            for entry in entries
            if entry.endswith(".class") and "-" not in entry
        ]

    def content_of(self, name: str) -> str:
        source = self._sources.get(name)
        content = self.roots[source[0]][source[1]] if source else ABSENT
        return checksum(content, self._variants[name]) if name in self._variants else content

    def summary(self, name: str) -> ClassSummary | None:
        """A class of the project."""
        if name not in self._summaries:
            self._summaries[name] = self._load(name)
        return self._summaries[name]

    def _load(self, name: str) -> ClassSummary | None:
        if name in self._variants:
            return ClassSummary(name, self.content_of(name))
        if name not in self._sources:
            return None
        root, entry = self._sources[name]
        return self._all_summaries.get(
            name, self.roots[root][entry], lambda: self.read(root, entry)
        )

    def read(self, root: str, entry: str) -> bytes:
        if os.path.isfile(root):
            return self._unzipped(root).get(entry, b"")
        try:
            with open(os.path.join(root, entry), "rb") as file:
                return file.read()
        except FileNotFoundError:
            return b""

    def _unzipped(self, jar: str) -> dict[str, bytes]:
        if self._open_jar[0] != jar:
            self._open_jar = (jar, unzip(jar))
        return self._open_jar[1]

    @cached_property
    def libraries(self) -> list[Library]:
        paths = (path for path in self._task.class_path if path not in self.roots)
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
        for root, entries in self.roots.items():
            if name in entries:
                found.append(entries[name])
            elif name == "." or name in self._folders[root]:
                found.append(FOLDER)
        package = name.rpartition("/")[0].replace("/", ".") or "."
        if name.endswith(".class"):
            return found + self.libraries_with(package)
        return found + [library.content for library in self.libraries if name in library.resources]

    @cached_property
    def _folders(self) -> dict[str, set[str]]:
        return {root: folders_of(entries) for root, entries in self.roots.items()}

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
