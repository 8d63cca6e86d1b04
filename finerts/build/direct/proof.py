"""Shows that our compile of a step makes the same class files as the build's, byte for byte."""

import os
import zipfile
from pathlib import Path

from finerts.build.direct.compiler import all_sources, compile_into
from finerts.build.model import CompileStep
from finerts.bytecode import jvm
from finerts.facts.hashing import checksum
from finerts.workspace.cache import Cache

_SAMPLE = 8
_PROCESSORS = "META-INF/services/javax.annotation.processing.Processor"


def prove(step: CompileStep, jdk: str, cache: Cache, scratch: str) -> None:
    """Compile a spread of the step's sources again. If anything differs, the step needs the build."""
    if "-proc:none" not in step.options and any(map(_has_processors, step.class_path)):
        step.needs_build = "an annotation processor is on the class path"
        step.reads_anything = True
    if step.needs_build:
        return
    key = f"proof {checksum(step.options, step.output, step.class_path, jvm.release_of(jdk))}"
    if cache.get(key):
        return
    sources = sorted(all_sources(step))
    sample = sources[:: max(1, len(sources) // _SAMPLE)]
    folder = Path(scratch, "proof")
    if sample and jvm.start(jdk) != jdk:
        step.needs_build = "the JDK changed"
    elif not compile_into(str(folder), step, sample, step.class_path)[0]:
        step.needs_build = "javac alone cannot compile the sources as Maven does"
    elif differing := [
        path for path in folder.rglob("*.class") if not _is_same(path, folder, step)
    ]:
        step.needs_build = f"javac alone does not make the same `{differing[0].name}` as the build"
    else:
        cache.put(key, bool(sample))


def _is_same(ours: Path, folder: Path, step: CompileStep) -> bool:
    theirs = step.output / ours.relative_to(folder)
    return theirs.is_file() and theirs.read_bytes() == ours.read_bytes()


def _has_processors(entry: str) -> bool:
    if not zipfile.is_zipfile(entry):
        return os.path.exists(os.path.join(entry, _PROCESSORS))
    with zipfile.ZipFile(entry) as jar:
        return _PROCESSORS in jar.NameToInfo
