"""Shows that our compile of a step makes the same class files as the build's, byte for byte.

A few sources are set aside after each build, and compiled again when a direct run first needs the
step. A run that only records therefore pays nothing for it.
"""

import os
from dataclasses import replace
from pathlib import Path

from finerts.build.direct.javac import all_sources, compile_into
from finerts.build.model import CompileStep
from finerts.bytecode import jvm
from finerts.errors import NeedsBuildError
from finerts.facts.hashing import checksum
from finerts.workspace.cache import Cache
from finerts.workspace.files import Files
from finerts.workspace.jars import library_at

_WITNESSES = 3
_PROCESSORS = "META-INF/services/javax.annotation.processing.Processor"


def _key(step: CompileStep) -> str:
    return f"witnesses {checksum(step.status_folder)}"


def keep_witnesses(step: CompileStep, cache: Cache) -> None:
    """Sources of middling size: they have code, and compile quickly."""
    sources = all_sources(step)
    by_size = sorted(sources, key=lambda path: (os.path.getsize(path), path))
    chosen = by_size[max(0, len(by_size) - _WITNESSES) // 2 :][:_WITNESSES]
    cache.put(_key(step), {sources[path]: Path(path).read_bytes() for path in chosen})


def prove(step: CompileStep, jdk: str, cache: Cache, scratch: str) -> None:
    """Raise unless the step may be compiled directly."""
    if step.needs_build:
        raise NeedsBuildError(step.needs_build)
    proved = f"proved {checksum(step.options, step.status_folder, jvm.release_of(jdk))}"
    if cache.get(proved):
        return
    witnesses = cache.get(_key(step))
    if not witnesses:
        raise NeedsBuildError("the build has not yet shown what it makes of these sources")
    paths = [Path(scratch, "witnesses", name) for name in witnesses]
    for path, text in zip(paths, witnesses.values(), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)
    folder = Path(scratch, "proof")
    without_sources = replace(step, roots=[str(folder)])
    if not compile_into(str(folder), without_sources, list(map(str, paths)), step.class_path)[0]:
        raise NeedsBuildError("javac alone cannot compile the sources as the build does")
    for ours in folder.rglob("*.class"):
        theirs = step.output / ours.relative_to(folder)
        if not theirs.is_file() or theirs.read_bytes() != ours.read_bytes():
            raise NeedsBuildError(f"javac alone does not make the same `{ours.name}` as the build")
    cache.put(proved, True)


def refuse_processors(step: CompileStep, files: Files, cache: Cache) -> None:
    """A processor is a program, which may read any file or class."""
    if step.reads_anything:
        raise NeedsBuildError(step.needs_build)
    if "-proc:none" not in step.options and any(
        _PROCESSORS in library_at(entry, files, cache).resources
        if os.path.isfile(entry)
        else os.path.exists(os.path.join(entry, _PROCESSORS))
        for entry in step.class_path
    ):
        raise NeedsBuildError("an annotation processor is on the class path")
