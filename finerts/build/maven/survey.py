"""Notes what a Maven build consists of, for a later direct run."""

import os
import re
from pathlib import Path

from finerts.build.maven import surefire
from finerts.build.maven.compiler import (
    ERROR_PRONE,
    compile_step,
    moved_files,
    resource_copies,
    runs_own_code,
)
from finerts.build.maven.plugins import Role, inputs_of, paths_among, role_of, short_name
from finerts.build.maven.purpose import why_whole
from finerts.build.maven.surefire import TEST_GOALS, Message
from finerts.build.model import BuildModel
from finerts.build.tool import jdk_of

_ONLY_TESTING = {"test", "integration-test", "verify"}
_VARIABLES = ["JAVA_HOME", "MAVEN_OPTS", "MAVEN_ARGS", "MAVEN_CONFIG", "PATH"]
_INHERITED = (".mvn", "lombok.config")
_ACTIVATING_FILE = re.compile(r"<(?:exists|missing)>\s*(?:\$\{[\w.]*basedir\}/)?([^<]*?)\s*<")


class Survey:
    def __init__(self, session: Message, root: str) -> None:
        self.session, self._root, self.model = session, root, BuildModel()
        self._seen: set[tuple[str, ...]] = set()
        self.failed: list[Message] = []
        model, modules = self.model, session["modules"]
        model.jdk = jdk_of(session["javaHome"])
        model.build_folders = [module["buildFolder"] for module in modules]
        settings = session["settings"] or os.path.expanduser("~/.m2/settings.xml")
        lineage = [pom for module in modules for pom in module["poms"]]
        poms = {pom for pom in lineage if isinstance(pom, str)} | {settings}
        published = {self._pom_of(*pom) for pom in lineage if isinstance(pom, list)}
        model.inputs = [
            *sorted(poms),
            os.path.join(os.path.dirname(settings), "toolchains.xml"),
            os.path.join(session["mavenHome"] or "", "conf", "settings.xml"),
            os.path.join(session["javaHome"], "release"),
            os.path.join(model.jdk, "release"),
            os.path.expanduser("~/.mavenrc"),
            *(str(above / name) for above in Path(root).parents for name in _INHERITED),
        ]
        texts = [surefire.content_of(pom).decode(errors="replace") for pom in poms | published]
        named = {name for text in texts for name in re.findall(r"\benv\.(\w+)", text)}
        model.variables = _VARIABLES + sorted(named)
        activating = {path for text in texts for path in _ACTIVATING_FILE.findall(text)}
        model.probes = [os.path.join(m["folder"], p) for m in modules for p in sorted(activating)]
        if session["goals"] != ["test"]:
            model.needs_build = f"the goal is `{' '.join(session['goals'])}`"
        model.needs_build = model.needs_build or why_whole(session, self._root)

    def add(self, mojo: Message) -> None:
        """A mojo that is about to run."""
        self._seen.add(identity(mojo))
        plugin, goal, model = mojo["plugin"], mojo["goal"], self.model
        if plugin == "maven-failsafe-plugin" or (plugin, goal) in TEST_GOALS:
            return
        role = role_of(plugin, goal, configured := mojo.get("configured", {}))
        if role not in (Role.CHECKER, Role.SETTING):
            paths = paths_among(mojo["values"], mojo["folder"]).difference(model.named)
            model.named += sorted(
                p for p in paths if not (p + os.sep).startswith(self._root + os.sep)
            )
        if plugin == "maven-compiler-plugin":
            return
        if plugin == "copy-rename-maven-plugin":
            model.resources += moved_files(mojo)
        elif plugin == "maven-resources-plugin" and mojo["fields"].get("outputDirectory"):
            model.resources += resource_copies(mojo)
            self.add_inputs(mojo, "buildFilters", "filters")
        elif role is Role.CHECKER:
            self._add_checker(short_name(plugin))
        elif role is Role.GENERATOR:
            name, inputs = f"`{short_name(plugin)}`", inputs_of(plugin, configured)
            known = model.generators.get(name, inputs)
            model.generators[name] = sorted({*known, *inputs}) if known and inputs else []
        elif role is Role.COMPILER:
            model.other_compiler = short_name(plugin)
        elif role is Role.UNKNOWN and not model.needs_build:
            model.needs_build = f"the plugin `{short_name(plugin)}:{goal}` may change class files"

    def add_inputs(self, mojo: Message, *settings: str) -> None:
        for value in filter(None, map(mojo["fields"].get, settings)):
            paths = [value] if isinstance(value, str) else filter(None, value)
            self.model.inputs += [os.path.normpath(os.path.join(mojo["folder"], p)) for p in paths]

    def add_looked_up(self, coordinates: list[list[str]]) -> None:
        """A snapshot comes with its version, and a range with none."""
        for group, artifact, version in {tuple(each) for each in coordinates if each[1]}:
            pom = Path(self._pom_of(group, artifact, version))
            installed = pom.with_name("maven-metadata-local.xml")
            files = {pom, installed, *pom.parent.glob("maven-metadata-*.xml")}
            self.model.inputs += sorted(set(map(str, files)).difference(self.model.inputs))
            self.model.has_open_versions = True

    def _pom_of(self, group: str, artifact: str, version: str) -> str:
        folder = os.path.join(self.session["repository"], *group.split("."), artifact, version)
        return os.path.join(folder, f"{artifact}-{version}.pom")

    def _add_checker(self, name: str) -> None:
        self.model.checkers += {name}.difference(self.model.checkers)

    def add_compiled(self, mojo: Message) -> None:
        if step := compile_step(mojo, self.session):
            step.only_stale = not mojo["fields"].get("useIncrementalCompilation")
            if step.only_stale:
                # An earlier step has then left it nothing to do for the sources that they share.
                earlier = (each for each in self.model.compiles if each.output == step.output)
                step.taken = [[each.roots, each.includes, each.excludes] for each in earlier]
            self.model.compiles.append(step)
            if ERROR_PRONE in str(mojo["fields"].get("compilerArgs")):
                self._add_checker("Error Prone")
            if unknown := runs_own_code(mojo):
                self.model.needs_build = self.model.needs_build or unknown

    def is_complete(self, succeeded: bool) -> bool:
        """A build that a test failure stopped is complete if nothing of note was still to come."""
        if not _ONLY_TESTING.issuperset(self.session["goals"]):
            return False
        modules = self.session["modules"]
        if not all(
            (module["folder"] + os.sep).startswith(self._root + os.sep) for module in modules
        ):
            return False
        if succeeded:
            return True
        if self.session["goals"] != ["test"] or len(self.failed) != 1:
            return False
        folder, plugin, goal, _ = identity(self.failed[0])
        to_come = [
            (name, step)
            for name, step, execution, phase in modules[-1]["executions"]
            if (folder, name, step, execution) not in self._seen
            and (phase == "test" or (phase is None and (name, step) == (plugin, goal)))
        ]
        return (
            (plugin, goal) in TEST_GOALS
            and folder == modules[-1]["folder"]
            and all(
                any(seen[0] == module["folder"] for seen in self._seen) for module in modules[1:]
            )
            and all(role_of(name, step, {}) is Role.CHECKER for name, step in to_come)
        )


def identity(mojo: Message) -> tuple[str, ...]:
    return mojo["folder"], mojo["plugin"], mojo["goal"], mojo["execution"]
