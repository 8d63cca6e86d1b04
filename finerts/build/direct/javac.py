"""Runs javac for one step of the build."""

import os
import shutil
from pathlib import Path

from finerts.build.direct.changes import sources_among
from finerts.build.model import CompileStep
from finerts.bytecode.javac import javac


def all_sources(step: CompileStep) -> dict[str, str]:
    paths = [str(path) for root in step.roots for path in Path(root).rglob("*.java")]
    return sources_among(step, paths)


def compile_into(
    folder: str, step: CompileStep, sources: list[str], class_path: list[str]
) -> tuple[bool, str]:
    shutil.rmtree(folder, ignore_errors=True)
    os.makedirs(folder)
    if not sources:
        return True, ""
    paths = ["-classpath", os.pathsep.join(class_path), "-sourcepath", os.pathsep.join(step.roots)]
    return javac([*step.options, *paths, "-implicit:none", "-d", folder, *sorted(sources)])
