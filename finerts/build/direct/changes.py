"""Sorts changed files into those that a direct run can handle, and those that it cannot."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from finerts.build.model import BuildModel, CompileStep
from finerts.build.patterns import matcher
from finerts.errors import NeedsBuildError

_BUILD_FILE = re.compile(r"(^|/)(pom\.xml|mvnw(\.cmd)?|lombok\.config|module-info\.java|\.mvn/.*)$")
_MAYBE_NOT_COPIED = re.compile(r"(^|/)[.#%_]|~$|(^|/)(CVS|RCS|SCCS)/")
_SOURCE = re.compile(r"(^|/)src/(main|test)/java/.*\.java$")
_PROSE = re.compile(
    r"((?!(.*/)?src/).*\.(md|adoc)|(.*/)?(src/(site|changes)/.*|RELEASE-NOTES\.txt)"
    r"|\.(github/.*|gitignore|gitattributes|(travis|gitlab-ci|asf)\.ya?ml))"
)
"""Documentation and CI settings, which a plugin reads only if its settings name them."""


@dataclass
class Changes:
    sources: set[str] = field(default_factory=set)
    copies: list[tuple[str, str]] = field(default_factory=list)
    """Resources, each with its place in the output."""


def is_prose(name: str) -> bool:
    return bool(_PROSE.fullmatch(name))


def below(folder: str, path: str) -> str | None:
    """The path within a folder, with `/`."""
    return (
        path[len(folder) + 1 :].replace(os.sep, "/") if path.startswith(folder + os.sep) else None
    )


def sources_among(step: CompileStep, paths: Iterable[str]) -> dict[str, str]:
    """Those that the step compiles, each with its path within its root."""
    found = _matching(paths, step.roots, step.includes, step.excludes)
    taken = {path for rules in step.taken for path in _matching(found, *rules)}
    return {path: name for path, name in found.items() if path not in taken}


def _matching(
    paths: Iterable[str], roots: list[str], includes: list[str], excludes: list[str]
) -> dict[str, str]:
    included, starts = matcher(includes, excludes), tuple(roots)
    return {
        path: name
        for path in paths
        if path.startswith(starts) and path.endswith(".java")
        for root in roots
        if (name := below(root, path)) and included(name)
    }


def sort_changes(model: BuildModel, root: str, changed: list[str]) -> Changes:
    changes = Changes({path for step in model.compiles for path in sources_among(step, changed)})
    for path in changed:
        name = below(root, path) or path
        if _BUILD_FILE.search(name) or path in model.inputs:
            raise NeedsBuildError(f"`{name}` changed")
        if model.needs_build:
            raise NeedsBuildError(model.needs_build)
        if model.other_compiler and not is_prose(name):
            raise NeedsBuildError(f"`{name}` changed, which `{model.other_compiler}` may read")
        if path in changes.sources:
            continue
        for generator, patterns in () if _SOURCE.search(name) else model.generators.items():
            if matcher(patterns, [])(name) if patterns else not is_prose(name):
                raise NeedsBuildError(f"`{name}` changed, which {generator} may read")
        changes.copies += _copies_of(model, path, name)
    return changes


def later_copies(model: BuildModel, built: str) -> list[str]:
    """Where the build goes on to copy a file that it has built, perhaps to rewrite it."""
    places = ((copy, below(copy.folder, built)) for copy in model.resources)
    return [
        os.path.normpath(os.path.join(copy.output, name))
        for copy, name in places
        if name and matcher(copy.includes, copy.excludes)(name)
    ]


def is_overwritten(model: BuildModel, built: str) -> bool:
    places = ((copy, below(copy.output, built)) for copy in model.resources)
    return any(
        name
        and os.path.exists(os.path.join(copy.folder, name))
        and matcher(copy.includes, copy.excludes)(name)
        for copy, name in places
    )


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
        if not os.path.isfile(path):
            raise NeedsBuildError(f"the resource `{shown}` was removed")
        data = Path(path).read_bytes() if copy.filtered else None
        if data is not None and (not data.isascii() or any(m.encode() in data for m in copy.marks)):
            raise NeedsBuildError(f"`{shown}` changed, which is a filtered resource")
        if _MAYBE_NOT_COPIED.search(name) or any(map(os.path.exists, rivals)):
            raise NeedsBuildError(
                f"the resource `{shown}` changed, which may not be copied as it is"
            )
        if later_copies(model, target):
            raise NeedsBuildError(f"the resource `{shown}` changed, which is copied twice")
        copies.append((path, target))
    return copies
