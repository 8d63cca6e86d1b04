"""When a step's annotation processors must run again, and on which sources.

A processor is handed the sources that carry its annotations. From there it can reach the classes
that they name, and those in the declarations of these. While none of that changes, what it made
stands. Lombok makes no file: it has a part in compiling each source, and in no other.
"""

import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from finerts.build.direct.javac import all_sources
from finerts.build.model import CompileStep
from finerts.facts.classes import ClassSummary, top_level
from finerts.facts.hashing import checksum
from finerts.workspace.cache import Cache
from finerts.workspace.files import Files
from finerts.workspace.jars import library_at, unzip

_SERVICES = "META-INF/services/javax.annotation.processing.Processor"
_HEADS = re.compile(rb"(?:\b(?:import|package|extends)\s|@)\s*([\w.$]+)")
_ANY = "*"


def note_heads(step: CompileStep, cache: Cache, sources: Iterable[str] | None = None) -> None:
    """Keep what each source imports, extends or is annotated with: an edit may take that away."""
    key = f"heads {checksum(step.status_folder)}"
    heads = {} if sources is None else cache.get(key) or {}
    for path in all_sources(step) if sources is None else sources:
        heads[path] = _heads_of(path)
    cache.put(key, heads)


def _heads_of(path: str) -> str:
    text = Path(path).read_bytes() if os.path.exists(path) else b""
    return b"\n".join(dict.fromkeys(_HEADS.findall(text))).decode("latin-1")


class Processors:
    def __init__(self, step: CompileStep, files: Files, cache: Cache) -> None:
        self._step, self._files, self._cache = step, files, cache
        self.path = step.processor_path or step.class_path + step.module_path
        found = {entry: self._names_in(entry) for entry in self.path}
        names = [name for its in found.values() for name in its]
        if "-processor" in step.options:
            names = step.options[step.options.index("-processor") + 1].split(",")
        names = [] if "-proc:none" in step.options else names
        self.names = [name for name in names if not name.startswith("lombok.")]
        self.has_lombok = len(self.names) < len(names)
        folders = (entry for entry in self.path if self.names and not os.path.isfile(entry))
        self.built_in = {entry for entry in folders if found[entry] or "-processor" in step.options}
        """The project's own folders that hold one."""

    def _names_in(self, entry: str) -> list[str]:
        if os.path.isfile(entry):
            if _SERVICES not in (jar := library_at(entry, self._files, self._cache)).resources:
                return []
            text = self._cache.remember(
                f"processors {jar.content}", lambda: unzip(entry, _SERVICES).get(_SERVICES, b"")
            )
        else:
            path = Path(entry, _SERVICES)
            text = path.read_bytes() if path.exists() else b""
        return re.findall(r"^\s*([\w.$]+)", text.decode(errors="replace"), re.MULTILINE)

    @cached_property
    def _annotations(self) -> list[str]:
        """The JVM must have been started."""
        from finerts.bytecode.javac import supported_annotations

        if self.built_in:
            return [_ANY]
        key = f"annotations {checksum(self.names, list(map(self._files.checksum, self.path)))}"
        found: list[str] = self._cache.remember(
            key, lambda: supported_annotations(self.path, self.names) or [_ANY]
        )
        return found

    def inputs(
        self,
        edited: Iterable[str],
        changed_classes: set[str],
        classes: Iterable[str],
        summary_of: Callable[[str], ClassSummary | None],
    ) -> dict[str, str] | None:
        """The sources to hand them, or None if what they made stands."""
        if not self.names or not changed_classes:
            return None
        heads = self._cache.get(f"heads {checksum(self._step.status_folder)}")
        if heads is None or _ANY in self._annotations:
            return all_sources(self._step)
        heads |= {path: f"{heads.get(path, '')}\n{_heads_of(path)}" for path in edited}
        annotated = _annotated(heads, self._annotations)
        texts = (Path(path).read_bytes() for path in annotated if os.path.exists(path))
        words = {word.decode("latin-1") for text in texts for word in re.findall(rb"[\w$]+", text)}
        reached = [name for name in {*classes, *changed_classes} if _simple(name) in words]
        seen = set(reached)
        for name in reached:
            if summary := summary_of(name):
                types = (t for m in summary.members.values() for t in (*m.types, *m.annotations))
                more = {*summary.supertypes, *summary.nested, *summary.annotations, *types} - seen
                reached += more
                seen |= more
        if annotated.isdisjoint(edited) and changed_classes.isdisjoint(map(top_level, seen)):
            return None
        return {path: name for path, name in all_sources(self._step).items() if path in annotated}


def _annotated(heads: dict[str, str], annotations: list[str]) -> set[str]:
    """With their subclasses, which may inherit an annotation."""
    patterns = [
        f"^{re.escape(name[:-2])}\\b" if name.endswith(".*") else f"\\b{re.escape(_simple(name))}$"
        for name in (each.rpartition("/")[2] for each in annotations)
    ]
    found: set[str] = set()
    while patterns:
        wanted = re.compile("|".join(patterns), re.MULTILINE)
        new = {path for path, text in heads.items() if path not in found and wanted.search(text)}
        found |= new
        patterns = [f"\\b{re.escape(Path(path).stem)}\\b" for path in new]
    return found


def _simple(name: str) -> str:
    return re.split(r"[.$]", name)[-1]
