"""What a build would be with other versions, worked out from one that was seen."""

import os
from copy import deepcopy
from pathlib import Path

from finerts.build.model import BuildModel
from finerts.ecosystem.upgrades.stale import Module
from finerts.errors import NeedsBuildError
from finerts.facts.artifacts import Artifact

_COMPILED_AGAINST = ("compile", "provided", "system")


def with_versions(
    model: BuildModel, before: list[Module], after: list[Module], versions: list[str]
) -> BuildModel:
    """Raises unless only the class paths differ, in a way that a direct run can follow."""
    if model.needs_build or any(step.module_name for step in model.compiles):
        raise NeedsBuildError(model.needs_build or "it is compiled as a Java module")
    if model.other_compiler:
        raise NeedsBuildError(f"it is compiled by `{model.other_compiler}`")
    for old, new in zip(before, after, strict=True):
        # Other lines may differ too, by the time of the build.
        lines = "\n".join({*new["build"].splitlines()} - {*old["build"].splitlines()})
        if old["poms"] != new["poms"] or any(version in lines for version in versions):
            raise NeedsBuildError("a plugin or its settings change too")
        changed = new["properties"].items() - old["properties"].items()
        if _filters(model, [name for name, text in changed if any(v in text for v in versions)]):
            raise NeedsBuildError("a filtered resource names the version")
    old_ones, new_ones = (
        {tuple(e["artifact"]) for m in its for e in m["declared"]} for its in (before, after)
    )
    if old_ones == new_ones or any(
        tuple(each[:3]) in old_ones - new_ones for m in after for each in m["artifacts"]
    ):
        raise NeedsBuildError("a module may still get the old version")
    model = deepcopy(model)
    for old, new in zip(before, after, strict=True):
        was, now = ([Artifact(*each) for each in m["artifacts"]] for m in (old, new))
        if _runners({*was} ^ {*now}):
            raise NeedsBuildError("the test framework changes")
        folder = old["buildFolder"] + os.sep
        for step in (each for each in model.compiles if each.status_folder.startswith(folder)):
            is_test = f"{os.sep}testCompile{os.sep}" in step.status_folder
            seen = (
                [e for e in its if is_test or e.scope in _COMPILED_AGAINST] for its in (was, now)
            )
            step.class_path = _replaced(step.class_path, *seen)
        for task in (each for each in model.tasks if each.folder == old["folder"]):
            task.class_path = _replaced(task.class_path, was, now)
            if task.module_options or set(task.runner_path) & {each.path for each in now}:
                raise NeedsBuildError("only the build can start its tests")
    return model


def _runners(artifacts: set[Artifact]) -> list[Artifact]:
    """Surefire picks its provider, and the jars that it adds, by these."""
    return [each for each in artifacts if each.name.startswith(("junit", "testng", "spock"))]


def _filters(model: BuildModel, properties: list[str]) -> bool:
    folders = (Path(copy.folder) for copy in model.resources if copy.filtered and properties)
    texts = (path.read_bytes() for each in folders for path in each.rglob("*") if path.is_file())
    return any(name.encode() in text for text in texts for name in properties)


def _replaced(path: list[str], was: list[Artifact], now: list[Artifact]) -> list[str]:
    """A path is a module's own folders and then its artifacts. Another module's has no file."""
    own, rest = path[: len(path) - len(was)], path[len(path) - len(was) :]
    if len(rest) != len(was) or any(e.path not in ("", p) for e, p in zip(was, rest, strict=True)):
        raise NeedsBuildError("the build changes its class path")
    modules = {each[:4]: entry for each, entry in zip(was, rest, strict=True)}
    if any(not each.path and each[:4] not in modules for each in now):
        raise NeedsBuildError("it needs another module")
    return own + [each.path or modules[each[:4]] for each in now]
