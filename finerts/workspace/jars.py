"""What jars hold, cached by their content."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from finerts.facts.classes import package_of
from finerts.workspace.cache import Cache
from finerts.workspace.files import Files

VERSIONED = re.compile(r"META-INF/versions/\d+/")


class Library(NamedTuple):
    path: str
    content: str
    packages: frozenset[str]
    resources: frozenset[str]


def library_at(path: str, files: Files, cache: Cache) -> Library:
    content = files.checksum(path)
    return Library(path, content, *cache.remember(f"jar {content}", lambda: _index(path)))


def unzip(jar: str, only: str = "") -> dict[str, bytes]:
    import zipfile

    try:
        with zipfile.ZipFile(jar) as archive:
            names = (name for name in archive.namelist() if not name.endswith("/"))
            return {name: archive.read(name) for name in names if only in ("", name)}
    except (OSError, zipfile.BadZipFile):
        return {}


def _index(jar: str) -> tuple[frozenset[str], frozenset[str]]:
    import zipfile

    try:
        with zipfile.ZipFile(jar) as archive:
            names = {VERSIONED.sub("", name) for name in archive.namelist()}
    except (OSError, zipfile.BadZipFile):
        names = set()
    classes = {name for name in names if name.endswith(".class")}
    packages = {package_of(name[: -len(".class")].replace("/", ".")) for name in classes
                if name != "module-info.class"}  # fmt: skip
    return frozenset(packages), frozenset(names - classes | folders_of(names))


def folders_of(entries: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for entry in entries:
        while (entry := entry.rpartition("/")[0]) and entry not in folders:
            folders.add(entry)
    return folders
