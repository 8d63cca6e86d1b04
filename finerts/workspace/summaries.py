"""Summaries of class files, cached by content, so that only changed classes start a JVM."""

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from finerts.bytecode import jvm
from finerts.facts.classes import ClassSummary
from finerts.facts.hashing import checksum
from finerts.workspace.cache import FORMAT, Cache


class Shelf(Protocol):
    """The store, which keeps summaries for a machine whose cache is empty."""

    def summary(self, key: str) -> object: ...
    def keep_summaries(self, summaries: Mapping[str, Callable[[], object]]) -> None: ...


class Summaries:
    def __init__(self, cache: Cache, shelf: Shelf) -> None:
        self._cache, self._shelf = cache, shelf
        self._loaded: dict[tuple[str, str], ClassSummary] = {}
        self.jdk = ""
        """The JDK that runs ASM if it is needed: the build's own."""

    def get(self, name: str, content: str, read: Callable[[], bytes]) -> ClassSummary:
        if (name, content) not in self._loaded:
            self._loaded[name, content] = self._load(name, content, read)
        return self._loaded[name, content]

    def cached(self, name: str, content: str) -> ClassSummary | None:
        plain = self._cache.get(f"class {name} {content}") or self._shelf.summary(
            _key(name, content)
        )
        return ClassSummary.from_plain(plain) if plain else None

    def persist(self, summaries: Iterable[ClassSummary | None]) -> None:
        readable = (each for each in summaries if each and each.readable)
        self._shelf.keep_summaries({_key(s.name, s.content): s.plain for s in readable})

    def _load(self, name: str, content: str, read: Callable[[], bytes]) -> ClassSummary:
        if summary := self.cached(name, content):
            return summary
        summary = self.of_bytes(name, read())
        if summary.content != content:
            return ClassSummary(name, content)  # It was rewritten since it was listed.
        self._cache.put(f"class {name} {content}", summary.plain())
        return summary

    def of_bytes(self, name: str, data: bytes) -> ClassSummary:
        from finerts.bytecode.summarise import summarise

        jvm.start(self.jdk)
        return summarise(name, data)


def _key(name: str, content: str) -> str:
    return checksum(FORMAT, name, content)
