"""The last build with the same arguments: what it consisted of, and the files that it saw."""

import os
import re
import shutil
import time
from dataclasses import dataclass

from finerts.build.direct.outside import TOO_LARGE, doubt_about
from finerts.build.model import BuildModel, CompileStep, ResourceCopy
from finerts.build.tool import find_java
from finerts.errors import NeedsBuildError
from finerts.facts.hashing import checksum
from finerts.facts.task import TestTask
from finerts.workspace.cache import Cache
from finerts.workspace.files import Files
from finerts.workspace.roots import Roots

_PARTS = {"compiles": CompileStep, "resources": ResourceCopy, "tasks": TestTask}
_GRADLE_TASKS = ("compileJava", "compileTestJava", "jar", "test")
_RESOURCE = re.compile(r"[/\\]src[/\\]\w+[/\\]resources[/\\]")
_NEVER_INPUTS = {
    ".git",
    ".hg",
    ".svn",
    ".mrts",
    ".idea",
    ".gradle",
    ".kotlin",
    ".finerts",
    ".ekstazi",
    ".starts",
    ".venv",
    "node_modules",
}


@dataclass
class Profile:
    model: BuildModel
    sources: dict[str, str]
    """The checksum of each file of the project that was not built."""
    outputs: dict[str, str]
    inputs: dict[str, str]
    variables: dict[str, str]
    probes: dict[str, bool]
    day: str
    programs: dict[str, str]


class Profiles:
    def __init__(
        self, root: str, arguments: list[str], cache: Cache, files: Files, roots: Roots
    ) -> None:
        self._root, self._cache, self._files, self._roots = root, cache, files, roots
        self._key = f"profile {checksum(arguments)}"
        self._looked_ns = 0

    def sources(self) -> dict[str, str]:
        self._looked_ns = time.time_ns()
        return self._files.tree(
            self._root, lambda folder: self._is_own(folder) or is_never_input(self._root, folder)
        )

    def _is_own(self, folder: str) -> bool:
        """All that is skipped in a folder outside the project, which may lie above it."""
        return folder in (self._root, os.path.dirname(self._cache.folder))

    def changed(self, profile: Profile, sources: dict[str, str]) -> list[str]:
        """The files that were added, edited or removed, with their full paths."""
        names = {name for name, _ in sources.items() ^ profile.sources.items()}
        paths = (os.path.normpath(os.path.join(self._root, name)) for name in sorted(names))
        built = tuple(folder + os.sep for folder in profile.model.build_folders)
        return [path for path in paths if not path.startswith(built)]

    def save(self, model: BuildModel, sources: dict[str, str]) -> None:
        """`sources` were taken before the build, so an edit made during it counts as a change."""
        outputs = self._outputs(model)
        libraries = {
            path
            for step in model.compiles
            for path in (*step.class_path, *step.module_path, *step.processor_path)
        }
        libraries.update(*(task.class_path + task.runner_path for task in model.tasks))
        # What the build reads outside the project is not among `sources`.
        read = {*model.inputs, *model.named, *(copy.folder for copy in model.resources)}
        read.update(*(step.roots for step in model.compiles))
        own = tuple(os.path.normpath(top) + os.sep for top in (self._root, *model.build_folders))
        doubts = {
            path: doubt_about(path, self._looked_ns, self._is_own)
            for path in sorted(read - libraries)
            if not (path + os.sep).startswith(own)
        }
        inputs = {
            path: doubts.get(path) or self._content(path)
            for path in (*model.inputs, *sorted(libraries - outputs.keys()), *doubts)
            if os.path.relpath(path, self._root).replace(os.sep, "/") not in sources
        }
        probes = {path: os.path.exists(path) for path in model.probes}
        variables = {name: checksum(os.environ.get(name)) for name in model.variables}
        parts = {name: list(map(vars, getattr(model, name))) for name in _PARTS}
        profile = Profile(model, sources, outputs, inputs, variables, probes, _today(), _programs())
        self._cache.put(self._key, vars(profile) | {"model": vars(model) | parts})

    def forget(self) -> None:
        self._cache.put(self._key, None)

    def load(self) -> Profile | None:
        plain = self._cache.get(self._key)
        if not plain:
            return None
        parts = {n: [kind(**each) for each in plain["model"][n]] for n, kind in _PARTS.items()}
        return Profile(**plain | {"model": BuildModel(**plain["model"] | parts)})

    def check(self, profile: Profile) -> None:
        """Raise unless the build tool would do the same as it did, on what it left."""
        for name, value in profile.variables.items():
            if checksum(os.environ.get(name)) != value:
                raise NeedsBuildError(f"the variable `{name}` changed")
        for name, path in _programs().items():
            if profile.programs[name] != path:
                raise NeedsBuildError(f"`{name}` is now `{path}`")
        for path, content in profile.inputs.items():
            if content == TOO_LARGE:
                raise NeedsBuildError(f"the build may read `{path}`, which is too large to watch")
            if self._content(path) != content:
                raise NeedsBuildError(f"`{path}` changed")
        for path, existed in profile.probes.items():
            if os.path.exists(path) != existed:
                raise NeedsBuildError(
                    f"`{os.path.relpath(path, self._root)}` may activate a profile"
                )
        if profile.model.has_open_versions and profile.day != _today():
            raise NeedsBuildError("a snapshot or a range of versions may have been updated")
        for path, content in self._outputs(profile.model).items():
            if profile.outputs.get(path) != content:
                raise NeedsBuildError(
                    f"`{os.path.relpath(path, self._root)}` was changed by others"
                )

    def _outputs(self, model: BuildModel) -> dict[str, str]:
        paths = {step.output for step in model.compiles}.union(
            *(t.project_roots for t in model.tasks)
        )
        return {path: self._roots.at(path).digest for path in sorted(paths)}

    def _content(self, path: str) -> str:
        within = self._files.tree(path, self._is_own)
        return checksum(self._files.checksum(path), sorted(within.items()))


def is_never_input(root: str, folder: str) -> bool:
    parent, name = os.path.split(folder)
    built = name == "target" and os.path.isfile(os.path.join(parent, "pom.xml"))
    if name == "build":
        built = any(os.path.isdir(os.path.join(folder, "tmp", task)) for task in _GRADLE_TASKS)
    return (built or name in _NEVER_INPUTS) and not _RESOURCE.search(folder.removeprefix(root))


def _programs() -> dict[str, str]:
    """Version managers switch them by a link, with no variable changed."""
    found = {"java": find_java(), "mvn": shutil.which("mvn")}
    return {name: os.path.realpath(path) if path else "missing" for name, path in found.items()}


def _today() -> str:
    return time.strftime("%F")
