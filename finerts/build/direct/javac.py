"""Runs javac for one step of the build."""

import contextlib
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from finerts.build.direct.changes import sources_among
from finerts.build.model import CompileStep
from finerts.bytecode.javac import javac

DESCRIPTOR = "module-info.class"


@dataclass(frozen=True)
class Job:
    step: CompileStep
    sources: list[str]
    folder: str
    """Where the classes go. Generated sources go beside it, to `generated(folder)`."""
    processing: bool = False
    view: Callable[[str], list[str]] = lambda entry: [entry]
    """What stands for an entry of a path, some of whose classes have been compiled again."""
    modules: dict[str, str] = field(default_factory=dict)
    """The name of the module in each of the build's output folders."""


def all_sources(step: CompileStep) -> dict[str, str]:
    walks = (os.walk(root, followlinks=True) for root in step.roots)
    paths = [os.path.join(top, name) for walk in walks for top, _, names in walk for name in names]
    return sources_among(step, paths)


def generated(folder: str) -> str:
    return f"{folder}-generated"


def run_javac(job: Job) -> tuple[bool, str]:
    step, folder = job.step, job.folder
    for each in (folder, generated(folder)):
        shutil.rmtree(each, ignore_errors=True)
        os.makedirs(each)
    if os.path.exists(descriptor := os.path.join(step.output, DESCRIPTOR)) and step.module_name:
        shutil.copyfile(descriptor, os.path.join(folder, DESCRIPTOR))
    sources = sorted(path for path in job.sources if os.path.basename(path) != "module-info.java")
    if not sources:
        return True, ""
    options = [*step.options, *_paths(job), "-implicit:none", "-d", folder]
    if job.processing:
        _copy_resources(step, folder)
        options += ["-s", generated(folder)]
        options += ["-processorpath", os.pathsep.join(step.processor_path)] * bool(
            step.processor_path
        )
    else:
        options = [each for each in options if not each.startswith("-proc:")] + ["-proc:none"]
    with contextlib.chdir(step.working_folder):
        if job.processing and "-Werror" in options:
            return _javac_over_old_classes([*options, *sources])
        return javac([*options, *sources])


def _javac_over_old_classes(words: list[str]) -> tuple[bool, str]:
    """Any warning is an error, except that the class which a processor writes is already there."""
    lenient = [word for word in words if word != "-Werror"]
    succeeded, output = javac([*lenient, "-XDrawDiagnostics", "-Xmaxwarns", "1000000"])
    warned = re.search(r"compiler\.warn\.(?!proc\.type\.already\.exists)", output)
    return succeeded and not warned, output


def _paths(job: Job) -> list[str]:
    step = job.step

    def joined(entries: list[str]) -> str:
        return os.pathsep.join(part for entry in entries for part in job.view(entry))

    # Processors do not see a source that javac finds for itself, and Lombok must.
    lookup = [] if job.processing and not step.module_name else step.roots
    options = ["-classpath", joined(step.class_path), "-sourcepath", os.pathsep.join(lookup)]
    if not step.module_name:
        return options
    # A module is one folder, so the classes that were compiled again are a patch over it.
    views = {entry: job.view(entry) for entry in step.module_path}
    patches = {job.modules[e]: view[:-1] for e, view in views.items() if e in job.modules}
    own = joined([*step.patch, *step.roots, step.output])
    patches[step.module_name] = [own]
    if views:
        options += ["--module-path", os.pathsep.join(view[-1] for view in views.values())]
    for name, entries in patches.items():
        options += ["--patch-module", f"{name}={os.pathsep.join(entries)}"] if entries else []
    return options


def compiler_made(step: CompileStep) -> set[str]:
    """The files in the step's output that the build's compiler made."""
    path = Path(step.status_folder, "createdFiles.lst")
    return set(path.read_text("utf-8", "surrogateescape").splitlines()) if path.exists() else set()


def _copy_resources(step: CompileStep, folder: str) -> None:
    """A processor may read them from the folder that it writes to."""
    made = compiler_made(step)

    def ignored(top: str, names: list[str]) -> list[str]:
        paths = {name: os.path.relpath(os.path.join(top, name), step.output) for name in names}
        return [name for name, path in paths.items() if name.endswith(".class") or path in made]

    if os.path.isdir(step.output):
        shutil.copytree(step.output, folder, ignore=ignored, dirs_exist_ok=True)
