"""Builds a scratch copy of a project with other versions, and runs the tests that they affect."""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from finerts.build.direct.javac import all_sources
from finerts.build.direct.processors import Processors
from finerts.build.direct.proof import prove
from finerts.build.maven.resolver import Resolver
from finerts.bytecode import jvm
from finerts.ecosystem.confined_tests import traces_of
from finerts.ecosystem.frameworks import is_framework
from finerts.ecosystem.upgrades.class_paths import with_versions
from finerts.ecosystem.upgrades.poms import edited
from finerts.ecosystem.upgrades.stale import Module, Upgrade
from finerts.engine import runner
from finerts.engine.project import Project
from finerts.engine.round import Options
from finerts.errors import BuildError, NeedsBuildError
from finerts.facts import ecosystem as verdicts
from finerts.facts.artifacts import Artifact
from finerts.facts.classes import package_of
from finerts.facts.ecosystem import Finding, Trial
from finerts.facts.names import NEVER_HOLD, split_fact
from finerts.facts.recording import FAILED
from finerts.facts.results import RunResult
from finerts.report.run import short_trace
from finerts.selection.sharing import union
from finerts.selection.suspects import ranked
from finerts.workspace.jars import library_at

Choice = Iterable[tuple[Upgrade, str]]
_COMPILER_ERROR = re.compile(r"the sources do not compile|Compilation (failure|error)", re.I)
_NOT_A_CHANGE = ("new", "failed", "needed", "state", "always", "all", *NEVER_HOLD)


class Trials:
    def __init__(
        self,
        project: Project,
        resolver: Resolver,
        modules: list[Module],
        upgrades: list[Upgrade],
        options: Options,
    ) -> None:
        self._project, self._resolver, self._modules = project, resolver, modules
        files = {place.file for each in upgrades for place in each.places}
        self.originals = {file: Path(file).read_bytes() for file in sorted(files)}
        folders = tuple(
            os.path.join("", *re.split(r"\.(?=.*:)|:", key), "")
            for u in upgrades
            for key in u.dependencies
        )
        self._is_probed: Callable[[str], bool] = lambda jar: (
            not is_framework(jar) and any(os.sep + folder in jar for folder in folders)
        )
        arguments = [*options.arguments, "-Dmaven.test.failure.ignore=true"]
        self._options = replace(options, arguments=arguments, probes=self._is_probed)
        self._profiles = runner.profiles_of(project, self._options)
        self._built = os.path.join(project.cache.folder, "built")
        self.already_failing: set[tuple[str, str]] = set()

    def start(self) -> RunResult:
        """With the versions as they are."""
        self._clean()
        result = runner.run(self._project, replace(self._options, via_build=True)).result
        if result.build_errors:
            raise BuildError("the project does not build as it is", result.build_errors)
        self.already_failing = _failing(result)
        self._profile = self._profiles.load()
        shutil.rmtree(self._built, ignore_errors=True)
        for place, folder in enumerate(self._profile.model.build_folders if self._profile else ()):
            if os.path.isdir(folder):
                shutil.copytree(folder, os.path.join(self._built, str(place)), symlinks=True)
        self._used = self._packages_used()
        return result

    def texts(self, choice: Choice) -> dict[str, bytes]:
        return edited(self.originals, [(p, v) for upgrade, v in choice for p in upgrade.places])

    def attempt(self, choice: Choice) -> Trial:
        choice, start, self._why_build = list(choice), time.perf_counter(), ""
        for file, data in self.texts(choice).items():
            Path(file).write_bytes(data)
        try:
            trial = self._judge(self._prepare([version for _, version in choice]))
        except BuildError as error:
            errors = f"{error.what}\n{error.cause}"
            trial = Trial(_kind_of_failure(errors), errors=error.cause or error.what)
        trial.why_build, trial.seconds = self._why_build, round(time.perf_counter() - start, 3)
        trial.errors = trial.errors.replace(self._project.root + os.sep, "")
        if trial.verdict == verdicts.SAFE and not any(self._is_used(each) for each, _ in choice):
            trial.verdict = verdicts.NOT_EXERCISED
        return trial

    def _prepare(self, versions: list[str]) -> Options:
        self._clean()
        try:
            self._pretend_built(versions)
        except NeedsBuildError as reason:
            self._why_build = str(reason)
            self._clean()
            return replace(self._options, via_build=True)
        return self._options

    def _pretend_built(self, versions: list[str]) -> None:
        """Makes the first build look as if it had had the new class paths, and as if the sources
        that are compiled against those were all newly saved.
        """
        project, profile = self._project, self._profile
        if self._options.via_build or not profile:
            raise NeedsBuildError("every trial does")
        try:
            model = with_versions(profile.model, self._modules, self._resolver.modules(), versions)
        except BuildError as error:
            raise NeedsBuildError("its dependencies cannot be resolved") from error
        for place, folder in enumerate(model.build_folders):
            if os.path.isdir(kept := os.path.join(self._built, str(place))):
                shutil.copytree(kept, folder, symlinks=True)
        sources = self._profiles.sources()
        for old, new in zip(profile.model.compiles, model.compiles, strict=True):
            paths = all_sources(new) if old.class_path != new.class_path else {}
            if paths:
                # Against the old jars, since the sources may not compile against the new.
                jvm.start(model.jdk)
                lombok = Processors(old, project.files, project.cache).has_lombok
                prove(old, lombok, project.cache, project.new_folder())
            for path in paths:
                name = os.path.relpath(path, project.root).replace(os.sep, "/")
                if name not in sources:
                    raise NeedsBuildError("some of the sources are generated")
                sources[name] = ""
                os.utime(path)
        for task in model.tasks:
            task.probe(self._is_probed)
        self._profiles.save(model, sources)

    def _clean(self) -> None:
        """Maven does not compile again when only a library changes."""
        self._profiles.forget()
        for module in self._modules:
            folder = os.path.realpath(module["buildFolder"])
            if not folder.startswith(self._project.root + os.sep):
                raise BuildError("cannot build in a copy", f"the build writes to `{folder}`")
            shutil.rmtree(folder, ignore_errors=True)
        self._project.roots.forget()

    def _judge(self, options: Options) -> Trial:
        result = runner.run(self._project, options).result
        self._why_build = self._why_build or result.why_build
        broken = _failing(result) - self.already_failing
        again = broken
        if broken and not result.build_errors:
            again = _failing(runner.run(self._project, self._options).result)
        changes = {
            each.test: [r.text for r in each.reasons if r.code not in _NOT_A_CHANGE]
            for each in result.ran
        }
        for task in {task for task, _ in broken}:
            explained = (test for its, test in broken if its == task and changes[test])
            self._project.histories.forgive(task, explained)
        tests = {test: (task, test) in again for task, test in sorted(broken)}
        ranks, traces = ranked(changes, tests), traces_of(tests, result.failures)
        findings = [
            Finding(
                t, verdicts.REGRESSED if fails else verdicts.FLAKY, short_trace(traces[t]), ranks[t]
            )
            for t, fails in tests.items()
        ]
        verdict = _kind_of_failure(result.build_errors) if result.build_errors else verdicts.SAFE
        verdict = verdicts.BREAKS_TESTS if any(tests.values()) else verdict
        return Trial(verdict, len(result.ran), findings, result.build_errors)

    def _packages_used(self) -> set[str]:
        """By a test that passes."""
        packages = set()
        for history in map(self._project.histories.of, self._project.histories.tasks()):
            for number in union(passes[0].footprint for passes in history.passes.values()):
                kind, subject = split_fact(history.facts[number].name)
                if kind in ("method", "field", "bytes", "view"):
                    packages.add(package_of(subject.partition("#")[0].partition("$")[0]))
                elif kind == "library":
                    packages.add(subject)
        return packages

    def _is_used(self, upgrade: Upgrade) -> bool:
        """A starter has no classes, and stands for what it brings in."""
        artifacts = (Artifact(*each) for module in self._modules for each in module["artifacts"])
        jars = (each.path for each in artifacts if each.key in upgrade.dependencies and each.path)
        found = (library_at(jar, self._project.files, self._project.cache).packages for jar in jars)
        return any(not packages or not packages.isdisjoint(self._used) for packages in found)


def _failing(result: RunResult) -> set[tuple[str, str]]:
    return {(each.task, each.test) for each in result.ran if each.status == FAILED}


def _kind_of_failure(errors: str) -> str:
    if _COMPILER_ERROR.search(errors):
        return verdicts.BREAKS_COMPILATION
    crashed = re.search("test JVM ended early|forked VM terminated|error in the forked", errors)
    return verdicts.BREAKS_TESTS if crashed else verdicts.BREAKS_BUILD
