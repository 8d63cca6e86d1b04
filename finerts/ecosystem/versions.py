"""A library's versions, from coordinates, a jar, a git revision or the working tree."""

import io
import os
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from finerts.build.maven.resolver import request
from finerts.build.tool import BuildTool
from finerts.ecosystem.copies import copy_project
from finerts.ecosystem.workshop import Workshop, kept_folder
from finerts.engine import runner
from finerts.engine.plugins import Plugins
from finerts.engine.project import open_project
from finerts.engine.round import Options
from finerts.errors import BuildError, UsageError
from finerts.facts.artifacts import Artifact, coordinates, releases_like
from finerts.facts.hashing import checksum_of_bytes
from finerts.facts.task import TestTask
from finerts.history.repository import Repository
from finerts.report.printer import Printer
from finerts.workspace.jars import unzip

WORKING_TREE = "the working tree"
MOST_STEPS = 200


@dataclass(frozen=True)
class Version:
    name: str
    jars: list[str]
    """One for each module."""
    dependencies: list[str]

    def identity(self) -> Artifact:
        """Its coordinates, which Maven also writes into a jar."""
        texts = (d for n, d in unzip(self.jars[0]).items() if n.endswith("/pom.properties"))
        values = dict(re.findall(r"^(\w+)=(\S+)", next(texts, b"").decode("latin-1"), re.M))
        inside = ":".join(values.get(key, "") for key in ("groupId", "artifactId", "version"))
        if found := coordinates(self.name) or coordinates(inside):
            return found
        hint = "name the library as `group:artifact:version`"
        raise UsageError(f"cannot tell the coordinates of `{self.name}`", hint=hint)


def built_tasks(
    root: str, tool: BuildTool, plugins: Plugins, arguments: list[str], name: str
) -> list[TestTask]:
    """Compiles a project, and runs no test."""
    with open_project(root, tool, plugins, Printer(quiet=True)) as project:
        done = runner.run(project, Options(arguments, dry=True))
    if done.result.build_errors:
        raise BuildError(f"{name} does not build", done.result.build_errors)
    if not done.runs:
        raise BuildError(f"cannot find the classes of {name}", "its build has no test task")
    return [run.task for run in done.runs.values()]


class Versions:
    def __init__(
        self,
        workshop: Workshop,
        here: Callable[[], tuple[str, BuildTool, Plugins]],
        arguments: list[str],
        printer: Printer,
    ) -> None:
        """`here` finds the library's project, if one is needed."""
        self._workshop, self._here = workshop, here
        self._arguments, self._printer = arguments, printer

    def named(self, names: list[str]) -> list[Version]:
        published = filter(None, map(coordinates, names))
        self._workshop.resolver.prefetch(
            request(what, each) for each in published for what in ("file", "runtime")
        )
        versions = list(map(self._version, names))
        # A bare jar does not say what it needs, so it gets what the other version does.
        needed = next((each.dependencies for each in versions if each.dependencies), [])
        return [replace(v, dependencies=needed) if v.name.endswith(".jar") else v for v in versions]

    def between(self, old: str, new: str) -> list[str]:
        """Every release or commit from one to the other."""
        first, last = coordinates(old), coordinates(new)
        if first and last and first.key == last.key:
            within = first._replace(version=f"({first.version},{last.version})")
            found = releases_like(first.version, self._workshop.resolver.versions(within))
            names = [old, *(f"{first.key}:{version}" for version in found), new]
        elif first or last or any(name.endswith(".jar") for name in (old, new)):
            names = [old, new]
        else:
            repository = Repository(self._here()[0])
            end = "HEAD" if new == WORKING_TREE else new
            same = repository.commit(old) == repository.commit(end)
            later = [] if same else repository.commits(f"{old}..{end}")[1:]
            names = [old, *(each.sha[:10] for each in later), *[new] * (same or end != new)]
        if len(names) > MOST_STEPS + 1:
            raise UsageError(f"there are more than {MOST_STEPS} steps from `{old}` to `{new}`")
        return names

    def _version(self, name: str) -> Version:
        if artifact := coordinates(name):
            return published(self._workshop, artifact)
        if name.endswith(".jar"):
            if not zipfile.is_zipfile(name):
                cause = "it is not a jar" if os.path.exists(name) else "there is no such file"
                raise UsageError(f"cannot read `{name}`", cause)
            return Version(name, [keep_jar(os.path.basename(name), Path(name).read_bytes())], [])
        root, tool, plugins = self._here()
        shown = name if name == WORKING_TREE else f"`{name}`"
        if name == WORKING_TREE:
            copy = copy_project(root, kept_folder("working tree", root), self._workshop.files)
        else:
            repository = Repository(root)
            commit = repository.commit(name)
            key = f"built {root} {commit.sha} {self._arguments}"
            kept = self._workshop.cache.get(key)
            if kept and all(map(os.path.exists, chain(*kept))):
                return Version(name, *kept)
            repository.check_out(commit, copy := kept_folder("revision", root), clean=True)
            copy = repository.root_in(copy)
        self._printer.note(f"Building {shown}")
        tasks = built_tasks(copy, tool, plugins, self._arguments, shown)
        version = version_of(name, tasks)
        if name != WORKING_TREE:
            self._workshop.cache.put(key, (version.jars, version.dependencies))
        return version


def published(workshop: Workshop, artifact: Artifact) -> Version:
    jar = workshop.resolver.file(artifact)
    others = (each.path for each in workshop.resolver.artifacts("runtime", artifact)[1:])
    return Version(str(artifact), [jar], list(filter(None, others)))


def version_of(name: str, tasks: list[TestTask]) -> Version:
    jars = []
    for task in tasks:
        own = (root for root in task.project_roots if os.path.isdir(root))
        tests = {*task.test_folders, os.path.join(task.folder, "build", "resources", "test")}
        inside = [r for r in own if r not in tests and r.startswith(task.folder + os.sep)]
        jars += [jar_of(os.path.basename(task.folder), inside)] if inside else []
    if not jars:
        raise BuildError(f"the build of `{name}` makes no classes")
    others = (path for task in tasks for path in task.class_path if path not in task.project_roots)
    return Version(name, list(dict.fromkeys(jars)), list(dict.fromkeys(others)))


def jar_of(name: str, folders: list[str]) -> str:
    """The same files give the same jar."""
    paths = ((path, folder) for folder in reversed(folders) for path in Path(folder).rglob("*"))
    entries = {path.relative_to(folder).as_posix(): path for path, folder in paths}
    with zipfile.ZipFile(data := io.BytesIO(), "w") as jar:
        for entry, path in sorted(entries.items()):
            if path.is_file() and not path.is_symlink():
                jar.writestr(zipfile.ZipInfo(entry), path.read_bytes())
    return keep_jar(f"{name}.jar", data.getvalue())


def keep_jar(name: str, data: bytes) -> str:
    """In a place that follows from its content, and so stays as it is while it is in use."""
    path = Path(kept_folder("jar", checksum_of_bytes(data)), name)
    if not path.exists():
        partial = path.with_name(f"{os.getpid()}-{id(path)}.partial")
        partial.write_bytes(data)
        partial.replace(path)
    return str(path)
