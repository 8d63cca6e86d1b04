"""Sorts changed files into those that a direct run can handle, and those that it cannot."""

import os
import re
from dataclasses import dataclass, field

from finerts.build.model import BuildModel, CompileStep
from finerts.build.patterns import matcher
from finerts.errors import NeedsBuildError

_BUILD_FILE = re.compile(r"(^|/)(pom\.xml|mvnw(\.cmd)?|lombok\.config|\.mvn/.*)$")
_MAYBE_NOT_COPIED = re.compile(r"(^|/)[.#%_]|~$|(^|/)(CVS|RCS|SCCS)/")


@dataclass
class Changes:
    sources: set[str] = field(default_factory=set)
    copies: list[tuple[str, str]] = field(default_factory=list)
    """Resources, each with its place in the output."""


def below(folder: str, path: str) -> str | None:
    """The path within a folder, with `/`."""
    return (
        path[len(folder) + 1 :].replace(os.sep, "/") if path.startswith(folder + os.sep) else None
    )


def sources_among(step: CompileStep, paths: list[str] | set[str]) -> dict[str, str]:
    """Those that the step compiles, each with its path within its root."""
    included = matcher(step.includes, step.excludes)
    return {
        path: name
        for root in step.roots
        for path in paths
        if path.endswith(".java") and (name := below(root, path)) and included(name)
    }


def sort_changes(model: BuildModel, root: str, changed: list[str]) -> Changes:
    changes = Changes({path for step in model.compiles for path in sources_among(step, changed)})
    for path in changed:
        name = below(root, path) or path
        if _BUILD_FILE.search(name) or path in model.inputs:
            raise NeedsBuildError(f"`{name}` changed")
        if model.needs_build:
            raise NeedsBuildError(model.needs_build)
        copies = _copies_of(model, path, name)
        changes.copies += copies
        if model.generators and not copies and path not in changes.sources:
            raise NeedsBuildError(f"`{name}` changed, which `{model.generators[0]}` may read")
    return changes


def _copies_of(model: BuildModel, path: str, shown: str) -> list[tuple[str, str]]:
    copies = []
    for copy in model.resources:
        name = below(copy.folder, path)
        if name is None or not matcher(copy.includes, copy.excludes)(name):
            continue
        target = os.path.normpath(os.path.join(copy.output, name))
        rivals = (
            os.path.join(other.folder, within)
            for other in model.resources
            if other.folder != copy.folder and (within := below(other.output, target))
        )
        if copy.filtered:
            raise NeedsBuildError(f"`{shown}` changed, which is a filtered resource")
        if not os.path.isfile(path):
            raise NeedsBuildError(f"the resource `{shown}` was removed")
        if _MAYBE_NOT_COPIED.search(name) or any(map(os.path.exists, rivals)):
            raise NeedsBuildError(
                f"the resource `{shown}` changed, which may not be copied as it is"
            )
        copies.append((path, target))
    return copies
