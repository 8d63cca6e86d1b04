"""Shows that our compile of a step makes the same class files as the build's, byte for byte.

A few sources are set aside after each build, and compiled again when a direct run first needs the
step. A run that only records therefore pays nothing for it.
"""

import os
from dataclasses import replace
from pathlib import Path

from finerts.build.direct.javac import Job, all_sources, run_javac
from finerts.build.direct.processors import Processors, note_heads
from finerts.build.model import BuildModel, CompileStep
from finerts.errors import NeedsBuildError
from finerts.facts.hashing import checksum
from finerts.workspace.cache import Cache
from finerts.workspace.files import Files

_WITNESSES = 3


def _key(step: CompileStep) -> str:
    return f"witnesses {checksum(step.status_folder, step.options)}"


def remove_doubtful_classes(model: BuildModel) -> None:
    """Before a build. A step that compiles only stale sources would keep classes with an old
    constant inlined, or made with other options.
    """
    for step in () if model.needs_build or model.other_compiler else model.compiles:
        for path in Path(step.output).rglob("*.class") if step.only_stale else ():
            path.unlink()


def prepare_direct_runs(model: BuildModel, files: Files, cache: Cache) -> None:
    """After a build, keep what a direct run must know of the sources as they are now."""
    for step in model.compiles:
        if Processors(step, files, cache).names:
            step.roots = [root for root in step.roots if root != step.generated]
            model.generators["an annotation processor"] = []
            note_heads(step, cache)
        _keep_witnesses(step, cache)


def _keep_witnesses(step: CompileStep, cache: Cache) -> None:
    """Sources of middling size: they have code, and compile quickly."""
    sources = {p: name for p, name in all_sources(step).items() if not name.endswith("-info.java")}
    by_size = sorted(sources, key=lambda path: (os.path.getsize(path), path))
    chosen = by_size[max(0, len(by_size) - _WITNESSES) // 2 :][:_WITNESSES]
    cache.put(f"{_key(step)} proved", False)
    cache.put(_key(step), {sources[path]: Path(path).read_bytes() for path in chosen})


def prove(step: CompileStep, processing: bool, cache: Cache, scratch: str) -> None:
    """Raise unless the step may be compiled directly."""
    if step.needs_build:
        raise NeedsBuildError(step.needs_build)
    if cache.get(f"{_key(step)} proved"):
        return
    folder = _compile_witnesses(step, processing, cache, scratch)
    for ours in folder.rglob("*.class"):
        theirs = step.output / ours.relative_to(folder)
        if not theirs.is_file() or theirs.read_bytes() != ours.read_bytes():
            raise NeedsBuildError(f"javac alone does not make the same `{ours.name}` as the build")
    cache.put(f"{_key(step)} proved", True)


def _compile_witnesses(step: CompileStep, processing: bool, cache: Cache, scratch: str) -> Path:
    witnesses = cache.get(_key(step))
    if not witnesses:
        raise NeedsBuildError("the build has not yet shown what it makes of these sources")
    root, folder = Path(scratch, "witnesses"), Path(scratch, "proof")
    for name, text in witnesses.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text)
    alone = replace(step, roots=[str(root)], patch=[p for p in step.patch if p not in step.roots])
    if not run_javac(Job(alone, [str(root / n) for n in witnesses], str(folder), processing))[0]:
        raise NeedsBuildError("javac alone cannot compile the sources as the build does")
    return folder
