"""A round without the build tool: compile what changed, and start the test JVMs."""

import os
import time

from finerts.build.direct.changes import Changes, sort_changes, sources_among
from finerts.build.direct.launch import TestJvm, classes_to_run, why_not_launchable
from finerts.build.direct.profile import Profile, Profiles
from finerts.build.model import BuildModel
from finerts.build.reports import write_reports
from finerts.engine.round import Round
from finerts.engine.standby import Standby
from finerts.errors import NeedsBuildError
from finerts.facts.recording import FAILED
from finerts.facts.results import BUILD, DIRECT
from finerts.facts.task import TestTask
from finerts.report.words import count


class DirectRun:
    def __init__(self, round_: Round, profiles: Profiles, standby: Standby) -> None:
        self._round, self._profiles, self._standby = round_, profiles, standby
        self._project, self._options, self._result = round_.project, round_.options, round_.result

    def run(self, profile: Profile, sources: dict[str, str]) -> None:
        """Raises `NeedsBuildError` before any test has run, or not at all."""
        model, project = profile.model, self._project
        changed = self._profiles.changed(profile, sources)
        changes = sort_changes(model, project.root, changed)
        self._profiles.check(profile)
        project.summaries.jdk = model.jdk
        if changes.sources and not self._options.dry:
            steps = (step for step in model.compiles if sources_among(step, changes.sources))
            self._standby.outputs = {step.output for step in steps}
            self._standby.start(project, profile)
        if changed:
            self._apply(model, changes)
            self._profiles.save(model, sources)
        for task in model.tasks:
            names = project.class_path(task).test_class_names() if task.module_options else []
            reason = model.needs_build or why_not_launchable(task, names)
            if reason and self._round.needs_jvm(task):
                raise NeedsBuildError(reason)
        self._result.checkers_not_run = model.checkers if changed else []
        for task in model.tasks:
            if not self._launch(profile, task):
                break

    def _apply(self, model: BuildModel, changes: Changes) -> None:
        import shutil

        if changes.sources:
            self._compile(model, changes.sources)
        for source, target in changes.copies:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copyfile(source, target)
        self._project.roots.forget_around(os.path.dirname(target) for _, target in changes.copies)

    def _compile(self, model: BuildModel, sources: set[str]) -> None:
        from finerts.build.direct.compiler import Compiler
        from finerts.build.direct.outputs import Outputs

        project, start = self._project, time.perf_counter()
        self._went_direct()
        with self._round.timed("compile"):
            outputs = Outputs(model, project.roots, project.summaries)
            compiler = Compiler(model, project.files, outputs, project.cache, project.new_folder())
            staged = compiler.compile(sources)
        project.roots.forget_around(each.step.output for each in staged)
        compiled = count(sum(len(each.sources) for each in staged), "source")
        project.printer.note(f"Compiled {compiled} in {time.perf_counter() - start:.2f}s")

    def _went_direct(self) -> None:
        self._result.mode = BUILD if self._result.mode == BUILD else DIRECT

    def _launch(self, profile: Profile, task: TestTask) -> bool:
        """Whether the build would go on."""
        round_, result = self._round, self._result
        needed = round_.needs_jvm(task)
        brief = needed and round_.is_brief(task)
        if needed and not brief:
            self._standby.discard()
        jvm = self._standby.take(profile, task) if brief else None
        plan = round_.plan(task, profile.model, jvm.folder if jvm else "")
        if not plan.folder:
            round_.ended(task, failed=False)
            return True
        self._went_direct()
        run, crashed = round_.runs[task.key], ""
        with round_.timed("tests"):
            if jvm or classes_to_run(task, plan.to_search):
                jvm = jvm or TestJvm(task, plan.folder, [], brief)
                self._standby.start(self._project, profile, after=task)
                exited = jvm.run(plan, round_.echo, round_.tick)
                crashed = jvm.why_no_verdict(exited, run.recordings(), lines=30)
        recordings = run.recordings()
        cases = [case for recording in recordings for case in recording.cases]
        unfinished = any(each.unfinished() for each in recordings)
        failed = bool(crashed or unfinished or any(case.status == FAILED for case in cases))
        round_.ended(task, failed)
        write_reports(task.reports, cases)
        result.build_errors = crashed
        goes_on = task.ignores_failures or not {"-fae", "-fn"}.isdisjoint(self._options.arguments)
        return not crashed and (goes_on or not failed)
