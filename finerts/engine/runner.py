"""Takes the quickest way that is equal to the build: no JVM, a direct run, or the build tool."""

import os
import time

from finerts.build.direct.changes import sort_changes
from finerts.build.direct.launch import launch, why_not_launchable
from finerts.build.direct.profile import Profile, Profiles
from finerts.build.model import BuildModel
from finerts.engine.project import Project
from finerts.engine.round import Options, Round
from finerts.errors import NeedsBuildError
from finerts.facts.recording import FAILED
from finerts.facts.results import BUILD, DIRECT, NONE, Audit, Ran, RunResult
from finerts.report.words import count

_MOST_ROUNDS = 4


def run(project: Project, options: Options) -> tuple[RunResult, Round]:
    """A round may show that left-out tests read what a test newly left. Then another follows."""
    again: list[Ran] = []
    seconds: dict[str, float] = {}
    mode = NONE
    for _ in range(_MOST_ROUNDS):
        result = RunResult(mode, seconds=seconds, audit=Audit() if options.audit else None)
        this_round = Round(project, options, result, again)
        _Runner(project, options, result, this_round).run()
        if not this_round.exposed or result.build_errors:
            break
        again, mode = result.ran, result.mode
        project.printer.note(
            f"Running again with {count(this_round.exposed, 'more test')},"
            " which read state that a test now leaves behind"
        )
    return result, this_round


class _Runner:
    def __init__(
        self, project: Project, options: Options, result: RunResult, round_: Round
    ) -> None:
        self._project, self._options, self._result, self._round = project, options, result, round_
        self._profiles = Profiles(project.root, options.arguments, project.cache, project.files)

    def run(self) -> None:
        sources, profile = self._profiles.sources(), self._profiles.load()
        try:
            try:
                if not self._options.via_build:
                    return self._without_build(profile, sources)
            except NeedsBuildError as reason:
                self._result.why_build = str(reason)
                self._project.printer.note(f"Going through Maven: {reason}")
            self._round.runs.clear()
            return self._through_build(profile, sources)
        finally:
            self._round.abandon()

    def _without_build(self, profile: Profile | None, sources: dict[str, str]) -> None:
        if profile is None:
            raise NeedsBuildError("no whole build with these arguments has been seen")
        model, result = profile.model, self._result
        changed = self._profiles.changed(profile, sources)
        changes = sort_changes(model, self._project.root, changed)
        self._profiles.check(profile)
        self._project.summaries.jdk = model.jdk
        if changed:
            from finerts.build.direct.proof import refuse_processors

            for step in model.compiles:
                refuse_processors(step, self._project.files, self._project.cache)
        if changes.sources:
            self._compile(model, changes.sources)
        for source, target in changes.copies:
            import shutil

            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copyfile(source, target)
        if changed:
            self._profiles.save(model, sources)
            result.checkers_not_run = model.checkers
        for task in filter(self._round.needs_jvm, model.tasks):
            if reason := model.needs_build or why_not_launchable(task):
                result.checkers_not_run = []
                raise NeedsBuildError(reason)
        for task in model.tasks:
            if not self._launch(model, task.key):
                break

    def _compile(self, model: BuildModel, sources: set[str]) -> None:
        from finerts.build.direct.compiler import Compiler

        project, start = self._project, time.perf_counter()
        self._result.mode = BUILD if self._result.mode == BUILD else DIRECT
        with self._round.timed("compile"):
            compiler = Compiler(
                model, project.files, project.summaries, project.cache, project.new_folder()
            )
            compiled = count(compiler.compile(sources), "source")
        project.printer.note(f"Compiled {compiled} in {time.perf_counter() - start:.2f}s")

    def _launch(self, model: BuildModel, key: str) -> bool:
        """Whether the build would go on."""
        task, result = next(each for each in model.tasks if each.key == key), self._result
        plan = self._round.plan(task, model)
        if not plan.folder:
            self._round.ended(task, failed=False)
            return True
        from finerts.build.reports import write_reports

        result.mode = BUILD if result.mode == BUILD else DIRECT
        with self._round.timed("tests"):
            exited = launch(task, plan, self._round)
        recordings = self._round.runs[key].recordings()
        cases = [case for recording in recordings for case in recording.cases]
        crashed = exited.status != 0 or not all(
            each.ended and not each.unfinished() for each in recordings
        )
        failed = crashed or any(case.status == FAILED for case in cases)
        self._round.ended(task, failed)
        write_reports(task.reports, cases)
        if crashed:
            tail = "\n".join(exited.output.splitlines()[-30:])
            result.build_errors = (
                f"the test JVM ended early, with status {exited.status}\n{tail}".strip()
            )
        goes_on = task.ignores_failures or not {"-fae", "-fn"}.isdisjoint(self._options.arguments)
        return not crashed and (goes_on or not failed)

    def _through_build(self, profile: Profile | None, sources: dict[str, str]) -> None:
        from finerts.build.direct.proof import keep_witnesses
        from finerts.build.maven.session import MavenSession

        project, result = self._project, self._result
        result.mode = BUILD
        self._profiles.forget()
        with self._round.timed("build"):
            session = MavenSession(project.root, self._round, project.new_folder())
            built = session.run(self._options.arguments, len(sources))
        if not built.succeeded and (not result.has_failures or self._round.lost_a_jvm):
            result.build_errors = built.errors or "Maven gave no reason"
        elif built.model.is_complete:
            for step in built.model.compiles:
                keep_witnesses(step, project.cache)
            _carry_over_launches(profile, built.model)
            self._profiles.save(built.model, sources)


def _carry_over_launches(profile: Profile | None, model: BuildModel) -> None:
    """A task that needed no JVM this time would start it as it did before."""
    earlier = {task.key: task for task in profile.model.tasks} if profile else {}
    for task in model.tasks:
        old = earlier.get(task.key)
        if (
            old
            and not task.framework
            and (old.class_path, old.launch) == (task.class_path, task.launch)
        ):
            task.framework, task.runner_path = old.framework, old.runner_path
