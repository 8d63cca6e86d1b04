"""Notes what else than the project's sources decides what a Maven build does."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from finerts.build.maven.surefire import Message, content_of
from finerts.build.model import BuildModel, ResourceCopy
from finerts.build.patterns import matcher

_VARIABLES = ("JAVA_HOME", "MAVEN_OPTS", "MAVEN_ARGS", "MAVEN_CONFIG", "PATH")
_INHERITED = ("lombok.config", ".java-version", ".tool-versions", "mise.toml", ".mise.toml")
"""What Lombok and version managers look for in the project's folder and above it."""
_VARIABLE = re.compile(rb"\benv\.(\w+)")
_ACTIVATING_FILE = re.compile(r"<(?:exists|missing)>\s*(?:\$\{[\w.]*basedir\}/)?([^<]*?)\s*<")


class Inputs:
    def __init__(self, session: Message, root: str, model: BuildModel) -> None:
        self._repository, self._root, self._model = session["repository"], root, model
        modules, above = session["modules"], [str(each) for each in Path(root).parents]
        settings = session["settings"] or os.path.expanduser("~/.m2/settings.xml")
        lineage = [pom for module in modules for pom in module["poms"]]
        own = {pom for pom in lineage if isinstance(pom, str)} | {settings}
        model.inputs = [
            *sorted(own),
            os.path.join(os.path.dirname(settings), "toolchains.xml"),
            os.path.join(session["mavenHome"] or "", "conf", "settings.xml"),
            os.path.join(session["javaHome"], "release"),
            os.path.join(model.jdk, "release"),
            os.path.expanduser("~/.mavenrc"),
            *(os.path.join(folder, ".mvn") for folder in above),
            *(os.path.join(folder, name) for folder in (root, *above) for name in _INHERITED),
        ]
        poms = own | {self._pom_of(*pom) for pom in lineage if isinstance(pom, list)}
        model.variables = [*_VARIABLES]
        self._add_variables(poms)
        texts = (content_of(pom).decode(errors="replace") for pom in poms)
        activating = {path for text in texts for path in _ACTIVATING_FILE.findall(text)}
        model.probes = [os.path.join(m["folder"], p) for m in modules for p in sorted(activating)]

    def add_files(self, mojo: Message, *settings: str) -> list[str]:
        found = []
        for value in filter(None, map(mojo["fields"].get, settings)):
            paths = [value] if isinstance(value, str) else filter(None, value)
            found += [os.path.normpath(os.path.join(mojo["folder"], p)) for p in paths]
        self._model.inputs += found
        return found

    def add_named(self, mojo: Message) -> None:
        paths = paths_among(mojo["values"], mojo["folder"]).difference(self._model.named)
        inside = self._root + os.sep
        self._model.named += sorted(p for p in paths if not (p + os.sep).startswith(inside))

    def add_filtering(self, mojo: Message, copies: list[ResourceCopy]) -> None:
        self._add_variables(self.add_files(mojo, "buildFilters", "filters"))
        for copy in (each for each in copies if each.filtered):
            included, top = matcher(copy.includes, copy.excludes), Path(copy.folder)
            names = (path.relative_to(top).as_posix() for path in top.rglob("*") if path.is_file())
            self._add_variables(os.path.join(top, name) for name in names if included(name))

    def add_looked_up(self, coordinates: list[list[str]]) -> None:
        """A snapshot comes with its version, and a range with none."""
        for group, artifact, version in {tuple(each) for each in coordinates if each[1]}:
            pom = Path(self._pom_of(group, artifact, version))
            installed = pom.with_name("maven-metadata-local.xml")
            files = {pom, installed, *pom.parent.glob("maven-metadata-*.xml")}
            self._model.inputs += sorted(set(map(str, files)).difference(self._model.inputs))
            self._model.has_open_versions = True

    def _add_variables(self, files: Iterable[str]) -> None:
        named = {name.decode() for each in files for name in _VARIABLE.findall(content_of(each))}
        self._model.variables += sorted(named.difference(self._model.variables))

    def _pom_of(self, group: str, artifact: str, version: str) -> str:
        folder = os.path.join(self._repository, *group.split("."), artifact, version)
        return os.path.join(folder, f"{artifact}-{version}.pom")


def paths_among(values: list[str], folder: str) -> set[str]:
    """Any setting may be a path, and so may any word in it. A pattern names its folder."""
    texts = (value.strip() for value in values)
    words = {word for text in texts for word in (text, *re.split(r"""[\s,;='"]+""", text))}
    plain = (re.sub(r"^(file:|@)|[^/\\]*[*?].*", "", word) for word in words if "\n" not in word)
    paths = {os.path.normpath(os.path.join(folder, word)) for word in plain}
    return {path for path in paths if os.path.dirname(path) != path}
