"""What work on other people's jars shares on one machine, in the user's cache."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from finerts.build.maven.resolver import Resolver
from finerts.build.tool import default_jdk
from finerts.facts.hashing import checksum
from finerts.facts.task import TestTask
from finerts.selection.program import Program
from finerts.workspace.cache import Cache, cache_folder
from finerts.workspace.class_path import ClassPath
from finerts.workspace.files import Files
from finerts.workspace.jars import Library, library_at, unzip
from finerts.workspace.roots import Roots
from finerts.workspace.summaries import Summaries


class _NoShelf:
    def summary(self, key: str) -> None:
        return None

    def keep_summaries(self, summaries: Mapping[str, Callable[[], object]]) -> None:
        """The cache has them, and no store travels to another machine."""


class Workshop:
    def __init__(self, cache: Cache, resolver: Resolver) -> None:
        self.cache, self.resolver, self.files = cache, resolver, Files(cache)
        self.roots, self.summaries = Roots(self.files, cache), Summaries(cache, _NoShelf())
        self.jdk = self.summaries.jdk = default_jdk()

    def task(self, class_path: list[str], own: list[str], folder: str = "") -> TestTask:
        """With no settings of a build."""
        return TestTask(
            key=".:test:published",
            folder=folder,
            working_folder=folder,
            test_folders=[],
            class_path=class_path,
            project_roots=own,
            jdk=self.jdk,
            repository="",
            reports=os.path.join(folder, "target", "surefire-reports"),
            jvm_options=[],
            properties={"basedir": folder},
            environment={},
            launch={},
            filter={},
        )

    def program(self, own: list[str], others: Iterable[str] = ()) -> Program:
        task, roots = self.task([*own, *others], own), list(map(self.roots.at, own))
        return Program(ClassPath(task, roots, self.files, self.cache, self.summaries))

    def library(self, jar: str) -> Library:
        return library_at(jar, self.files, self.cache)

    def packages_in(self, jars: Iterable[str]) -> set[str]:
        return {package for jar in jars for package in self.library(jar).packages}

    def content_of(self, root: str) -> str:
        return self.files.checksum(root) if os.path.isfile(root) else self.roots.at(root).digest

    def users(self, root: str, packages: Iterable[str]) -> list[str]:
        """The classes of a jar or a folder that name a class of these packages."""
        names = sorted(packages)
        named = naming(names)
        found: list[str] = self.cache.remember(
            f"users {checksum(self.content_of(root), names)}",
            lambda: [name for name, data in class_files(root) if named.search(data)],
        )
        return found


def naming(packages: Iterable[str]) -> re.Pattern[bytes]:
    """Finds, in a class file, a class of one of these packages."""
    paths = [package.replace(".", "/") + "/" for package in sorted(packages)] or ["no package/"]
    # A pattern is fast only if it starts with plain text.
    start = os.path.commonprefix(paths)  # noqa: RUF071
    rests = "|".join(re.escape(path[len(start) :]) for path in paths)
    return re.compile(rf"{re.escape(start)}(?:{rests})[\w$]++(?!/)".encode())


def class_files(root: str) -> Iterator[tuple[str, bytes]]:
    """Of a jar or a folder, each with its class's name."""
    paths = sorted(Path(root).rglob("*.class"))
    in_folder = ((path.relative_to(root).as_posix(), path.read_bytes()) for path in paths)
    for name, data in unzip(root).items() if os.path.isfile(root) else in_folder:
        if name.endswith(".class") and not name.startswith("META-INF/"):
            yield name[: -len(".class")].replace("/", "."), data


def kept_folder(*key: object) -> str:
    """A folder in the user's cache. Like a project's, it goes after a month without use."""
    folder = cache_folder(checksum("ecosystem", *key))
    os.makedirs(folder, mode=0o700, exist_ok=True)
    os.utime(folder)
    return os.path.realpath(folder)


@contextmanager
def open_workshop(project: str = "", arguments: Iterable[str] = ()) -> Iterator[Workshop]:
    """Artifacts are resolved as the Maven `project` would, if there is one."""
    with closing(Cache("ecosystem")) as cache:
        workshop = Workshop(cache, Resolver(cache, project, arguments))
        try:
            yield workshop
        finally:
            workshop.resolver.close()
            workshop.files.save()
