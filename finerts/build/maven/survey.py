"""Notes what a Maven build consists of, for a later direct run."""

import os

from finerts.build.maven.compiler import (
    ERROR_PRONE,
    compile_step,
    moved_files,
    resource_copies,
    runs_own_code,
)
from finerts.build.maven.inputs import Inputs
from finerts.build.maven.plugins import Role, inputs_of, role_of, short_name
from finerts.build.maven.purpose import why_whole
from finerts.build.maven.surefire import TEST_GOALS, Message
from finerts.build.model import BuildModel
from finerts.build.tool import jdk_of

_ONLY_TESTING = {"test", "integration-test", "verify"}


class Survey:
    def __init__(self, session: Message, root: str) -> None:
        self.session, self._root, self.model = session, root, BuildModel()
        self._seen: set[tuple[str, ...]] = set()
        self.failed: list[Message] = []
        model, modules = self.model, session["modules"]
        model.jdk = jdk_of(session["javaHome"])
        model.build_folders = [module["buildFolder"] for module in modules]
        self.inputs = Inputs(session, root, model)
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
            self.inputs.add_named(mojo)
        if plugin == "maven-compiler-plugin":
            return
        if plugin == "copy-rename-maven-plugin":
            model.resources += moved_files(mojo)
        elif plugin == "maven-resources-plugin" and mojo["fields"].get("outputDirectory"):
            model.resources += (copies := resource_copies(mojo))
            self.inputs.add_filtering(mojo, copies)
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
