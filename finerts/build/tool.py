"""What finerts needs of a build tool, and how the one for a folder is found."""

import os
import shutil
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

from finerts.build.model import BuildResult
from finerts.build.planning import Planner
from finerts.build.process import Command
from finerts.errors import BuildError, UsageError
from finerts.settings import load_settings


class BuildTool(Protocol):
    name: str
    files: tuple[str, ...]
    """A folder with any of these belongs to one of its projects."""
    has_direct_run: bool

    def root_of(self, folder: str) -> str:
        """The root of the whole project, given a folder that has one of `files`."""

    def plain_command(self, root: str, arguments: list[str]) -> Command:
        """The full build and its tests, without finerts."""

    def build(
        self, root: str, arguments: list[str], planner: Planner, scratch: str, size: int
    ) -> BuildResult:
        """Run the build, and ask the planner about each test task. `size` counts source files."""


def find_project(start: str, tools: Sequence[BuildTool], wanted: str = "") -> tuple[str, BuildTool]:
    """The nearest one. Where a folder has several, a setting decides, or else their order."""
    names = [tool.name.lower() for tool in tools]
    if wanted and wanted.lower() not in names:
        raise UsageError(f"there is no build tool `{wanted}`", hint=f"use {' or '.join(names)}")
    tools = [tool for tool in tools if wanted.lower() in ("", tool.name.lower())]
    folder = start
    while True:
        found = [t for t in tools if any(os.path.isfile(os.path.join(folder, f)) for f in t.files)]
        if found:
            root = found[0].root_of(folder)
            named = load_settings(root).build_tool if len(found) > 1 else ""
            return find_project(start, tools, named) if named else (root, found[0])
        if folder == os.path.dirname(folder):
            files = " or ".join(f"`{tool.files[0]}`" for tool in tools)
            raise UsageError(
                "cannot find a project",
                f"there is no {files} in `{start}` or above it",
                f"run finerts in a {' or '.join(tool.name for tool in tools)} project",
            )
        folder = os.path.dirname(folder)


def launcher(root: str, name: str, program: str, wrappers: tuple[str, str]) -> list[str]:
    """The project's wrapper, of which the second is for Windows, or else the installed program."""
    _check_java()
    wrapper = os.path.join(root, wrappers[os.name == "nt"])
    if os.path.isfile(wrapper):
        return [wrapper] if os.access(wrapper, os.X_OK) else ["sh", wrapper]
    if found := shutil.which(program):
        return [found]
    cause = f"the project has no `{wrappers[0]}`, and `{program}` is not on PATH"
    raise BuildError(f"cannot find {name}", cause, f"install {name}")


def names_work(arguments: list[str], take_a_value: set[str]) -> bool:
    """Whether there is a goal or task among the options."""
    pairs = pairwise(["", *arguments])
    return any(not word.startswith("-") and before not in take_a_value for before, word in pairs)


def jdk_of(java_home: str) -> str:
    home = os.path.realpath(java_home)
    return os.path.dirname(home) if os.path.basename(home) == "jre" else home


def default_jdk() -> str:
    """The one that a build tool would run on."""
    _check_java()
    return jdk_of(home) if (home := os.environ.get("JAVA_HOME")) else jdk_running("java")


def jdk_running(java: str) -> str:
    """Given the path or name of its `java` program."""
    return jdk_of(os.path.dirname(os.path.dirname(os.path.realpath(shutil.which(java) or java))))


def find_java() -> str | None:
    home = os.environ.get("JAVA_HOME")
    return shutil.which("java", path=os.path.join(home, "bin") if home else None)


def _check_java() -> None:
    if not find_java():
        home = os.environ.get("JAVA_HOME")
        cause = (
            f"JAVA_HOME is `{home}`, which has no `bin/java`"
            if home
            else "JAVA_HOME is not set, and `java` is not on PATH"
        )
        raise BuildError("cannot find a JDK", cause, "install JDK 8 or later, and set JAVA_HOME")
